import sqlite3
import sys
from contextlib import closing
from dataclasses import replace

import pytest
from inception import ask, cas_of, make_cas, predict_request, train_request
from learned import pretend_to_learn
from samples import campaign, spans_by_chain

import glozz_io
from recommender.learning.data_folder import DATABASE, Scope, digest
from recommender.learning.erasing import delete_project
from recommender.learning.lessons import current_syllabus
from recommender.learning.rounds import Round
from recommender.learning.versions import versions_of

ONE, STORIES = Scope("1"), campaign(3)


def test_what_the_latest_train_lacks_is_withdrawn_until_it_comes_back(running):
    running.send(STORIES, user="bob")
    running.send(STORIES)
    running.send(STORIES[:1])
    held = [(item.sent.user, item.sent.document) for item in running.store.documents(ONE)]
    assert sorted(held) == [("anna", "0"), ("bob", "0"), ("bob", "1"), ("bob", "2")]
    running.send(STORIES)
    assert running.store.document_count(ONE, "withdrawn") == 0


def test_export_writes_what_learning_would_use_and_keeps_the_rest(running, models, tmp_path):
    running.send(STORIES)
    running.send([STORIES[0], replace(STORIES[1], mentions=[], chains=[])])
    assert current_syllabus(running.store, ONE).mentions.keys() == {digest(STORIES[0].text)}
    assert models("export", "1", "-o", "out")[0] == 0
    assert list(map(spans_by_chain, glozz_io.read(tmp_path / "out"))) == [
        spans_by_chain(STORIES[0])
    ]
    assert len(list((tmp_path / "out/.sent").glob("*/document.xmi"))) == 3


@pytest.mark.parametrize("whose", [("--annotator", "bob"), ("--document", "1")])
def test_forget_erases_rows_and_states_and_names_the_versions(running, models, whose):
    running.send(STORIES[:1])
    pretend_to_learn(running.store, ONE)
    request = train_request([cas_of(STORIES[1])], user="bob")
    request["documents"][0]["documentId"] = 1
    running.client.post("/chains/train", json=request)
    pretend_to_learn(running.store, ONE)
    for story in STORIES[:2]:
        ask(running.client, predict_request(make_cas(story.text)))
    assert models("forget", "1", *whose)[0] == 2
    assert models("forget", "1", *whose, "--yes")[:2] == (
        0,
        "project 1: version 2 learned from it\n",
    )
    assert [item.sent.user for item in running.store.documents(ONE)] == ["anna"]
    assert [folder.name for folder in running.store.states.iterdir()] == [digest(STORIES[0].text)]


def test_deleting_gives_the_space_back(running, models):
    database = running.folder / DATABASE
    empty = database.stat().st_size
    running.send(campaign(20))
    assert database.stat().st_size > empty
    assert models("delete", "1", "--yes")[0] == 0
    assert database.stat().st_size <= empty


@pytest.mark.skipif(sys.platform != "linux", reason="limits the size of files")
def test_deleting_needs_no_free_space(running):
    import resource

    running.send(campaign(60))
    before, limits = (
        (running.folder / DATABASE).stat().st_size,
        resource.getrlimit(resource.RLIMIT_FSIZE),
    )
    resource.setrlimit(resource.RLIMIT_FSIZE, (before, limits[1]))
    try:
        delete_project(running.store, "1")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert running.store.scopes() == []
    assert (running.folder / DATABASE).stat().st_size < before / 2


def test_a_project_deleted_during_a_round_gets_no_model(running, models):
    running.send(STORIES)
    attempt = Round.begin(running.store, ONE)
    assert models("delete", "1", "--yes")[0] == 0
    assert not attempt.is_live
    assert not pretend_to_learn(running.store, ONE, attempt).exists()
    assert running.store.scopes() == versions_of(running.store, ONE) == []


def test_a_damaged_row_stops_nothing_and_is_mended_by_sending_it_again(running, models):
    running.send(STORIES)
    with closing(sqlite3.connect(running.folder / DATABASE)) as database, database:
        database.execute("UPDATE documents SET xmi = x'00ff' WHERE document = '1'")
    assert len(current_syllabus(running.store, ONE).mentions) == 2
    code, _, said = models("export", "1", "-o", "out")
    assert (code, "1-anna is left out" in said, "Wrote 2 documents" in said) == (0, True, True)
    running.send(STORIES)
    assert len(list(running.store.documents(ONE))) == 3
