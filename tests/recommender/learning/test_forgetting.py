import sqlite3
import sys
from contextlib import closing
from dataclasses import replace

import pytest
from inception import ask, cas_of, make_cas, predict_request, train_request
from learned import pretend_to_learn
from samples import campaign, spans_by_chain

import glozz_io
from glozz_io.disk.data_home import DATABASE
from recommender.learning.erasing import delete_project
from recommender.learning.rounds import Round
from recommender.learning.training_set import current_training_set
from recommender.store.records import Scope, digest
from recommender.store.store import Store

ONE, STORIES = Scope("1"), campaign(3)


def test_what_the_latest_train_lacks_is_withdrawn_until_it_comes_back(running):
    running.send(STORIES, user="bob")
    running.send(STORIES)
    running.send(STORIES[:1])
    held = [(item.user, item.document) for item in running.store.documents(ONE)]
    assert sorted(held) == [("anna", "0"), ("bob", "0"), ("bob", "1"), ("bob", "2")]
    running.send(STORIES)
    assert running.store.document_count(ONE, withdrawn=True) == 0


def test_export_writes_what_learning_would_use_and_keeps_the_rest(running, models, tmp_path):
    running.send(STORIES)
    running.send([STORIES[0], replace(STORIES[1], mentions=[], chains=[])])
    assert current_training_set(running.store, ONE).mentions.keys() == {digest(STORIES[0].text)}
    assert models("export", "1", "-o", "out")[0] == 0
    assert list(map(spans_by_chain, glozz_io.read(tmp_path / "out"))) == [
        spans_by_chain(STORIES[0])
    ]
    assert len(list((tmp_path / "out/.sent").glob("*/document.xmi"))) == 3


@pytest.mark.parametrize("whose", [("--annotator", "bob"), ("--document", "1")])
def test_forget_erases_rows_states_and_versions(running, models, whose):
    running.send(STORIES[:1])
    pretend_to_learn(running.store, ONE)
    request = train_request([cas_of(STORIES[1])], user="bob")
    request["documents"][0]["documentId"] = 1
    running.client.post("/chains/train", json=request)
    tainted = pretend_to_learn(running.store, ONE)
    for number, user in enumerate(["anna", "bob"]):
        ask(
            running.client,
            predict_request(make_cas(STORIES[number].text), user=user, number=number),
        )
    assert models("forget", "1", *whose)[0] == 2
    assert models("forget", "1", *whose, "--yes")[:2] == (
        0,
        "project 1: version 2 learned from it, and is erased\n",
    )
    assert [item.user for item in running.store.documents(ONE)] == ["anna"]
    assert [folder.name for folder in running.store.states.glob("*/")] == [digest(STORIES[0].text)]
    assert not tainted.exists()
    assert "Serving version 1" in models()[1]
    assert b"bob" not in (running.folder / DATABASE).read_bytes()
    running.client.post("/chains/train", json=request)
    assert [item.user for item in running.store.documents(ONE)] == ["anna"]


def test_forgetting_a_document_reaches_every_annotators_own_versions(running, models):
    running.restart(per_annotator=True)
    folders = []
    for user in ("anna", "bob"):
        running.send(STORIES, user=user)
        folders.append(pretend_to_learn(running.store, Scope("1", user)))
    assert models("forget", "1", "--document", "2", "--yes")[0] == 0
    assert [folder.exists() for folder in folders] == [False, False]
    assert "Serving version" not in models()[1]


@pytest.mark.parametrize(
    "arguments",
    [
        ("delete", "1", "3"),
        ("delete", "1", "--document", "0"),
        ("--annotator", "bob", "delete", "1"),
        ("delete",),
        ("forget", "1"),
        ("forget", "1", "12"),
        ("forget", "1", "--annotator", ""),
        ("forget", "1", "--document", "0", "--document", "1"),
    ],
    ids=" ".join,
)
def test_a_stray_or_missing_selector_erases_nothing(running, models, arguments):
    running.send(STORIES)
    assert models(*arguments, "--yes")[0] == 2
    assert running.store.document_count(ONE) == 3


def test_a_project_that_was_only_opened_can_be_deleted(running, models):
    ask(running.client, predict_request(make_cas(STORIES[0].text)))
    assert list(running.store.states.glob("*/"))
    assert models("delete", "1", "--yes")[0] == 0
    assert not list(running.store.states.glob("*/"))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_the_data_are_private_even_in_an_open_folder(tmp_path):
    tmp_path.chmod(0o755)
    Store(tmp_path)
    assert {path.stat().st_mode & 0o077 for path in tmp_path.iterdir()} == {0}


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
    assert running.store.scopes() == running.store.versions(ONE) == []


def test_a_damaged_row_stops_nothing_and_is_mended_by_sending_it_again(running, models):
    running.send(STORIES)
    with closing(sqlite3.connect(running.folder / DATABASE)) as database, database:
        database.execute("UPDATE documents SET content = x'00ff' WHERE document = '1'")
    assert len(current_training_set(running.store, ONE).mentions) == 2
    code, _, said = models("export", "1", "-o", "out")
    assert (code, "1-anna is left out" in said, "Wrote 2 documents" in said) == (0, True, True)
    running.send(STORIES)
    assert len(list(running.store.documents(ONE))) == 3
