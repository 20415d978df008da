import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from processes import wait_for
from samples import campaign

import glozz_io
from glozz_io import Coverage, Document
from glozz_io.disk.data_home import DATABASE
from glozz_io.privacy.blind import BLIND
from model.inference.prediction import Predictor
from recommender.errors import StoreError
from recommender.learning.installation import Installation
from recommender.store.store import Store

FIRST, SECOND = campaign(2, sentences=24)
FINISHED, NEW = replace(FIRST, id="a"), Document("b", SECOND.text)


def begun(story, name):
    end = story.text.index("\n", len(story.text) // 2)
    mentions = [mention for mention in story.mentions if mention.end <= end]
    chains = [[m.id for m in mentions if m.id in chain] for chain in story.chains]
    ranges = Coverage(ranges=[(0, end)])
    return Document(name, story.text, [], mentions=mentions, chains=chains, annotated=ranges)


def suggested(running, name):
    def whole():
        answer = running.suggestions(name, read_on=True)
        return answer["is_finished"] and answer

    wait_for(whole, 60)
    return whole()["changed"]


def possessives(running, name="b"):
    """The stories mark them, unlike the model."""
    text = running.saved(name).text
    return sum(text[slice(*found["spans"][0])] == "son" for found in suggested(running, name))


def lessons(tmp_path):
    with closing(sqlite3.connect(tmp_path / "data" / DATABASE)) as database:
        return [name for (name,) in database.execute("SELECT document FROM lessons")]


@pytest.fixture
def taught(review):
    running = review([FINISHED, NEW], model="ancor")
    wait_for(lambda: possessives(running) > 20, 60)
    return running


@pytest.mark.parametrize("learning", [True, False])
def test_a_documents_work_teaches_its_rest_without_torch(review, monkeypatch, tmp_path, learning):
    monkeypatch.setattr(Installation, "is_possible", False)
    running = review([begun(SECOND, "b")], model="ancor", learning=learning)
    assert possessives(running) > 8
    running.close()
    assert lessons(tmp_path) == ["b"] * learning


def test_undoing_takes_it_back(review):
    running = review([Document("b", SECOND.text)], model="ancor", learning=False)
    before = suggested(running, "b")
    running.confirm("b", 0)
    assert len(suggested(running, "b")) < len(before) / 3
    running.reopen("b", 0)
    assert suggested(running, "b") == before


def test_a_restart_suggests_the_same_and_reads_no_other_document(review, taught, monkeypatch):
    before, read, reading = suggested(taught, "b"), [], Predictor.read
    restarted = review([FINISHED, NEW])
    monkeypatch.setattr(Predictor, "read", lambda *a: read.append(a[1].text) or reading(*a))
    assert suggested(restarted, "b") == before
    assert read == [NEW.text]


def test_the_last_gesture_in_one_document_teaches_the_next_at_once(review, tmp_path):
    documents = [Document("a", FIRST.text), NEW]
    running = review(documents, model="ancor")
    untaught = suggested(running, "b")
    suggested(running, "a")
    running.confirm("a", 0)
    taught = running.suggestions("b", read_on=True)["changed"]
    assert len(taught) < len(untaught) / 3
    assert suggested(review(documents), "b") == taught


def test_the_page_can_tell_the_background_from_a_gesture(taught):
    status = taught.client.get("/documents/b/status").json["lessons"]
    for number in range(taught.folder.entries["a"].progress[1]):
        taught.reopen("a", number)
    wait_for(lambda: taught.client.get("/documents/b/status").json["lessons"] != status, 30)
    assert not taught.suggestions("b")["follows_gesture"]
    taught.confirm("b", 0)
    assert taught.suggestions("b")["follows_gesture"]


@pytest.mark.parametrize(
    "command", [("forget", "out", "--document", "a", "--yes"), ("delete", "out", "--yes")]
)
def test_erasing_takes_it_back_with_the_lesson(taught, maillon, tmp_path, command):
    assert lessons(tmp_path) == ["a"]
    assert maillon("models", *command, "--data-dir", "data")[0] == 0
    assert possessives(taught) == 0
    taught.close()
    assert lessons(tmp_path) == []


@pytest.mark.parametrize("is_deleted", [True, False])
def test_it_follows_a_file_that_another_program_changes(taught, tmp_path, is_deleted):
    (tmp_path / "out/a.json").unlink()
    if not is_deleted:
        glozz_io.write([Document("a", FIRST.text)], tmp_path / "out/a.json", "json")
    wait_for(lambda: possessives(taught) == 0, 30)
    assert lessons(tmp_path) == []


def test_without_learning_nothing_carries_over(review, taught):
    assert possessives(review([FINISHED, NEW], learning=False)) == 0


def test_a_blind_document_gets_nothing(review):
    running = review([FINISHED, replace(NEW, source={BLIND: {}})], model="ancor")
    assert suggested(running, "b") == []


def test_a_damaged_lesson_is_made_again(review, taught, tmp_path):
    before = suggested(taught, "b")
    taught.close()
    with closing(sqlite3.connect(tmp_path / "data" / DATABASE)) as database, database:
        database.execute("UPDATE lessons SET lesson = substr(lesson, 1, 100)")
    restarted = review([FINISHED, NEW])
    wait_for(lambda: suggested(restarted, "b") == before, 60)


def test_a_lesson_that_cannot_be_stored_still_teaches(review, monkeypatch, tmp_path):
    def full(*_):
        raise StoreError("the disk is full")

    monkeypatch.setattr(Store, "add_lessons", full)
    running = review([FINISHED, NEW], model="ancor")
    wait_for(lambda: possessives(running) > 20, 60)
    assert lessons(tmp_path) == []
