"""One attempt to improve one project's model, in a process of its own at low priority."""

from __future__ import annotations

import contextlib
import json
import os
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import psutil

from glozz_io import MaillonError
from model.engines.state_cache import StateCache
from model.retraining.from_corrections import retrain_model
from model.retraining.tuning_run import TuningRun
from recommender.learning.answering import ServerSetup, answering
from recommender.learning.corrections import corrected_documents
from recommender.learning.data_folder import Scope
from recommender.learning.lessons import current_syllabus, recorded_syllabus
from recommender.learning.rounds import Round, learning_lock
from recommender.learning.store import Store
from recommender.learning.versions import Version, next_number, prune, scope_record

_SECONDS_BETWEEN_REPORTS = 2


def learn(attempt: Round, setup: ServerSetup) -> None:
    """On all that stands. A version that learned what no longer does is neither start nor rival."""
    store, scope = attempt.store, attempt.scope
    prune(store, scope)
    until = store.last_changes(bool(scope.annotator)).get(scope, 0)
    syllabus = current_syllabus(store, scope, setup.base_sha256)
    remarks: list[str] = []
    documents = corrected_documents(store.documents(scope, remarks.append), remarks.append)
    chosen, serving = scope_record(store, scope).chosen, answering(store, scope, setup).number
    learned = recorded_syllabus(store, scope, serving) if serving else None
    is_outdated = learned is not None and syllabus.lacks_texts_of(learned)
    run = TuningRun(
        rival=store.model_folder(scope, serving) if serving and not is_outdated else None,
        may_continue=learned is not None and syllabus.builds_on(learned),
        cache=StateCache(store.states, setup.cache_megabytes),
        on_progress=_reporter(attempt),
        other_starts=tuple(map(Path, setup.other_starts)),
    )
    result = retrain_model(documents, attempt.draft, Path(setup.base), run)
    number = next_number(store, scope)
    outcome = f"made version {number}" if result.improved else f"no new version: {result.reason}"
    if result.start and run.other_starts:
        outcome += f"; started from {result.start}"
    if is_outdated and not result.improved:
        outcome += f"; version {serving} has learned from work that has since been withdrawn"
    if remarks:
        outcome += f"; {len(remarks)} left out, such as: {remarks[0]}"
    version = (
        Version(number, time.time(), result.improved, asdict(result)) if result.after else None
    )
    attempt.finish(syllabus, until, outcome, version, replaces=chosen)


def _reporter(attempt: Round) -> Callable[[float], None]:
    reported = 0.0

    def report(share: float) -> None:
        nonlocal reported
        if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            reported = time.monotonic()
            attempt.advance(share)

    return report


def _step_aside() -> None:
    """Before torch and the engine start their threads, which inherit the priority."""
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # a thread that waits leaves its core free
    if sys.platform != "win32":  # there, the server starts the worker at the lowest priority
        os.nice(19)
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def _end_when_unwanted(attempt: Round, server_pid: int) -> None:
    """When the server has gone, or the round's data was erased.

    It asks now and then: on Windows, a thread that waits on a pipe can block imports.
    """
    with contextlib.suppress(psutil.NoSuchProcess):
        server = psutil.Process(server_pid)
        while server.is_running() and server.status() != psutil.STATUS_ZOMBIE:
            with contextlib.suppress(MaillonError):
                if not attempt.is_live:
                    break
            time.sleep(0.3)
    os._exit(0)


def main() -> None:
    _step_aside()
    folder, project, annotator, token, setup, server = json.loads(sys.argv[1])
    attempt = Round(Store(Path(folder), create=False), Scope(project, annotator), token)
    threading.Thread(target=_end_when_unwanted, args=(attempt, server), daemon=True).start()
    with learning_lock(attempt.store):
        try:
            learn(attempt, ServerSetup(**setup))
        except (MaillonError, OSError, MemoryError) as error:
            attempt.fail(str(error) or "there is not enough memory")


if __name__ == "__main__":
    main()
