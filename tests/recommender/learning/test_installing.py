import json
import logging
import runpy
import sys
from pathlib import Path

from inception import cas_of, train_request
from processes import wait_for
from samples import campaign

from recommender.learning.installation import INSTALLER
from recommender.store.records import Scope


def test_the_first_corrections_start_it_and_are_stored_meanwhile(running, tmp_path, monkeypatch):
    done = tmp_path / "done"
    script = f"import os, time\nwhile not os.path.exists({str(done)!r}): time.sleep(0.05)"
    monkeypatch.setenv(INSTALLER, json.dumps([sys.executable, "-c", script]))
    running.restart()
    assert "when the first corrections arrive" in running.client.get("/").text
    running.send(campaign(1))
    wait_for(lambda: "is being downloaded" in running.client.get("/").text, 30)
    running.send(campaign(2))
    assert running.store.document_count(Scope("1")) == 2
    done.touch()
    wait_for(lambda: "downloaded" not in running.client.get("/").text, 30)


def test_the_note_on_the_cuda_build_is_shown_while_it_can_be_stopped(running, monkeypatch, caplog):
    note = runpy.run_path(str(Path(__file__).parents[3] / "run.py"))["CUDA_NOTE"]
    script = f"import time\nprint({note!r}, flush=True)\ntime.sleep(60)"
    monkeypatch.setenv(INSTALLER, json.dumps([sys.executable, "-c", script]))
    caplog.set_level(logging.INFO, "maillon")
    running.restart()
    running.send(campaign(1))
    wait_for(lambda: "CUDA build" in running.client.get("/").text, 30)
    wait_for(lambda: "over 5 GB" in caplog.text, 30)


def test_a_failure_is_shown_and_loses_nothing(running, monkeypatch):
    monkeypatch.setenv(INSTALLER, json.dumps([sys.executable, "-c", "raise SystemExit(1)"]))
    running.restart()
    running.send(campaign(1))
    wait_for(lambda: "could not be downloaded" in running.client.get("/").text, 30)
    reply = running.client.post("/chains/train", json=train_request(map(cas_of, campaign(2))))
    assert reply.status_code == 204
