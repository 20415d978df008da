"""Starting the worker whenever a project's edits pause."""

from __future__ import annotations

import json
import logging
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from recommender.errors import StoreError
from recommender.learning.store import Scope, Store

PAUSE_SECONDS = 20.0
LONGEST_WAIT_SECONDS = 1800.0
"""A team whose edits never pause still gets a new attempt this often."""
RETRY_SECONDS = 300.0
_POLL_SECONDS = 0.5
_log = logging.getLogger("maillon")


class Learner:
    """The server's thread that starts the worker, for one project at a time."""

    def __init__(self, store: Store, base: Path, per_annotator: bool, pause: float) -> None:
        self.store, self.base, self.per_annotator, self.pause = store, base, per_annotator, pause
        self.current: Scope | None = None
        self._stopping = threading.Event()
        self._not_before: dict[Scope, float] = {}
        self._waiting_since: dict[Scope, float] = {}
        self._thread = threading.Thread(target=self._run, name="learner", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._stopping.wait(_POLL_SECONDS):
            try:
                if scope := self._due():
                    self._learn(scope)
            except (StoreError, OSError) as error:
                _log.error("Learning is held up: %s", error)
                self._stopping.wait(RETRY_SECONDS)

    def _due(self) -> Scope | None:
        now = time.time()
        for scope, changed in self.store.unlearned(self.per_annotator):
            waited = now - self._waiting_since.setdefault(scope, now)
            is_quiet = now - changed >= self.pause or waited >= LONGEST_WAIT_SECONDS
            if is_quiet and now >= self._not_before.get(scope, 0):
                return scope
        return None

    def _learn(self, scope: Scope) -> None:
        job = json.dumps(
            [str(self.store.folder), scope.project, scope.annotator, str(self.base), os.getpid()]
        )
        # -P keeps a model.py in the current folder from shadowing our package.
        command = [sys.executable, "-P", "-m", "recommender.learning.worker", job]
        self.current = scope
        # Its own group spares it Ctrl-C. In its own session, Linux would ignore its low priority.
        if sys.platform == "win32":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.IDLE_PRIORITY_CLASS
            worker = subprocess.Popen(command, stdin=subprocess.DEVNULL, creationflags=flags)
        else:
            worker = subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0)
        with worker:
            while worker.poll() is None:
                if self._stopping.wait(_POLL_SECONDS):
                    worker.kill()
                    worker.wait()
        self.current = None
        del self._waiting_since[scope]
        if worker.returncode:
            was_killed = worker.returncode < 0
            self._not_before[scope] = time.time() + (self.pause if was_killed else RETRY_SECONDS)
