"""The calls that change a review's text, and a source that is corrected after work began."""

import shutil
from dataclasses import replace

import pytest
from werkzeug.test import Client

import glozz_io
from glozz_io.disk.source import Options
from glozz_io.document import CastRow, Scheme
from glozz_io.editing.draft import Draft
from glozz_io.editing.transfer import carry_work
from maillon.corpus.history import Description, History
from maillon.corpus.library import Library, Location
from maillon.web.routes import application
from maillon.web.served import Served
from recommender.settings import ServerSettings
from recommender.store.records import digest

TALK = "Léa : je cherche Gastom\nPaul : il est à la gare\nLéa : elle est loin\nPaul : non merci\n"


class Page:
    """It reviews the folder "in" as it is, and can be started again."""

    def __init__(self, home):
        self.home, self.served = home, None
        (home / "in").mkdir()
        self.source = home / "in/talk.txt"
        self.source.write_text(TALK, "utf-8")

    def start(self, name="talk", **options):
        if self.served:
            self.served.close()
        location = Location(self.home / "out", (self.home / "in",), Options(**options))
        settings = ServerSettings(data_dir=self.home / "data", learning=False)
        self.served = Served(location, Library(Options()), settings, application)
        self.client, self.route = Client(self.served), f"/documents/{name}"
        self.file = self.home / f"out/{name}.json"
        self.opening = self.client.get(f"{self.route}/opening").json
        return self

    def post(self, call, body=None, opening=None):
        opening = opening or self.opening
        known = {"text": opening["text_hash"], "layout": opening["layout_hash"]}
        reply = self.client.post(f"{self.route}/{call}", json=body or {}, query_string=known)
        self.opening = (reply.json or {}).get("opening", self.opening)
        return reply

    def mark(self, words, entity):
        start = self.text.index(words)
        spans = [[start, start + len(words)]]
        own = {"spans": spans, "entity": entity, "referring": True, "type": None, "features": {}}
        own |= {"predicted": {}, "doubtful": False, "votes": []}
        return self.step(["mentions", f"m{start}-{start + len(words)}", None, own])

    def step(self, *changes):
        assert self.post("steps", {"steps": [changes]}).json["refused"] == 0

    def retype(self, rank, *said, stop=None):
        turns = [{"speaker": speaker, "words": words} for speaker, words in said]
        rewriting = {"first": rank, "stop": stop or rank + 1, "turns": turns}
        return self.post("rewritings", {"rewritings": [rewriting]}).json

    def differences(self):
        found = self.client.get(f"{self.route}/source").json["differences"]
        return [(one["kind"], one["old"], one["new"]) for one in found]

    @property
    def text(self):
        return self.opening["layout"]["text"]

    @property
    def saved(self):
        return glozz_io.read(self.file)[0]

    @property
    def chains(self):
        return [list(map(self.saved.text_of, entity.mentions)) for entity in self.saved.entities]


@pytest.fixture
def page(tmp_path, shipped, monkeypatch):
    monkeypatch.setattr("recommender.assistant.reviewed_folder.Model", lambda *_, **__: shipped)
    yield (page := Page(tmp_path))
    page.served.close()


@pytest.fixture
def marked(page):
    page.start()
    for words, entity in [("Gastom", "g"), ("il", "g"), ("la gare", "s"), ("elle", "s")]:
        page.mark(words, entity)
    return page


def test_a_lost_mention_is_reported_and_undoing_gives_back_the_file(marked):
    before = marked.file.read_bytes()
    done = marked.retype(1, ("Zoé", "il est"))
    after = marked.file.read_bytes()
    assert [(one["old"], one["fate"]) for one in done["disturbed"]] == [("la gare", "lost")]
    marked.post("travel", {"id": done["id"], "undoes": True})
    assert marked.file.read_bytes() == before
    marked.post("travel", {"id": done["id"], "undoes": False})
    assert marked.file.read_bytes() == after


def test_undoing_keeps_what_another_tab_has_marked_since(marked):
    done = marked.retype(1, ("Paul", "oui il est"))
    marked.mark("merci", "m")
    marked.post("travel", {"id": done["id"], "undoes": True})
    assert marked.chains == [["Gastom", "il"], ["la gare", "elle"], ["merci"]]


def test_a_page_with_the_old_text_can_change_nothing(marked):
    old = marked.opening
    marked.retype(0, ("Léa", "moi je cherche Gaston"))
    rejection = ["rejected", "6-8", None, {"spans": [[6, 8]]}]
    assert marked.post("steps", {"steps": [[rejection]]}, old).status_code == 410
    assert marked.saved.rejected.mentions == []


def test_a_suggestion_on_a_mentions_former_place_takes_neither_its_id_nor_its_entity(page):
    page.source.write_text("Anne voit Paul et Marc\n", "utf-8")
    page.start().mark("Paul", "10-14")
    page.retype(0, (None, "Anne voit Rose, Paul et Marc"))
    suggested = {
        tuple(s["spans"][0]): s for s in page.post("suggestions", {"focus": 0}).json["changed"]
    }
    assert suggested[10, 14]["id"] != "m10-14"
    assert suggested[10, 14]["entity"] != "10-14"


def test_suggestions_follow_a_change_of_speaker_alone(page):
    page.source.unlink()
    cues = ["<v A>je cherche la gare.", "<v A>je cherche le musée."]
    blocks = [f"00:0{n}.000 --> 00:0{n + 1}.000\n{cue}" for n, cue in enumerate(cues)]
    page.source.with_suffix(".vtt").write_text("\n\n".join(["WEBVTT", *blocks]), "utf-8")

    def speakers_as_entities():
        found = page.post("suggestions", {"focus": 0}).json["changed"]
        return {s["entity"] for s in found if page.text[slice(*s["spans"][0])] == "je"}

    page.start(scheme=Scheme(chain_speakers=True))
    assert len(speakers_as_entities()) == 1
    page.retype(1, ("B", "je cherche le musée."))
    assert len(speakers_as_entities()) == 2


def test_a_respelt_name_is_respelt_in_the_cast_and_its_entity(page):
    page.start(cast=[CastRow("Gastom", "Gastom Roy", 1)]).mark("Gastom", "g")
    page.step(["names", "g", None, "Gastom Roy"])
    done = page.retype(0, ("Léa", "je cherche Gaston"))
    assert done["renamed"] == [["Gastom Roy", "Gaston Roy"]]
    assert page.opening["work"]["cast"] == {"Gaston": {"character": "Gaston Roy"}}
    assert b"Gastom" not in page.file.read_bytes()
    page.post("travel", {"id": done["id"], "undoes": True})
    assert page.opening["work"]["cast"] == {"Gastom": {"character": "Gastom Roy"}}
    assert page.saved.entities[0].name == "Gastom Roy"


def test_a_correction_alone_is_work_and_follows_a_renamed_input(page):
    page.start().retype(0, ("Léa", "je cherche Gaston"))
    assert (page.start().opening["has_source_changed"], "Gaston" in page.text) == (False, True)
    page.source.rename(page.source.with_name("other.txt"))
    page.start("other")
    assert (page.opening["has_source_changed"], "Gaston" in page.text) == (False, True)
    assert list(page.served.corpus.entries) == ["other"]


@pytest.mark.parametrize(
    ("old", "new", "difference"),
    [
        ("loin", "très loin", ("words", "", "très")),
        ("Léa : elle", "Paul : elle", ("speaker", "Léa", "Paul")),
    ],
)
def test_a_corrected_source_is_shown_until_her_work_is_carried(marked, old, new, difference):
    marked.source.write_text(TALK.replace(old, new), "utf-8")
    assert "has been corrected" in marked.start().client.get("/").text
    assert marked.start().differences() == [difference]
    assert marked.text == TALK[: len(marked.text)]
    marked.post("source-taken")
    assert marked.text.strip() == TALK.replace(old, new).strip()
    assert marked.chains == [["Gastom", "il"], ["la gare", "elle"]]
    assert not marked.start().opening["has_source_changed"]


def test_speakers_that_the_source_has_gained_count(marked):
    bare = "".join(line.partition(" : ")[2] + "\n" for line in TALK.splitlines())
    (marked.home / "in/bare.txt").write_text(bare, "utf-8")
    marked.start("bare").mark("Gastom", "g")
    (marked.home / "in/bare.txt").write_text(TALK.replace("Paul", "Luc"), "utf-8")
    assert marked.start("bare").differences()[0] == ("speaker", "", "Léa")


def test_her_own_corrections_stay_where_the_source_has_not_changed(marked):
    marked.retype(0, ("Zoé", "je cherche Gaston"))
    marked.retype(3, ("Paul", "non"), ("Léa", "merci"))
    marked.retype(1, ("Paul", "il est à la gare elle est loin"), stop=3)
    marked.source.write_text(TALK.replace("je cherche", "je cherchais"), "utf-8")
    assert marked.start().differences() == [("words", "cherche", "cherchais")]
    marked.post("source-taken")
    assert marked.text.splitlines() == [
        "Zoé : je cherchais Gaston",
        "Paul : il est à la gare elle est loin",
        "Paul : non",
        "Léa : merci",
    ]
    assert marked.chains == [["Gaston", "il"], ["la gare", "elle"]]
    assert not marked.start().opening["has_source_changed"]


def test_a_name_that_she_masked_does_not_come_back_from_the_source(marked):
    marked.retype(0, ("Zoé", "je cherche [nom]"))
    marked.retype(2, ("Zoé", "elle est loin"))
    corrected = TALK.replace("Gastom", "Gastom.") + "Léa : et qu'a dit Gastom, alors\n"
    marked.source.write_text(corrected, "utf-8")
    marked.start().post("source-taken")
    assert marked.text.splitlines()[::4] == [
        "Zoé : je cherche [nom].",
        "Zoé : et qu'a dit [nom], alors",
    ]
    assert marked.chains == [["[nom]", "il"], ["la gare", "elle"]]
    assert not marked.start().opening["has_source_changed"]


def test_the_time_of_her_cut_is_no_difference_from_the_source(page):
    page.source.unlink()
    source = page.source.with_suffix(".vtt")
    source.write_text(
        "WEBVTT\n\n00:00.000 --> 00:09.000\nje cherche la gare elle est loin", "utf-8"
    )
    page.start().retype(0, (None, "je cherche la gare"), (None, "elle est loin"))
    source.write_text(source.read_text("utf-8").replace("cherche", "chercherais"), "utf-8")
    assert page.start().differences() == [("words", "cherche", "chercherais")]


def test_a_declined_source_is_not_offered_again_until_it_changes(marked):
    marked.source.write_text(corrected := TALK.replace("loin", "près"), "utf-8")
    marked.start().post("source-declined")
    assert not marked.start().opening["has_source_changed"]
    marked.source.write_text(corrected.replace("non merci", "oui merci"), "utf-8")
    assert marked.start().differences() == [("words", "non", "oui")]


def test_a_carrying_that_loses_a_mention_keeps_a_copy_and_can_be_undone(marked):
    marked.source.write_text(TALK.replace("Léa : elle est loin\n", ""), "utf-8")
    before = marked.start().file.read_bytes()
    done = marked.post("source-taken").json
    assert [(one["old"], one["fate"]) for one in done["disturbed"]] == [("elle", "lost")]
    assert marked.file.with_name(done["copy"]).read_bytes() == before
    marked.post("travel", {"id": done["id"], "undoes": True})
    assert marked.file.read_bytes() == before
    assert marked.start().opening["has_source_changed"]


@pytest.mark.parametrize("last_turn", ["non merci", "ah non merci"])
def test_an_annotated_source_that_is_corrected_is_no_conflict(marked, last_turn):
    given = replace(marked.saved, id="given")
    marked.source.unlink()
    glozz_io.write([given], marked.home / "in")
    shutil.rmtree(marked.home / "out")
    marked.start("given").mark("merci", "m")
    marked.retype(3, ("Paul", last_turn))
    corrected = TALK.replace("je cherche", "moi je cherche")
    (marked.home / "new.txt").write_text(corrected, "utf-8")
    carried = carry_work(given, glozz_io.read(marked.home / "new.txt")[0]).document
    glozz_io.write([carried], marked.home / "in", overwrite=True)
    assert marked.start("given").differences() == [("words", "", "moi")]
    marked.post("source-taken")
    assert marked.start("given").chains == [["Gastom", "il"], ["la gare", "elle"], ["merci"]]


def test_a_bulk_edit_is_undone_after_corrections_and_brings_back_no_masked_name(page):
    page.start()
    for words in ("Gastom", "la gare", "elle"):
        page.mark(words, words)
    history, entry = History(page.served.corpus), page.served.corpus.entries["talk"]

    def quoting(state):
        draft = Draft(state.document)
        draft.put(replace(state.document.mentions[1], features={"NEAR": "Gastom"}))
        return draft.finish().document

    entry.change(quoting)
    draft = Draft(before := entry.file.state().document)
    for mention in before.mentions:
        draft.remove(mention.id)
        draft.reject_mention(mention.spans)
    edits = {"talk": (digest(before.text), draft.finish().edit)}
    number = history.commit(Description("reject", "", "", 3, ""), edits).number
    page.retype(0, ("Léa", "bon je cherche [nom]"))
    page.retype(1, ("Paul", "oui il est à la gare"))

    history = History(page.start().served.corpus)
    assert history.set_undone(number, True).left == 1
    after = page.saved
    assert [after.text_of(mention) for mention in after.mentions] == ["la gare", "elle"]
    assert "Gastom" not in page.file.read_text("utf-8")
    assert len(after.rejected.mentions) == 1
    history.set_undone(number, False)
    assert page.saved.mentions == []
