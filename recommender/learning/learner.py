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

from glozz_io import MaillonError
from model.storage import weights_sha256
from recommender.learning.base_models import base_models
from recommender.learning.installation import Installation
from recommender.learning.rounds import Round
from recommender.learning.serving import serving
from recommender.learning.training_set import (
    TrainingSet,
    current_training_set,
    recorded_training_set,
)
from recommender.learning.versions import prune
from recommender.store.records import RoundRecord, Scope, ScopeRecord, ServerSetup
from recommender.store.store import Store
from recommender.store.versions import LAST_ROUND

LONGEST_WAIT_SECONDS = 1800.0
"""A team whose edits never pause still gets a new attempt this often, and so does a failing one."""
RETRY_SECONDS = 60.0
INSTALL_RETRY_SECONDS = 600.0
_POLL_SECONDS = 0.5
_log = logging.getLogger("maillon")
_one_at_a_time = threading.Lock()
"""Two classifiers in one process may share a data folder."""


def next_try(record: RoundRecord) -> float:
    """Each failure in a row makes the wait four times as long."""
    return record.since + min(2 * 4.0 ** min(record.failures - 1, 9), LONGEST_WAIT_SECONDS)


class Learner:
    """The thread that starts the worker, for one scope at a time.

    It learns the projects of INCEpTION, or else `only` the one that is under review.
    """

    def __init__(self, store: Store, setup: ServerSetup, pause: float, only: str | None) -> None:
        self.store = store
        self.setup = setup
        self.pause = pause
        self.installation = Installation()
        self._only = only
        self._stopping = threading.Event()
        self._waiting_since: dict[Scope, float] = {}
        self._chosen = {scope: record.chosen for scope, record in store.scope_records().items()}
        self._check_versions()
        self._thread = threading.Thread(target=self._run, name="learner", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _last_changes(self) -> dict[Scope, float]:
        reviewed = {campaign.name for campaign in self.store.campaigns() if campaign.is_review}
        return {
            scope: changed
            for scope, changed in self.store.last_changes(bool(self.setup.per_annotator)).items()
            if (scope.project == self._only if self._only else scope.project not in reviewed)
        }

    def _check_versions(self) -> None:
        """At the start: a scope whose version cannot answer, as under a new base, learns again."""
        for scope in self._last_changes():
            try:
                last, base = recorded_training_set(self.store, scope, LAST_ROUND), self._base(scope)
                if (last and last.base != base) or serving(self.store, scope, self.setup).remark:
                    self.store.set_learned(scope, 0, TrainingSet().packed())
            except MaillonError as error:
                _log.error("%s: learning is held up: %s", scope, error)

    def _base(self, scope: Scope) -> str:
        """The hash of its base model. Without that model, a round says what is wrong."""
        try:
            campaign = self.store.campaign(scope.project)
            return weights_sha256(base_models(campaign, self.setup, self.store.folder)[0])
        except MaillonError:
            return ""

    def _run(self) -> None:
        while not self._stopping.wait(_POLL_SECONDS):
            if not _one_at_a_time.acquire(blocking=False):
                continue
            try:
                self._log_switches()
                if not self._is_installed():
                    continue
                if scope := self._due():
                    self._learn(scope)
            except (MaillonError, OSError) as error:
                _log.error("Learning is held up: %s", error)
                self._stopping.wait(RETRY_SECONDS)
            finally:
                _one_at_a_time.release()

    def _is_installed(self) -> bool:
        if (
            self.installation.status
            and self._last_changes()
            and not self.installation.complete(self._stopping)
        ):
            self._stopping.wait(INSTALL_RETRY_SECONDS)
        return not self.installation.status

    def _due(self) -> Scope | None:
        now, records = time.time(), self.store.scope_records()
        for scope, changed in self._last_changes().items():
            if changed <= records.get(scope, ScopeRecord()).learned_until:
                continue
            waited = now - self._waiting_since.setdefault(scope, now)
            failed = self.store.round_record(scope)
            is_quiet = now - changed >= self.pause or waited >= LONGEST_WAIT_SECONDS
            if not is_quiet or (failed and failed.failures and now < next_try(failed)):
                continue
            del self._waiting_since[scope]
            last = recorded_training_set(self.store, scope, LAST_ROUND) or TrainingSet()
            if current_training_set(self.store, scope, self._base(scope)).differs_enough(last):
                return scope
            self.store.set_learned(scope, changed)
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
        with self.store.learning_lock():
            prune(self.store, scope)
        code = worker.returncode
        attempt.fail(
            f"the worker was killed by signal {-code}, perhaps for lack of memory"
            if code < 0
            else f"the worker ended with code {code}; the server's log has its last words"
        )
        if failed := self.store.round_record(scope):
            wait = max(0, next_try(failed) - time.time())
            _log.error("%s: the round failed: %s. Next try in %.0f s", scope, failed.cause, wait)
        else:
            _log.info(
                "%s: the round ended: %s",
                scope,
                self.store.scope_record(scope).outcome or "erased",
            )

    def _log_switches(self) -> None:
        for scope, record in self.store.scope_records().items():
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
