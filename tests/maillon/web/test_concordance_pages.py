"""Searching a review, editing many hits at once, and counting them."""

import csv
import io
import shutil
from collections import Counter
from dataclasses import replace
from urllib.parse import urlencode

import pytest
from lxml import html
from samples import rich_document, span_of

from glozz_io import Mention
from glozz_io.document import Scheme, set_chains
from glozz_io.text.segmentation import segmented
from recommender.store.records import Scope

BROWSER = {"Accept": "text/html"}
ON = "A : on cherche la gare\nB : oui la gare est là on y va\nA : et on mange où"


class Page:
    def __init__(self, client, response):
        self.client, self.status = client, response.status_code
        self.path = response.request.path
        self.tree = html.fromstring(response.text)
        self.text = " ".join(self.tree.text_content().split())

    @classmethod
    def at(cls, review, path, **fields):
        address = f"{path}?{urlencode(fields, doseq=True)}" if fields else path
        while (response := review.client.get(address, headers=BROWSER)).status_code == 202:
            pass
        page = cls(review.client, response)
        return cls.at(review, address) if page.all("#unread") else page

    def all(self, selector):
        return self.tree.cssselect(selector)

    def hits(self):
        return [(mark.text, mark.get("class")) for mark in self.all(".hits mark")]

    def press(self, selector, ticks=(), **typed):
        (button, *_) = self.all(selector)
        form = next(button.iterancestors("form"))
        fields = [field for field in form.form_values() if field[0] not in typed]
        fields += [("hit", self.all("[name=hit]")[rank].get("value")) for rank in ticks]
        fields += [(button.get("name"), button.get("value"))] * bool(button.get("name"))
        response = self.client.post(
            button.get("formaction") or form.get("action") or self.path,
            data=urlencode([*fields, *typed.items()], doseq=True),
            content_type="application/x-www-form-urlencoded",
            headers=BROWSER,
            follow_redirects=True,
        )
        return Page(self.client, response)

    def apply(self):
        return self.press("[name=previewed]")


def interviews():
    return [replace(rich_document(), id=name, text=rich_document().text + name) for name in "ab"]


def files_of(review):
    return {path.name: path.read_bytes() for path in review.folder.path.glob("*.json")}


def test_a_bulk_edit_is_previewed_and_undone_after_a_restart(review):
    first = review(interviews(), learning=False)
    before = [first.saved(name) for name in "ab"]
    preview = Page.at(first, "/search/", words="elle").press("[value=reject]", all="on")
    assert "4 hits change in 2 documents" in preview.text
    assert [first.saved(name) for name in "ab"] == before
    assert preview.apply().hits() == [("elle", "words")] * 4
    assert len(first.saved("a").rejected.mentions) == 2

    second = review(interviews(), learning=False)
    assert "Undone" in Page.at(second, "/edits/").press("td button").text
    assert [second.saved(name) for name in "ab"] == before
    Page.at(second, "/edits/").press("[name=redo]")
    assert len(second.saved("b").mentions) == len(before[1].mentions) - 2


def test_an_undoing_leaves_later_work_and_a_stale_preview_is_refused(review):
    opened = review(interviews(), learning=False)
    search = Page.at(opened, "/search/", words="elle")
    stale = search.press("[value=set]", [0], feature="genre", value="m")
    done = search.press("[value=set]", [0, 1], feature="GENRE", value="F").apply()
    again = stale.apply()
    assert "nothing was applied" in again.text
    again.apply()
    assert "1 had changed since" in done.press("[role=status] button").text
    genres = [m.features.get("GENRE") for m in opened.saved("a").mentions if m.id in ("a_3", "a_6")]
    assert genres == ["M", None]


def test_suggestions_look_like_suggestions_until_she_decides(review):
    opened = review([segmented("on", ON)], learning=False)
    search = Page.at(opened, "/search/", where="text=la gare")
    assert search.hits() == [("la gare", "suggested")] * 2
    after = search.press("[value=confirm]", [1]).apply()
    assert after.hits() == [("la gare", "suggested"), ("la gare", "mention")]
    assert after.all("td.aside")[1].text == "la gare"
    (mention,) = (work := opened.saved("on")).mentions
    assert not mention.lacks_a_persons_chain
    assert [hint.spans for hint in work.hints] == [[span_of(ON, "la gare")]]

    Page.at(opened, "/search/", words="on").press(
        "[value=set]", [0], feature="V", value="nous"
    ).apply()
    coded = opened.saved("on").mentions[0]
    assert coded.confirmed_values() == {"V": "nous"}
    assert coded.chain_unknown
    assert "1nous" in Page.at(opened, "/search/", words="on", code="v").text
    assert {"GENRE", "V"} <= opened.assistant.scheme.features.keys()
    assert "On 2 confirmed mentions" in Page.at(opened, "/table/", rows="V", columns="NB").text
    places = [suggestion["spans"] for suggestion in opened.suggestions("on")["changed"]]
    assert [list(span_of(ON, "la gare"))] in places


def test_a_models_value_does_not_pass_for_one_that_she_coded(review):
    first, second, _third = ([(n, n + 2)] for n in range(len(ON)) if ON.startswith(" on ", n - 1))
    hers = Mention("m1", first, features={"V": "nous"})
    guessed = Mention("m2", second, features={"V": "nous"}, predicted={"V": "nous"})
    opened = review([replace(segmented("on", ON), mentions=[hers, guessed])], learning=False)

    def following(page, link):
        return Page.at(opened, page.all(link)[0].get("href"))

    search = Page.at(opened, "/search/", words="on", code="V")
    uncoded = following(search, "#uncoded")
    assert [kind for _, kind in uncoded.hits()] == ["mention", "words"]
    table = Page.at(opened, "/table/", words="on", rows="V", columns="document")
    assert following(table, "#own").all("tfoot a")[-1].text == "1"
    uncoded.press("[value=set]", [0], feature="V", value="nous").apply()
    assert following(search, "#uncoded").hits() == [("on", "words")]


def test_hits_come_in_the_order_of_the_home_page(review):
    names = ["Élise", "entretien 2", "entretien 10"]
    opened = review([segmented(name, f"{ON} {name}") for name in sorted(names)], learning=False)
    assert [a.text for a in Page.at(opened, "/search/", words="mange").all(".source a")] == names


def test_a_bulk_edit_is_learned_from(review):
    opened = review(interviews())
    Page.at(opened, "/search/", words="toit").press(
        "[value=set]", all="on", feature="NB", value="PL"
    ).apply()
    store, project = opened.assistant.folder._store, opened.assistant.folder.campaign.name
    opened.assistant._feeder.stop()
    assert ['"NB": "PL"' in own.content for own in store.documents(Scope(project))] == [True, True]


def test_a_value_outside_the_scheme_changes_nothing(review):
    scheme = Scheme(["N", "PR"], features={"GENRE": ["F", "M"], "DEF": ["EXPL"]})
    opened = review([replace(own, scheme=scheme) for own in interviews()], learning=False)
    before = files_of(opened)
    refusal = Page.at(opened, "/search/").press("[value=set]", all="on", feature="GENRE", value="X")
    assert (refusal.status, files_of(opened)) == (400, before)
    assert "Choose among F, M" in refusal.text


def test_chaining_the_speakers_from_now_on(review):
    text = "A : je pars et je reviens\nB : tu reviens quand\nA : ma mère dit je sais pas"
    talk = segmented("talk", text)
    places = [("je", 0), ("je", 1), ("tu", 0), ("ma mère", 0), ("je", 2)]
    talk.mentions = [Mention(f"m{n}", [span_of(text, *place)]) for n, place in enumerate(places)]
    set_chains(talk, [["m3", "m4"]])
    talk.scheme = Scheme(chain_speakers=True)
    opened = review([talk], learning=False)
    page = Page.at(opened, "/guidelines/")
    assert "2 hits change in 1 document. That touches 1 confirmed passage." in page.text
    page.press("form button")
    assert opened.saved("talk").chains == [["m0", "m1", "m2"], ["m3", "m4"]]
    assert Page.at(opened, "/guidelines/").hits() == []


def test_a_table_has_the_counts_of_the_csv_files_and_of_its_searches(review, maillon):
    opened = review(interviews(), learning=False)
    form = Page.at(opened, "/metadata/").press("#metadata button", added="âge")
    form.press("#metadata button", cell=["", "20", "70", "", "70", "70"])
    table = Page.at(opened, "/table/", rows="âge", columns="type")
    shown = {}
    for row in table.all(".crossing tbody tr"):
        for heading, cell in zip(table.all("thead th")[1:-1], row[1:-1], strict=True):
            for link in cell.cssselect("a"):
                shown[row[0].text, heading.text] = int(link.text)
                assert len(Page.at(opened, link.get("href")).hits()) == int(link.text)

    def rows_in(content):
        return csv.DictReader(io.StringIO(content.decode("utf-8-sig")), delimiter=";")

    maillon("stats", opened.folder.path, "--no-model", "-o", "tables")
    mentions = (opened.folder.path.parent / "tables/mentions.csv").read_bytes()
    ages = {("a", "spk1"): "20"}
    keys = ((ages.get((r["document"], r["speaker"]), "70"), r["type"]) for r in rows_in(mentions))
    assert shown == Counter(keys)
    own = opened.client.get("/table/table.csv?rows=âge&columns=type").data
    assert shown == {(row["âge"], row["type"]): int(row["hits"]) for row in rows_in(own)}
    assert opened.client.get("/search/hits.csv?where=character=|*").data == mentions


@pytest.mark.parametrize("path", ["/search/", "/table/", "/examples/", "/metadata/"])
def test_a_text_stays_text_on_every_page(review, path):
    document = segmented("a", "<img src=x> on <script>1</script>")
    document.utterances[0].speaker = "<img>"
    document.mentions = [Mention("m", [(0, 14)], "<img>")]
    set_chains(document, [])
    page = Page.at(review([document], learning=False), path, all=1, group="text")
    assert "<img" in page.text
    assert page.all("main img, main script") == []


def test_coding_with_one_key_beside_an_open_editor(context, tab, server):
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    page = context.new_page()
    page.goto(f"http://127.0.0.1:{server.port}/search/?words=il&code=V&values=musée,autre")
    page.locator("mark.suggested").first.wait_for()
    for key in ("2", "u", "1", "1"):
        page.keyboard.press(key)
        page.get_by_text("Saved").wait_for()
    tab.page.wait_for_function("() => editor.doc.work.table('mentions').size === 2")
    tab.wait()
    tab.press("Enter")
    tab.page.locator(".saved[data-state=saved]").wait_for()
    values = (mention.confirmed_values() for mention in tab.saved().mentions)
    assert list(filter(None, values)) == [{"V": "musée"}] * 2

    page.keyboard.press("Enter")
    page.wait_for_function("() => window.editor?.selected")
    start = page.evaluate("editor.selected.spans[0][0]")
    assert start == page.evaluate("editor.doc.text.lastIndexOf('il est')")
    page.get_by_role("link", name="← Search").click()
    page.locator("#hit-3[aria-current]").get_by_role("checkbox").check()
    page.get_by_role("button", name="Examples").click()
    page.get_by_role("button", name="Copy for Word").click()
    page.get_by_text("Copied.").wait_for()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("(1) ")
    assert copied.endswith("Agent\xa0: oui [il]i est gratuit (talk)\n")

    page.get_by_role("link", name="Tables").click()
    page.go_back()  # to a page that answered a form
    page.get_by_role("link", name="Tables").click()
    for kind, sign in (("SVG", b"<svg"), ("PNG", b"\x89PNG")):
        with page.expect_download() as download:
            page.get_by_role("button", name=kind).click()
        assert download.value.path().read_bytes().startswith(sign)


def test_a_search_outlives_its_index_and_a_damaged_document(review, tmp_path):
    found = Page.at(review(interviews(), learning=False), "/search/", words="elle").hits()
    shutil.rmtree(tmp_path / "default-data/index")
    opened = review(interviews(), learning=False)
    assert Page.at(opened, "/search/", words="elle").hits() == found
    (opened.folder.path / "b.json").write_text("{")
    page = Page.at(opened, "/search/", words="elle")
    assert page.hits() == found[:2]
    assert "b.json" in page.all("[role=alert]")[0].text
