import logging
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from inception import cas_of, make_cas, predict_request, train_request
from learned import pretend_to_learn
from processes import serving, wait_for
from samples import campaign

import recommender
from glozz_io.disk.data_home import DATABASE
from model import storage
from model.migrations import FORMER_DEFAULTS
from model.shipped import FOLDERS
from recommender.learning import learner
from recommender.learning.rounds import Round
from recommender.learning.versions import next_number, prune
from recommender.store.records import Scope
from recommender.store.store import Store

ONE, STORIES = Scope("1"), campaign(3)
TROUBLES = {
    "gone": lambda running, folder: shutil.rmtree(folder),
    "cannot be loaded": lambda running, folder: (folder / "weights.safetensors").write_text(
        "cut", "utf-8"
    ),
    "--per-annotator": lambda running, folder: running.restart(per_annotator=True),
    "another base model": lambda running, folder: pretend_to_learn(
        running.store, ONE, base_sha256="0" * 64
    ),
}


def model_that_predicts(running):
    campaign = running.store.campaign("1")
    return running.service.assistant.models.for_annotator(campaign, "anna", STORIES[0])


@pytest.mark.parametrize("cause", TROUBLES)
def test_the_page_the_command_and_predictions_agree(running, models, cause):
    running.send(STORIES)
    folder = pretend_to_learn(running.store, ONE)
    assert model_that_predicts(running).folder == folder
    assert "Serving version 1" in running.client.get("/").text
    assert "Serving version 1" in models()[1]
    TROUBLES[cause](running, folder)
    assert model_that_predicts(running) is running.model
    for said in (running.client.get("/").text, models()[1]):
        assert re.search(f"(Serving|would get) the base model, since .*{cause}", said)
        assert not re.search("(Serving|would get) version", said)


def test_a_project_says_what_it_holds_and_what_it_is_doing(running, models):
    running.send(STORIES)
    assert re.search(r"3 documents stored, \d+ words.*Waiting since 2", models()[1], re.S)
    attempt = Round.begin(running.store, ONE)
    attempt.advance(0.4)
    with running.store.learning_lock():
        assert "40% done" in running.client.get("/").text
    attempt.fail("the disk is full")
    assert re.search(r"Failing since 2.*the disk is full\. Next try", running.client.get("/").text)


def test_a_worker_that_keeps_dying_backs_off(running, monkeypatch):
    dying = [sys.executable, "-c", "raise SystemExit(3)"]
    monkeypatch.setattr(learner, "_start_worker", lambda *_: subprocess.Popen(dying))
    running.restart(learn_after=0)
    running.send(STORIES)
    record = wait_for(lambda: (r := running.store.round_record(ONE)) and r.failures == 2 and r)
    assert "code 3" in record.cause
    waits = [learner.next_try(replace(record, since=0, failures=n)) for n in (1, 2, 3, 50)]
    assert waits == [2, 8, 32, learner.LONGEST_WAIT_SECONDS]


def test_a_train_with_nothing_to_learn_starts_no_round_and_undoes_no_rollback(
    running, models, caplog
):
    running.send(STORIES)
    pretend_to_learn(running.store, ONE, base_sha256=running.model.sha256)
    assert models("rollback", "1")[0] == 0
    caplog.set_level(logging.INFO, "maillon")
    running.restart(learn_after=0)
    renamed = [replace(story, chains=story.chains[::-1]) for story in STORIES]
    running.send([*renamed, replace(campaign(1, seed=4)[0], mentions=[], chains=[])])
    changed = running.store.last_changes(False)[ONE]
    wait_for(lambda: running.store.scope_record(ONE).learned_until == changed)
    assert "round" not in caplog.text and running.store.scope_record(ONE).chosen == 0


def test_a_switch_during_a_round_stands(running, models):
    running.send(STORIES)
    pretend_to_learn(running.store, ONE)
    attempt = Round.begin(running.store, ONE)
    assert models("switch", "1", "0")[0] == 0
    pretend_to_learn(running.store, ONE, attempt, replaces=1)
    assert running.store.scope_record(ONE).chosen == 0


def test_an_empty_database_erases_no_model(running):
    running.send(STORIES)
    folder = pretend_to_learn(running.store, ONE)
    running.service.close()
    (running.folder / DATABASE).write_bytes(b"")
    running.restart()
    running.send(STORIES)
    prune(running.store, ONE)
    assert (folder / "manifest.json").is_file() and next_number(running.store, ONE) == 2


def test_a_second_server_is_refused_and_the_log_tells_all_but_the_secret(tmp_path, shipped, models):
    with serving(tmp_path, "--secret", "s3cr3t", "--learn-after", "0") as server:
        with pytest.raises(recommender.StoreError, match="another Maillon server"):
            recommender.create_app(shipped, tmp_path / "data")
        server.call("/s3cr3t/chains/predict", predict_request(make_cas("oui"), layer="s3cr3t.No"))
        server.call("/s3cr3t/chains/train", train_request([cas_of(STORIES[0])]))
        wait_for(lambda: "round ended" in server.log.read_text("utf-8", "replace"))
        pretend_to_learn(Store(tmp_path / "data"), ONE)
        wait_for(lambda: "switched" in server.log.read_text("utf-8", "replace"))
    log = server.log.read_text("utf-8", "replace")
    for event in ("refused", "stored 1 document", "a round", "the round ended", "switched"):
        assert re.search(rf"^\d{{4}}-\d\d-\d\d .* project 1: {event}", log, re.M), event
    assert "s3cr3t" not in log


@pytest.mark.parametrize(
    ("started_with", "learned_from", "answers"),
    [
        (None, "democrat", True),
        (None, "release 0.1.0", True),
        ("ancor", "release 0.1.0", True),
        ("ancor", "democrat", False),
        ("democrat", "release 0.1.0", False),
    ],
)
def test_a_version_answers_if_the_server_could_have_started_from_its_base(
    running, started_with, learned_from, answers
):
    running.send(STORIES)
    hashes = {
        "democrat": storage.weights_sha256(FOLDERS["democrat"]),
        "release 0.1.0": FORMER_DEFAULTS[0],
    }
    folder = pretend_to_learn(running.store, ONE, base_sha256=hashes[learned_from])
    running.model = started_with
    running.restart()
    assert (model_that_predicts(running).folder == folder) == answers
