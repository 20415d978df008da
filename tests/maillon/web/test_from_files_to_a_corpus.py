"""All of one person's work in Chromium, after a single command."""

import io
import zipfile

import pytest
from accessibility import serious_faults
from playwright.sync_api import expect
from processes import running
from reviewing import Tab

import glozz_io
from glozz_io.editing.draft import Draft
from maillon.web.practice import DOCUMENT

INTERVIEWS = {
    "entretien 1.txt": "Léa : on a vu madame Dupont au marché\nAgent : et elle va bien\n"
    "Léa : oui on lui a parlé\nAgent : on dit ça\n",
    "entretien 2.txt": "Marc : on cherche la gare\nAgent : elle est derrière le musée\n"
    "Marc : merci\nAgent : voilà\n",
    "thèse.pdf": "%PDF-1.4",
}
DROP = """(files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    options = "--no-browser", "--port", "0", "--data-dir", "data", "--learn-after", "1e9"
    with running(folder, "review", *options) as server:
        yield folder, f"http://127.0.0.1:{server.port}/"


@pytest.fixture
def page(context, home):
    page = context.new_page()
    page.set_default_timeout(30_000)
    page.goto(home[1])
    expect.set_options(timeout=30_000)
    yield page
    expect.set_options(timeout=None)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def looks_sound(page, heading):
    page.get_by_role("heading", name=heading).first.wait_for()
    page.wait_for_load_state()
    assert serious_faults(page) == []


def download(page, click):
    with page.expect_download() as started:
        click()
    return zipfile.ZipFile(io.BytesIO(started.value.path().read_bytes()))


def colleagues_export(archive, folder):
    """Her own, but for one mention that he has not marked."""
    archive.extractall(folder)
    documents = glozz_io.read(folder)
    draft = Draft(documents[1])
    draft.remove(next(m.id for m in documents[1].mentions if documents[1].text_of(m) == "le musée"))
    glozz_io.write([documents[0], draft.finish().document], folder / "his")
    return sorted((folder / "his").glob("*.json"))


def test_from_dropped_files_to_a_published_corpus(page, tmp_path):
    looks_sound(page, "New corpus")
    page.evaluate(DROP, INTERVIEWS)
    page.get_by_label("Name of the corpus").fill("Marché")
    press(page, "Create the corpus")
    looks_sound(page, "What was read")
    expect(page.get_by_role("alert")).to_contain_text("thèse.pdf: is a PDF")
    expect(page.get_by_role("row", name="entretien 1")).to_contain_text("Léa, Agent")

    follow(page, "Scheme")
    looks_sound(page, "What you annotate")
    page.locator("[name=feature]").last.fill("ON")
    page.locator("[name=values]").nth(-2).fill("nous, générique")
    press(page, "Save the scheme")
    page.get_by_text("Every document now follows this scheme").wait_for()

    follow(page, "Documents")
    for _ in range(2):
        page.locator("a.primary").click()
        Tab.on(page).press("Enter")
        page.locator(".saved[data-state=saved]").wait_for()
        follow(page, "← Documents")
    looks_sound(page, "2 documents")
    expect(page.locator(".figures")).to_contain_text("2 of 2 passages")

    follow(page, "Search")
    page.get_by_role("searchbox").fill("on")
    page.keyboard.press("Enter")
    page.locator("[name=all]").check()
    page.locator("[name=feature]").fill("ON")
    page.locator("[name=value]").fill("nous")
    press(page, "Set")
    press(page, "Apply")
    follow(page, "Make a table")
    page.locator(".crossing").wait_for()
    page.wait_for_load_state()
    page.select_option("[name=rows]", "ON")
    expect(page.locator(".crossing tbody tr", has_text="nous")).to_contain_text("4")

    follow(page, "Documents")
    page.get_by_role("heading", name="Export").wait_for()
    page.wait_for_load_state()
    export = download(page, lambda: press(page, "Export all"))
    follow(page, "Agreement")
    page.set_input_files("[name=files]", colleagues_export(export, tmp_path))
    page.get_by_label("Whose work it is").fill("Bob")
    press(page, "Compare")
    looks_sound(page, "By pair")
    page.locator("td a").first.click()
    expect(page.locator("mark")).to_have_text(["le musée"])
    follow(page, "Back to the figures")

    press(page, "Merge, and adjudicate")
    expect(page.locator(".figures")).to_contain_text("1 of 2 passages")
    follow(page, "Go on")
    adjudication = Tab.on(page)
    adjudication.press("d")
    expect(page.locator("aside")).to_contain_text("Bob")
    adjudication.press(" ")
    page.locator(".saved[data-state=saved]").wait_for()
    follow(page, "← Documents")
    expect(page.locator(".figures")).to_contain_text("all is confirmed")

    follow(page, "Publish")
    press(page, "List the names")
    looks_sound(page, "About the corpus")
    page.get_by_label("Replacement for Dupont").fill("Martin")
    page.get_by_label("Replacement for Léa").fill("Zoé")
    page.get_by_label("Title").fill("Au marché")
    press(page, "Publish")
    looks_sound(page, "The corpus is ready")
    download(page, lambda: follow(page, "Download the corpus")).extractall(tmp_path / "published")
    first, second = glozz_io.read(tmp_path / "published")
    assert "madame Martin" in first.text
    assert {turn.speaker for turn in first.utterances} == {"Zoé", "Agent"}
    assert [m.features["ON"] for m in first.mentions if first.text_of(m) == "on"] == ["nous"] * 3
    assert "le musée" in map(second.text_of, second.mentions)


def test_each_lesson_of_the_dialogue_can_be_followed(page, home):
    press(page, "Try the dialogue")
    tab = Tab.on(page)

    def done(lesson):
        expect(page.locator(".lesson p:visible")).to_contain_text(lesson)
        tab.press("Enter")

    done("all is right")
    tab.click("il pleut")
    tab.press("x")
    done("il pleut")
    tab.select("un catalogue")
    done("un catalogue")
    tab.click("elle ferme")
    choice = page.locator(".choices .row", has_text="la bibliothèque").locator("kbd").first
    tab.press(choice.inner_text())
    done("elle ferme")
    tab.click("la salle")
    tab.press("Shift+ArrowRight", "Shift+ArrowRight")
    done("la salle du fond")
    tab.click("ce vieux musée")
    tab.press("m")
    page.keyboard.type("musée")
    tab.press("Enter")
    done("ce vieux musée")
    expect(page.locator(".lesson p:visible")).to_contain_text("You know enough")
    page.locator(".saved[data-state=saved]").wait_for()

    (work,) = glozz_io.read(home[0] / "data" / "corpora" / "Practice" / f"{DOCUMENT}.json")
    chains = {work.text_of(e.first): list(map(work.text_of, e.mentions)) for e in work.entities}
    assert list(chains) == [
        *("la bibliothèque", "le musée", "une exposition"),
        *("un catalogue", "ma collègue", "la salle du fond"),
    ]
    assert (len(chains["la bibliothèque"]), len(chains["le musée"])) == (8, 11)
