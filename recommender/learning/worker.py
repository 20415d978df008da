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
from model.storage import weights_sha256
from recommender.learning.base_models import base_models
from recommender.learning.corrections import corrected_documents
from recommender.learning.rounds import Round
from recommender.learning.serving import latest_that, serving
from recommender.learning.training_set import current_training_set, recorded_training_set
from recommender.learning.versions import next_number, prune
from recommender.store.records import RoundResult, Scope, ServerSetup, Version
from recommender.store.store import Store

_SECONDS_BETWEEN_REPORTS = 2


def learn(attempt: Round, setup: ServerSetup) -> None:
    """On all that stands. A version that learned withdrawn work gives way, whatever comes of it."""
    store, scope = attempt.store, attempt.scope
    prune(store, scope)
    base, *other_starts = base_models(store.campaign(scope.project), setup, store.folder)
    until = store.last_changes(bool(scope.annotator)).get(scope, 0)
    training_set = current_training_set(store, scope, weights_sha256(base))
    remarks: list[str] = []
    documents = corrected_documents(store.documents(scope, remarks.append), remarks.append)
    standing = {document.id for document in documents if document.mentions}

    chosen = store.scope_record(scope).chosen
    in_use = serving(store, scope, setup).number
    sound = latest_that(store, scope, setup, lambda version: version.learned <= standing).number
    earlier = recorded_training_set(store, scope, sound)
    run = TuningRun(
        current=store.model_folder(scope, sound) if sound else None,
        may_continue=earlier is not None and training_set.builds_on(earlier),
        with_memory=True,
        cache=StateCache(store.states, setup.cache_megabytes),
        on_progress=_reporter(attempt),
        other_starts=tuple(other_starts),
        trunks=store.models,
    )
    result = retrain_model(documents, attempt.draft, base, run)

    number = next_number(store, scope)
    report = asdict(result)
    if result.continued:
        report["inherited"] = sorted(
            next(v for v in store.versions(scope) if v.number == sound).learned
        )
    version = Version(number, time.time(), result.improved, report) if result.after else None
    outcome = [f"made version {number}" if result.improved else f"no new version: {result.reason}"]
    if result.start and other_starts:
        outcome.append(f"started from {result.start}")
    outcome += (
        f"{name} is {score.accuracy:.0%} right, against {score.baseline:.0%} for always "
        f"{score.commonest}{'' if score.suggested else ', so it is not suggested'}"
        for name, score in result.features.items()
    )
    if sound != in_use:
        outcome.append(f"version {in_use} is set aside, as it learned work that was withdrawn")
    if remarks:
        outcome.append(f"{len(remarks)} left out, such as: {remarks[0]}")
    serves = number if result.improved else sound if sound != in_use else chosen
    attempt.finish(
        RoundResult("; ".join(outcome), until, training_set.packed(), version, chosen, serves)
    )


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
    with attempt.store.learning_lock():
        try:
            learn(attempt, ServerSetup(**setup))
        except (MaillonError, OSError, MemoryError) as error:
            attempt.fail(str(error) or "there is not enough memory")


if __name__ == "__main__":
    main()
