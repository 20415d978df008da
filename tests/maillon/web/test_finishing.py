"""The end of a campaign in a review's pages: agreement, its examples, the merge, and publishing."""

import io
import json
import re
import zipfile
from dataclasses import replace
from html import unescape

import pytest
from library_site import text_of
from lxml import html

import glozz_io
import model
from glozz_io import Coverage
from glozz_io.editing.authorship import confirmed
from maillon.corpus.document_file import content_of
from maillon.web.practice import dialogue

ROOT = "/corpora/Gare/"
TEXT = "Marie voit le vieux port. Elle aime <b>son</b> quai. Il est calme."


def at(*wordings):
    return [(TEXT.index(words), TEXT.index(words) + len(words)) for words in wordings]


@pytest.fixture
def team(site):
    hers = site.annotated("a", TEXT, at("Marie", "Elle"), at("le vieux port", "Il"))
    his = site.annotated("a", TEXT, at("Marie", "Elle"), at("vieux port"), at("quai", "Il"))
    site.create("Gare", {"a.json": hers, "metadata.csv": "document;ville\na;Brest\n"})
    site.drop(ROOT + "agreement", {"autre nom.json": his}, name="J. <i>Roux")
    return site


def test_each_count_leads_to_as_many_disagreements(team):
    page = html.fromstring(team.get(ROOT + "agreement").text)
    links = page.xpath("//td/a")
    assert [link.text for link in links] == ["1"] * 6
    shown = [text_of(team.get(link.get("href"))) for link in links]
    assert all(own.startswith("1 disagreement") for own in shown)
    missing, boundary, link = shown[:3]
    assert "<b>son</b> quai . Il est calme. me · no mention J. _i_Roux · a mention" in missing
    assert "me · « le vieux port » J. _i_Roux · « vieux port »" in boundary
    assert re.search("me · its antecedent .*« le vieux port ».*Roux · its .*« quai »", link)
    assert "Voir les 3 désaccords" in team.get(ROOT + "agreement", **{"Accept-Language": "fr"}).text


def test_the_page_of_agree_has_them_too(team, maillon, browser):
    folder, page = team.folder("Gare"), team.home / "agreement.html"
    maillon("agree", folder, *(folder / ".colleagues").iterdir(), "--html", page)
    with browser.new_page() as tab:
        tab.goto(page.as_uri())
        assert tab.locator("mark:visible").all_inner_texts() == ["le vieux port", "quai", "Il"]
        tab.locator("td a").nth(2).click()
        tab.wait_for_function("document.querySelector('output').value === '1'")
        assert tab.locator("mark:visible").all_inner_texts() == ["Il"]
        assert "<b>son</b>" in tab.inner_text(".disagreements tr:visible")


def test_a_merge_is_a_new_corpus_with_doubts(team):
    before = (team.folder("Gare") / "a.json").read_bytes()
    reply = team.post(ROOT + "agreement/merge")
    assert reply.request.path == "/corpora/Gare, merged/"
    (merged,) = glozz_io.read(team.folder("Gare, merged"))
    doubts = sum(mention.doubtful for mention in merged.mentions)
    assert doubts and f"Doubts {doubts} " in text_of(reply)
    assert (team.folder("Gare, merged") / "metadata.csv").is_file()
    assert (team.folder("Gare") / "a.json").read_bytes() == before


def test_a_later_export_replaces_the_earlier_one(team):
    same = (team.folder("Gare") / "a.json").read_bytes()
    assert "not taken" in team.drop(ROOT + "agreement", {"x.pdf": b"%PDF-"}, name="j. _i_roux").text
    assert "See the 3 disagreements" in team.get(ROOT + "agreement").text
    assert "See the" not in team.drop(ROOT + "agreement", {"a.json": same}, name="j. _i_roux").text
    assert "one person’s work" in team.get(ROOT + "agreement?without-mine=").text
    team.post(ROOT + "agreement/remove", name="..")
    assert "Colleagues" in text_of(team.get(ROOT + "agreement"))
    assert "Colleagues" not in text_of(team.post(ROOT + "agreement/remove", name="j. _i_roux"))


def test_two_who_accepted_the_same_suggestions_are_warned_of(site):
    text = dialogue().text + "je cherche la gare et vous le bus\n" * 4
    suggested = model.load().annotate(glozz_io.Document("a", text))
    accepted = replace(suggested, mentions=list(map(confirmed, suggested.mentions)), relations=[])
    accepted.annotated = Coverage()
    alone = replace(accepted, chains=[[m.id] for m in accepted.mentions if m.referring])
    warned = []
    for name, work in {"Gare": accepted, "Autre": alone}.items():
        site.create(name, {"a.json": content_of(work)})
        reply = site.drop(f"/corpora/{name}/agreement", {"a.json": content_of(work)}, name="Bob")
        warned.append("me and Bob have kept nearly all that the model suggests" in reply.text)
    assert warned == [True, False]


def test_a_text_that_was_masked_elsewhere_is_not_published_as_it_was(site):
    site.create("Gare", {"a.txt": "Mon voisin Moreau est là."})
    site.confirm("Gare", "a")
    site.drop(ROOT + "files", {"a.txt": "Mon voisin [nom] est là."})
    assert "The source of a has been corrected" in site.post(ROOT + "publish").text
    assert site.get(ROOT + "publish/corpus.zip").status_code == 404


def test_names_are_settled_before_anything_is_published(site):
    text = "Léa : je connais madame Dupont\nAgent : ah Dupond oui\nLéa : oui\nAgent : bon\n"
    site.create("Gare", {"Dupont.txt": text})
    listed = site.post(ROOT + "publish/search")
    assert "je connais madame « Dupont »" in text_of(listed)
    form = {"name": ["Dupont", "Léa", "Agent"], "replacement": ["Martin", "Zoé", ""], "title": "T"}
    site.post(ROOT + "publish/draft", **form)
    site.restart()
    assert 'value="Martin"' in site.get(ROOT + "publish").text

    unfit = site.post(ROOT + "publish", **form | {"replacement": ["Léa Martin", "Zoé", ""]})
    assert '"Léa Martin" holds "Léa"' in unescape(unfit.text)
    assert "It is Dupont: write Martin" in site.post(ROOT + "publish", **form).text
    assert site.get(ROOT + "publish/corpus.zip").status_code == 404

    (form["texts"],) = html.fromstring(listed.text).xpath("//*[@name='texts']/@value")
    settled = {"doubt": "Dupond", "choice-0": "Martin", "format": "json"}
    assert "The corpus is ready" in site.post(ROOT + "publish", **form | settled).text
    with site.get(ROOT + "publish/corpus.zip") as reply:
        archive = zipfile.ZipFile(io.BytesIO(reply.data))
    assert archive.namelist() == ["Martin.json", "README.md", "SHA256SUMS", "scheme.toml"]
    assert "ah Martin oui" in json.loads(archive.read("Martin.json"))["text"]
    assert not any(re.search("Dupon|Léa", archive.read(x).decode()) for x in archive.namelist())
    assert "Dupont" in glozz_io.read(site.folder("Gare"))[0].text

    site.drop(ROOT + "files", {"b.txt": "Mon voisin Moreau est là."})
    assert "Look at the names again" in site.post(ROOT + "publish", **form | settled).text
    assert site.get(ROOT + "publish/corpus.zip").status_code == 404
