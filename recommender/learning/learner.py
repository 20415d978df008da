"""Starting the worker whenever a project's edits pause, and what it would learn has changed."""

from __future__ import annotations

import json
import logging
import os
import subprocess
import sys
import threading
import time
from dataclasses import asdict

from recommender.errors import StoreError
from recommender.learning.answering import ServerSetup, answering
from recommender.learning.data_folder import Scope
from recommender.learning.lessons import (
    LAST_ROUND,
    Syllabus,
    current_syllabus,
    record_syllabus,
    recorded_syllabus,
)
from recommender.learning.rounds import Round, RoundRecord, learning_lock, round_record
from recommender.learning.store import Store
from recommender.learning.versions import ScopeRecord, prune, scope_record, scope_records, set_scope

PAUSE_SECONDS = 20.0
LONGEST_WAIT_SECONDS = 1800.0
"""A team whose edits never pause still gets a new attempt this often, and so does a failing one."""
RETRY_SECONDS = 60.0
_POLL_SECONDS = 0.5
_log = logging.getLogger("maillon")
_one_at_a_time = threading.Lock()
"""Two classifiers in one process may share a data folder."""


def next_try(record: RoundRecord) -> float:
    """Each failure in a row makes the wait four times as long."""
    return record.since + min(2 * 4.0 ** min(record.failures - 1, 9), LONGEST_WAIT_SECONDS)


class Learner:
    """The server's thread that starts the worker, for one scope at a time."""

    def __init__(self, store: Store, setup: ServerSetup, pause: float) -> None:
        self.store, self.setup, self.pause = store, setup, pause
        self._stopping = threading.Event()
        self._waiting_since: dict[Scope, float] = {}
        self._chosen = {scope: record.chosen for scope, record in scope_records(store).items()}
        self._review()
        self._thread = threading.Thread(target=self._run, name="learner", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _review(self) -> None:
        """At the start: a scope whose version cannot answer, as under a new base, learns again."""
        try:
            for scope, changed in self.store.last_changes(bool(self.setup.per_annotator)).items():
                record, last = (
                    scope_record(self.store, scope),
                    recorded_syllabus(self.store, scope, LAST_ROUND),
                )
                is_new_base = last is not None and last.base != self.setup.base_sha256
                if is_new_base or answering(self.store, scope, self.setup).remark:
                    with self.store.connect() as database:
                        set_scope(database, scope, learned_until=0)
                        record_syllabus(database, scope, LAST_ROUND, Syllabus())
                elif last is None and changed <= record.learned_until:  # learned by release 0.1.0
                    syllabus = current_syllabus(self.store, scope, self.setup.base_sha256)
                    with self.store.connect() as database:
                        record_syllabus(database, scope, LAST_ROUND, syllabus)
        except StoreError as error:
            _log.error("Learning is held up: %s", error)

    def _run(self) -> None:
        while not self._stopping.wait(_POLL_SECONDS):
            if not _one_at_a_time.acquire(blocking=False):
                continue
            try:
                self._log_switches()
                if scope := self._due():
                    self._learn(scope)
            except (StoreError, OSError) as error:
                _log.error("Learning is held up: %s", error)
                self._stopping.wait(RETRY_SECONDS)
            finally:
                _one_at_a_time.release()

    def _due(self) -> Scope | None:
        now, records = time.time(), scope_records(self.store)
        for scope, changed in self.store.last_changes(bool(self.setup.per_annotator)).items():
            if changed <= records.get(scope, ScopeRecord()).learned_until:
                continue
            waited = now - self._waiting_since.setdefault(scope, now)
            failed = round_record(self.store, scope)
            is_quiet = now - changed >= self.pause or waited >= LONGEST_WAIT_SECONDS
            if not is_quiet or (failed and failed.failures and now < next_try(failed)):
                continue
            del self._waiting_since[scope]
            last = recorded_syllabus(self.store, scope, LAST_ROUND) or Syllabus()
            if current_syllabus(self.store, scope, self.setup.base_sha256).differs_enough(last):
                return scope
            with self.store.connect() as database:
                set_scope(database, scope, learned_until=changed)
                database.execute(
                    "DELETE FROM rounds WHERE project = ? AND annotator = ?", scope.key
                )
        return None

    def _learn(self, scope: Scope) -> None:
        attempt = Round.begin(self.store, scope)
        _log.info("%s: a round of learning starts", scope)
        with _start_worker(attempt, self.setup) as worker:
            while worker.poll() is None:
                self._log_switches()
                if self._stopping.wait(_POLL_SECONDS):
                    worker.kill()
                    return
        with learning_lock(self.store):
            prune(self.store, scope)
        code = worker.returncode
        attempt.fail(
            f"the worker was killed by signal {-code}, perhaps for lack of memory"
            if code < 0
            else f"the worker ended with code {code}; the server's log has its last words"
        )
        if failed := round_record(self.store, scope):
            wait = max(0, next_try(failed) - time.time())
            _log.error("%s: the round failed: %s. Next try in %.0f s", scope, failed.cause, wait)
        else:
            _log.info(
                "%s: the round ended: %s",
                scope,
                scope_record(self.store, scope).outcome or "erased",
            )

    def _log_switches(self) -> None:
        for scope, record in scope_records(self.store).items():
            if self._chosen.get(scope, 0) != record.chosen:
                _log.info("%s: switched to version %d", scope, record.chosen)
            self._chosen[scope] = record.chosen


def _start_worker(attempt: Round, setup: ServerSetup) -> subprocess.Popen[bytes]:
    job = [str(attempt.store.folder), *attempt.scope.key, attempt.token, asdict(setup), os.getpid()]
    # -P keeps a model.py in the current folder from shadowing our package.
    command = [sys.executable, "-P", "-m", "recommender.learning.worker", json.dumps(job)]
    # Its own group spares it Ctrl-C. In its own session, Linux would ignore its low priority.
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.IDLE_PRIORITY_CLASS
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, creationflags=flags)
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0)
