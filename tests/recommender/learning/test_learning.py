import json
import sqlite3
import sys
import threading
from contextlib import closing, suppress
from random import Random

import psutil
import pytest
from inception import ARC, cas_of, labels, make_cas, predict_request, suggestions, train_request
from processes import serving, wait_for
from samples import campaign, span_of, spans_by_chain

import glozz_io
import recommender
from glozz_io.disk.data_home import DATABASE
from model import storage
from recommender.learning import versions
from recommender.learning.rounds import Round
from recommender.learning.stored_projects import project_documents
from recommender.server.curve import learning_curve
from recommender.store.migrations import LATEST
from recommender.store.records import RoundResult, Scope, Version
from recommender.store.store import Store

ONE = Scope("1")
(UNSEEN,) = campaign(1, seed=9)


def knows_possessives(server, **metadata):
    status, body = server.call(
        "/chains/predict", predict_request(make_cas(UNSEEN.text), **metadata)
    )
    assert status == 200
    return span_of(UNSEEN.text, "son") in labels(suggestions(json.loads(body)["document"]))


def assert_that_it_shares_its_trunk(store):
    own = sum(file.stat().st_size for file in store.model_folder(ONE, 1).iterdir())
    stored = {file.name for file in (store.models / storage.TRUNKS).iterdir()}
    assert own < 30e6
    # The data folder has its own copy, and does not lean on what this release ships.
    assert storage.files_of(store.model_folder(ONE, 1))[storage.TRUNK].name in stored


@pytest.mark.long
def test_corrections_reach_predictions_through_kills(tmp_path, maillon):
    (tmp_path / "model.py").write_text("raise SystemExit('shadowed')", "utf-8")
    store = Store(tmp_path / "data")
    with serving(tmp_path, "--learn-after", "0") as server:
        assert not knows_possessives(server)
        assert server.call("/chains/train", train_request(map(cas_of, campaign(8))))[0] == 204
        first = wait_for(psutil.Process(server.process.pid).children)[0]
        first.kill()
        wait_for(lambda: not first.is_running())
        second = wait_for(psutil.Process(server.process.pid).children)[0]
        wait_for((tmp_path / "data/learning.lock").exists)
    wait_for(lambda: not second.is_running() or second.status() == psutil.STATUS_ZOMBIE)
    (store.model_folder(ONE, 1)).mkdir(parents=True, exist_ok=True)
    (store.model_folder(ONE, 1) / "manifest.json").write_text(
        "a version that was never recorded", "utf-8"
    )
    with serving(tmp_path, "--learn-after", "0") as server:
        assert not knows_possessives(server)
        wait_for(lambda: store.scope_record(ONE).outcome, 600)
        assert knows_possessives(server), store.scope_record(ONE)
        assert not knows_possessives(server, projectId=2)
        assert "started from characters" in store.scope_record(ONE).outcome
        assert_that_it_shares_its_trunk(store)
        assert "<polyline" in server.call("/")[1]
        assert "*   1 " in maillon("models", "--data-dir", "data")[1]
        assert maillon("models", "rollback", "1", "--data-dir", "data")[0] == 0
        assert not knows_possessives(server)
        assert maillon("models", "switch", "1", "1", "--data-dir", "data")[0] == 0
        assert knows_possessives(server)
        (store.model_folder(ONE, 1) / "weights.safetensors").unlink()
        assert not knows_possessives(server)


def test_every_acknowledged_document_survives_kill_9(tmp_path):
    acknowledged, request = set(), train_request([cas_of(UNSEEN)])

    def keep_sending(server, round_):
        with suppress(OSError):
            for number in range(10_000):
                request["documents"][0]["documentId"] = name = f"{round_}-{number}"
                request["documents"][0]["userId"] = name  # or it would withdraw the one before
                if server.call("/chains/train", request)[0] == 204:
                    acknowledged.add(name)

    for round_ in range(2):
        with serving(tmp_path, "--learn-after", "1e9") as server:
            sender = threading.Thread(target=keep_sending, args=(server, round_))
            sender.start()
            last = f"{round_}-{Random(round_).randint(3, 20)}"
            wait_for(lambda last=last: last in acknowledged)
        sender.join()
        assert acknowledged <= {item.document for item in Store(tmp_path / "data").documents(ONE)}


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
def test_a_full_disk_refuses_corrections_and_loses_none(tmp_path):
    with serving(tmp_path, "--learn-after", "1e9") as server:
        assert server.call("/chains/train", train_request([cas_of(UNSEEN)]))[0] == 204
        process, more = (
            psutil.Process(server.process.pid),
            train_request(map(cas_of, campaign(30)), user="bob"),
        )
        limits = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(
            psutil.RLIMIT_FSIZE, ((tmp_path / "data" / DATABASE).stat().st_size, limits[1])
        )
        status, message = server.call("/chains/train", more)
        assert (status, "free space" in message) == (507, True)
        assert not knows_possessives(server)
        assert Store(tmp_path / "data").document_count(ONE) == 1
        process.rlimit(psutil.RLIMIT_FSIZE, limits)
        assert server.call("/chains/train", more)[0] == 204


def test_only_changed_documents_are_stored_again(running):
    client, store = running.client, running.store
    request = train_request(map(cas_of, campaign(3)))
    client.post("/chains/train", json=request)
    before = [item.received for item in store.documents(ONE)]
    request["documents"][1]["xmi"] = make_cas(campaign(3)[1].text, [((0, 4), "x")]).to_xmi()
    request["documents"].append({"xmi": "<cut", "documentId": 9, "userId": "anna"})
    reply = client.post("/chains/train", json=request)
    assert (reply.status_code, "document 9:1" in reply.text) == (400, True)
    assert [
        item.received > then for item, then in zip(store.documents(ONE), before, strict=True)
    ] == [False, True, False]


def test_annotators_can_be_kept_apart(running):
    client, store = running.client, running.store
    for user in ("anna", "../bob"):
        client.post("/chains/train", json=train_request([cas_of(UNSEEN)], user=user))
    assert list(store.last_changes(False)) == [ONE]
    assert list(store.last_changes(True)) == [
        Scope("1", "anna"),
        Scope("1", "../bob"),
    ]
    assert [item.user for item in store.documents(Scope("1", "anna"))] == ["anna"]
    assert ".." not in str(store.model_folder(Scope("../..", "../bob"), 1))


def test_a_mention_layer_and_its_arcs_make_one_document(running):
    client, store = running.client, running.store
    rank = {mention.id: n for n, mention in enumerate(UNSEEN.mentions)}
    arcs = [(rank[name], rank[chain[0]], "coref") for chain in UNSEEN.chains for name in chain[1:]]
    cas = make_cas(UNSEEN.text, [(m.spans[0], m.type) for m in UNSEEN.mentions], arcs, "sorte")
    client.post("/mentions/train", json=train_request([cas], feature="sorte"))
    assert not project_documents(store.folder, None, print)[0].annotated.chains
    client.post("/chains/train", json=train_request([cas], ARC))
    (document,) = project_documents(store.folder, None, print)
    assert spans_by_chain(document) == spans_by_chain(UNSEEN)
    assert [mention.type for mention in document.mentions] == [m.type for m in UNSEEN.mentions]


def test_old_versions_are_pruned_but_not_the_one_that_serves(running):
    client, store = running.client, running.store
    client.post("/chains/train", json=train_request([cas_of(UNSEEN)]))
    for number in range(1, 9):
        (attempt := Round.begin(store, ONE)).draft.mkdir(parents=True)
        (attempt.draft / "manifest.json").write_text("{}", "utf-8")
        attempt.finish(RoundResult("", 0, b"", Version(number, 0, True, {}), 0, 0))
    store.choose(ONE, 2)
    versions.prune(store, ONE)
    assert versions.available(store, ONE) == [0, 2, 4, 5, 6, 7, 8]


def attempt(number, words, before, after, measure="CoNLL"):
    report = {"learned_words": words, "before": {measure: before}, "after": {measure: after}}
    return Version(number, 0, after > before, report)


def test_the_learning_curve_fills_its_plot():
    curve = learning_curve(
        [attempt(1, 10, 0.1, 0.2, "F1"), attempt(2, 500, 0.55, 0.5), attempt(3, 1000, 0.6, 0.7)]
    )
    assert curve.levels == {50: 140, 60: 70, 70: 0}
    assert [(p.x, p.before, p.after, p.promoted) for p in curve.points] == [
        (210, 105, 140, False),
        (420, 70, 0, True),
    ]
    assert learning_curve([attempt(1, 0, 1.0, 1.0)]).levels == {90: 140, 100: 0}
    assert learning_curve([]) is None


def test_a_project_is_exported_retrained_from_and_deleted(running, maillon, tmp_path):
    client, store = running.client, running.store
    for project in (1, 2):
        client.post("/chains/train", json=train_request([cas_of(UNSEEN)], projectId=project))
    assert maillon("models", "export", "1", "-o", "out", "--data-dir", "data")[0] == 0
    assert [spans_by_chain(d) for d in glozz_io.read(tmp_path / "out")] == [spans_by_chain(UNSEEN)]
    assert "--project" in maillon("retrain", "data", "-o", "m")[2]
    assert "48 mentions to learn from" in maillon("retrain", "data", "--project", "2", "-o", "m")[2]
    assert maillon("models", "delete", "1", "--data-dir", "data")[0] == 2
    assert maillon("models", "delete", "1", "--yes", "--data-dir", "data")[0] == 0
    assert store.scopes() == [Scope("2")]


def test_a_newer_data_folder_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / DATABASE)) as database:
        database.execute(f"PRAGMA user_version = {LATEST + 1}")
    with pytest.raises(recommender.StoreError, match="Upgrade Maillon"):
        Store(tmp_path)
