"""Notes, searching, the mouse, other keyboards and other eyes. One review serves them all."""

import re
from itertools import count

import pytest
from accessibility import serious_faults
from reviewing import FIND, Tab, reviewing
from samples import span_of

import glozz_io
from glozz_io import Mention
from glozz_io.document import Note, set_chains
from glozz_io.text.segmentation import segmented
from maillon.campaign.merging.merge import merge_versions

TALK = """Léa : hier encore Gaspard taillait la haie
Paul : trois jours plus tard il neigeait sur le col
Léa : et gaspard rangeait doucement ses outils chez les Gaspardin
Paul : oui
Léa : voilà
"""
STORY = "Rose ouvrit la porte. Rose sourit à Émile, et Émile salua Rose. Puis Émile suivit Rose."
DISPUTED = "la gare du Nord ferme et elle rouvre"
TALKS = 12
_numbers = count()


def version(words, gender, notes=()):
    document = segmented("disputed", DISPUTED)
    document.mentions = [
        Mention(x, [span_of(DISPUTED, x)], features={"GENRE": own})
        for x, own in ((words, "F"), ("elle", gender))
    ]
    document.notes = list(notes)
    set_chains(document, [[words, "elle"]])
    return document


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("place")
    anna = version("la gare", "F", [Note("n", span_of(DISPUTED, "elle"), "<b>laquelle ?")])
    merged = merge_versions({"anna": anna, "bob": version("la gare du Nord", "M")}, None)
    glozz_io.write(merged, folder / "in" / "disputed.json")
    for number in range(TALKS):
        (folder / "in" / f"t{number}.txt").write_text(TALK + f"Paul : {number}\n", "utf-8")
    (folder / "in" / "story.txt").write_text(STORY, "utf-8")
    (folder / "in" / "consignes.md").write_text("# Bornes\n\n<script>*Tout* le groupe.", "utf-8")
    with reviewing(folder, "in", "--no-learning", "--model", "ancor") as running:
        yield running


@pytest.fixture(scope="module")
def context(browser):
    options = {"viewport": {"width": 1366, "height": 768}, "locale": "en-GB"}
    with browser.new_context(**options, permissions=["clipboard-read"]) as context:
        yield context


@pytest.fixture
def tab(context, server):
    tab = Tab(context, server, f"t{next(_numbers)}")
    yield tab
    tab.page.close()


def saved(tab):
    tab.page.locator(".saved[data-state=saved]").wait_for()
    return tab.saved()


def words_of(tab):
    document = saved(tab)
    return [document.text_of(mention) for mention in document.mentions]


def edge_of(tab, words):
    box = tab.letter(tab.frame.evaluate(FIND, [words, 0])[1] - 1)
    return box["right"] - 1, box["y"] + 9


def spoken(tab):
    return tab.page.locator("div.spoken").text_content().replace("\xa0", " ")


def send(tab, **key):
    tab.page.locator("main").dispatch_event("keydown", {"bubbles": True, **key})
    tab.wait()


def test_notes_are_left_walked_listed_and_confirm_nothing(tab, server):
    tab.press("Shift+Q")
    tab.click("haie")
    tab.press("q")
    tab.page.keyboard.type("=quelle haie, ou d'autres ?")
    tab.press("Escape", "q", "Enter", "Shift+ArrowLeft", "Control+z")
    document = saved(tab)
    assert [(document.text[slice(*note.span)][:7], note.text) for note in document.notes] == [
        ("hier en", ""),
        ("la haie", "=quelle haie, ou d'autres ?"),
    ]
    assert document.mentions == []
    assert tab.page.locator(".margin").first.text_content().startswith("Come back to this=quelle")
    tab.press("Escape", "z")
    assert spoken(tab).endswith("Come back to this")
    tab.press("Delete", "z")
    assert (tab.marks(".here"), len(saved(tab).notes)) == (["la haie"], 1)
    assert ";la haie;" in (table := server.call("/notes.csv")[1])
    assert "'=quelle haie" in table
    tab.page.goto(f"http://127.0.0.1:{server.port}/notes")
    assert serious_faults(tab.page) == []
    tab.page.get_by_role("link", name="la haie").click()
    tab.wait()
    assert "=quelle haie" in tab.page.locator(".card .noted.current").text_content()


def test_copying_changes_no_annotation(tab):
    def copied():
        tab.press("Control+c")
        return tab.page.evaluate("navigator.clipboard.readText()")

    for key, words in ((None, "rangeait doucement"), ("Shift", "hier encore"), ("Alt", "angeai")):
        tab.select(words, key=key)
        assert (copied(), words_of(tab)) == (words, [])
    tab.select("doucement")
    tab.click("haie")
    assert (copied(), words_of(tab)) == ("la haie", ["doucement"])


def test_a_drag_may_begin_or_end_in_the_margin(tab):
    x, y = tab.point("hier")
    tab.drag((x - 25, y), edge_of(tab, "hier encore"))
    tab.drag(edge_of(tab, "et gaspard rangeait"), (2, tab.point("rangeait")[1]))
    assert words_of(tab) == ["hier encore", "et gaspard rangeait"]


def test_a_boundary_moves_by_mouse_and_never_takes_in_a_name(tab):
    tab.click("haie")
    grip = tab.page.locator(".grip[data-edge='0']").bounding_box()
    tab.drag((grip["x"] + 3, grip["y"] + 9), tab.point("aillait"))
    assert words_of(tab) == ["taillait la haie"]
    tab.press("Shift+ArrowRight")
    assert words_of(tab) == ["taillait la haie … trois"]
    tab.press("Shift+ArrowLeft")
    tab.drag(tab.point("sur le"), edge_of(tab, "et gaspard"))
    assert words_of(tab) == ["taillait la haie", "sur le col … et gaspard"]


def test_a_translated_page_marks_nothing(tab):
    assert not tab.page.locator("main p").first.evaluate("line => line.translate")
    tab.page.locator("main p").first.evaluate("line => line.innerHTML = '<font>only yesterday'")
    tab.drag(tab.point("hier"), edge_of(tab, "hier enc"))
    assert (words_of(tab), "translation" in tab.notice) == ([], True)
    assert tab.page.locator("main p").first.text_content().startswith("hier encore")


def test_every_hit_is_shown_and_whole_words_are_marked_at_once(tab):
    tab.click("Gaspard")
    tab.press("Control+f")
    assert tab.page.evaluate("CSS.highlights.get('hit').size") == 3
    assert tab.page.locator(".finder .count").text_content() == "1 of 3"
    tab.press("Alt+Enter")
    document = saved(tab)
    assert [[document.text_of(m) for m in e.mentions] for e in document.entities] == [
        ["Gaspard", "gaspard"]
    ]
    tab.press("Control+z", "/")
    tab.page.keyboard.type("LEA")
    assert (tab.page.locator(".finder .count").text_content(), words_of(tab)) == ("Not found", [])


def test_keys_work_on_other_keyboards(tab):
    tab.press("ArrowRight", "Space")
    send(tab, key="я", code="KeyZ", ctrlKey=True)
    assert words_of(tab) == []
    for key in ({"code": "Digit6", "shiftKey": True}, {"ctrlKey": True, "altKey": True}):
        send(tab, key="?", **key)
        assert tab.page.locator(".help").is_visible()
        tab.press("Escape")
    tab.press("ArrowRight")
    send(tab, key="à", code="Digit0")
    assert len(words_of(tab)) == 1


def test_the_chosen_mention_is_announced_and_shows_in_high_contrast(tab):
    tab.page.emulate_media(forced_colors="active")
    tab.click("Gaspard")
    assert re.match(r"Gaspard Entity « \w+ », with \d+ mentions?\. suggested", spoken(tab))
    looks = tab.page.locator("main .m").evaluate_all(
        "marks => marks.map((mark) => getComputedStyle(mark).color)"
    )
    chosen = tab.page.locator(".m.here").evaluate("mark => getComputedStyle(mark).color")
    assert looks.count(chosen) == 1
    tab.press("w", "ArrowRight")
    assert spoken(tab).strip() == "taillait"


def test_escape_gives_the_keys_back_from_anywhere(tab):
    tab.press("F1")
    guidelines = tab.page.frame_locator("iframe").locator("p")
    assert guidelines.inner_html() == "&lt;script&gt;<em>Tout</em> le groupe."
    for leave in (
        guidelines.click,
        tab.page.get_by_role("button", name="Undo").focus,
        tab.page.locator(".entities input").focus,
        lambda: tab.press("/", "Tab"),
        lambda: tab.press("e", "?"),
        lambda: tab.press("f"),
    ):
        leave()
        tab.press("Escape")
        tab.page.wait_for_function("() => document.activeElement.tagName === 'MAIN'", timeout=5000)


def test_the_adjudicator_has_the_notes_one_doubt_for_a_boundary_and_the_value_kept(context, server):
    tab = Tab(context, server, "disputed")
    assert "2 doubts left" in tab.page.locator("header").text_content()
    assert tab.page.locator(".margin").text_content() == "anna: <b>laquelle ?"
    tab.press("d")
    tab.page.locator(".reasons p", has_text="by anna").get_by_role("button").click()
    tab.press("d")
    assert "Kept: F." in tab.page.locator(".reasons.doubt").text_content()
    assert serious_faults(tab.page) == []
    tab.page.get_by_role("button", name="Take « M »").click()
    tab.wait()
    assert tab.page.locator(".features").text_content() == "GENRE M"
    assert (words_of(tab), saved(tab).mentions[1].features["GENRE"]) == (["la gare", "elle"], "M")
    assert "No doubt" in tab.page.locator("header").text_content()


SCREENS = {
    "passage": ["Shift+Q"],
    "mention": ["ArrowRight"],
    "words": ["w"],
    "picker": ["ArrowRight", "f"],
    "entity": ["ArrowRight", "e"],
    "features": ["ArrowRight", "t"],
    "name": ["ArrowRight", "r"],
    "note": ["q"],
    "search": ["ArrowRight", "F1", "/"],
    "keys": ["?"],
}
OUT_OF_FRAME = """() => [...document.querySelectorAll("header :is(a, button), main, aside, dialog")]
  .filter((part) => part.checkVisibility())
  .filter((part) => part.getBoundingClientRect().right > innerWidth
    || part.getBoundingClientRect().bottom > innerHeight
    || (part.matches("main, dialog") && part.scrollWidth > part.clientWidth))
  .map((part) => part.outerHTML.slice(0, 60))"""


def test_no_screen_has_a_serious_fault_or_leaves_a_small_window(browser, server):
    """In French, which is longer. 512 pixels are 1024 at a zoom of 200%."""
    faults = {}

    def check(name):
        for width, height in ((512, 340), (1024, 680)):
            tab.page.set_viewport_size({"width": width, "height": height})
            faults[name, width] = tab.page.evaluate(OUT_OF_FRAME)
        tab.page.emulate_media(color_scheme=["light", "dark"][len(faults) % 2])
        faults[name] = serious_faults(tab.page)

    with browser.new_context(locale="fr-FR") as context:
        tab = Tab(context, server, "story")
        tab.page.locator("dialog.cast").wait_for()
        check("cast")
        tab.press("Enter")
        tab.page.get_by_role("button", name="Exporter").click()
        check("export")
        for name, keys in SCREENS.items():
            tab.press("Escape", "Escape", *keys)
            check(name)
        assert serious_faults(tab.page.frames[1]) == []
    assert {name: found for name, found in faults.items() if found} == {}
