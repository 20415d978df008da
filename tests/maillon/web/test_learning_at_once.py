import sqlite3
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest
from processes import wait_for
from samples import campaign, people_only

import glozz_io
from glozz_io import Coverage, Document
from glozz_io.disk.data_home import DATABASE
from glozz_io.privacy.blind import BLIND
from model.inference.prediction import Predictor
from recommender.assistant import reviewed_folder
from recommender.errors import StoreError
from recommender.store.store import Store

(FIRST,), (SECOND,) = campaign(1, sentences=72), campaign(1, seed=1, sentences=24)
FINISHED, NEW = replace(people_only(FIRST), id="a"), Document("b", SECOND.text)


def suggested(running, name):
    def whole():
        answer = running.suggestions(name, read_on=True)
        return answer["is_finished"] and answer

    wait_for(whole, 20)
    return whole()["changed"]


def things(running, name="b"):
    """The model finds one on each line, and she marks none."""
    text = running.saved(name).text
    return sum(text.startswith("son ", found["spans"][0][0]) for found in suggested(running, name))


def lessons(tmp_path):
    with closing(sqlite3.connect(tmp_path / "data" / DATABASE)) as database:
        return [name for (name,) in database.execute("SELECT document FROM lessons")]


@pytest.fixture
def taught(review):
    running = review([FINISHED, NEW], model="ancor")
    wait_for(lambda: things(running) < 12, 20)
    return running


@pytest.mark.parametrize("learning", [True, False])
def test_a_documents_work_teaches_its_rest_without_torch(review, monkeypatch, tmp_path, learning):
    monkeypatch.setattr(reviewed_folder, "Installation", lambda: SimpleNamespace(is_possible=False))
    running = review([replace(people_only(SECOND, 600), id="b")], model="ancor", learning=learning)
    assert things(running) < 12
    running.close()
    assert lessons(tmp_path) == ["b"] * learning


def test_undoing_takes_it_back(review):
    running = review([replace(people_only(SECOND, 600), id="b")], model="ancor", learning=False)
    before, (confirmed, _) = suggested(running, "b"), running.folder.entries["b"].progress
    for number in range(confirmed):
        running.reopen("b", number)
    assert things(running) > 20
    for number in range(confirmed):
        running.confirm("b", number)
    assert suggested(running, "b") == before


def test_a_restart_suggests_the_same_and_reads_no_other_document(review, taught, monkeypatch):
    before, read, reading = suggested(taught, "b"), [], Predictor.read
    restarted = review([FINISHED, NEW])
    monkeypatch.setattr(Predictor, "read", lambda *a: read.append(a[1].text) or reading(*a))
    assert suggested(restarted, "b") == before
    assert read == [NEW.text]


def test_the_last_gesture_in_one_document_teaches_the_next_at_once(taught):
    suggested(taught, "a")
    for number in range(taught.folder.entries["a"].progress[1]):
        taught.reopen("a", number)
    assert things(taught) == 24
    suggested(taught, "a")
    for number in range(taught.folder.entries["a"].progress[1]):
        taught.confirm("a", number)
    assert things(taught) < 12


def test_the_page_can_tell_the_background_from_a_gesture(taught):
    status = taught.client.get("/documents/b/status").json["lessons"]
    for number in range(taught.folder.entries["a"].progress[1]):
        taught.reopen("a", number)
    wait_for(lambda: taught.client.get("/documents/b/status").json["lessons"] != status, 20)
    assert not taught.suggestions("b")["follows_gesture"]
    taught.confirm("b", 0)
    assert taught.suggestions("b")["follows_gesture"]


@pytest.mark.parametrize(
    "command", [("forget", "out", "--document", "a", "--yes"), ("delete", "out", "--yes")]
)
def test_erasing_takes_it_back_with_the_lesson(taught, maillon, tmp_path, command):
    assert lessons(tmp_path) == ["a"]
    assert maillon("models", *command, "--data-dir", "data")[0] == 0
    assert things(taught) == 24
    taught.close()
    assert lessons(tmp_path) == []


def test_a_forgotten_document_stays_so_once_its_text_is_corrected(taught, maillon, tmp_path):
    assert (
        maillon("models", "forget", "out", "--document", "a", "--yes", "--data-dir", "data")[0] == 0
    )
    words = FIRST.text.partition("\n")[0] + " Voilà."
    rewriting = {"first": 0, "stop": 1, "turns": [{"speaker": None, "words": words}]}
    assert taught.client.post("/documents/a/rewritings", json={"rewritings": [rewriting]}).json[
        "id"
    ]
    folder = taught.assistant.folder
    assert folder.store_work([("a", taught.saved("a"))], {"a"}, {}) == {"a": ""}


@pytest.mark.parametrize("is_deleted", [True, False])
def test_it_follows_a_file_that_another_program_changes(taught, tmp_path, is_deleted):
    (tmp_path / "out/a.json").unlink()
    if not is_deleted:
        glozz_io.write([Document("a", FIRST.text)], tmp_path / "out/a.json", "json")
    wait_for(lambda: things(taught) == 24, 20)
    assert lessons(tmp_path) == []


def test_without_learning_nothing_carries_over(review, taught):
    assert things(review([FINISHED, NEW], learning=False)) == 24


def test_a_blind_document_gets_nothing(review):
    running = review([FINISHED, replace(NEW, source={BLIND: {}})], model="ancor")
    assert suggested(running, "b") == []


def test_a_damaged_lesson_is_made_again(review, taught, tmp_path):
    before = suggested(taught, "b")
    taught.close()
    with closing(sqlite3.connect(tmp_path / "data" / DATABASE)) as database, database:
        database.execute("UPDATE lessons SET lesson = substr(lesson, 1, 100)")
    restarted = review([FINISHED, NEW])
    wait_for(lambda: suggested(restarted, "b") == before, 20)


def test_a_lesson_that_cannot_be_stored_still_teaches(review, monkeypatch, tmp_path):
    def full(*_):
        raise StoreError("the disk is full")

    monkeypatch.setattr(Store, "add_lessons", full)
    running = review([FINISHED, NEW], model="ancor")
    wait_for(lambda: things(running) < 12, 20)
    assert lessons(tmp_path) == []


def test_the_page_is_told_the_record_and_the_correction_behind_a_suggestion(review):
    story = people_only(FIRST, 2000)
    mentions = [
        replace(m, type="personne", spans=[(m.start + 2, m.end + 2)]) for m in story.mentions
    ]
    ranges = Coverage(ranges=[(0, mentions[-1].end)])
    text = f"😀 {story.text}"
    shifted = replace(story, id="b", text=text, mentions=mentions, annotated=ranges)
    running = review([shifted], model="ancor", learning=False)
    reason = next(found["reason"] for found in suggested(running, "b") if found["reason"])
    start, end = reason["span"]
    assert (reason["document"], reason["wording"]) == ("b", text[start - 1 : end - 1])
    record = running.suggestions("b")["record"]
    assert record["taught"]["false"] < record["untaught"]["false"]
