"""One attempt to improve one project's model, in a process of its own at low priority."""

from __future__ import annotations

import contextlib
import json
import os
import sys
import threading
import time
from dataclasses import asdict
from pathlib import Path

import psutil
from filelock import FileLock

from glozz_io import MaillonError
from model.toolkit import retrain_model, usable_cores
from recommender.learning.corrections import corrected_documents
from recommender.learning.store import BASE, Scope, Store, Version
from recommender.learning.versions import is_whole, prune


def learn(store: Store, scope: Scope, base: Path) -> None:
    """Always from the base model, on all corrections, so that errors do not pile up."""
    from rich.console import Console

    prune(store, scope)
    stored = list(store.documents(scope))
    remarks: list[str] = []
    documents = corrected_documents(stored, remarks.append)
    number = 1 + max((version.number for version in store.versions(scope)), default=BASE)
    serving = store.model_folder(scope, store.state(scope)[0])
    result = retrain_model(
        documents,
        store.model_folder(scope, number),
        base,
        Console(quiet=True),
        rival=serving if is_whole(serving) else None,
    )
    status = f"version {number} serves" if result.improved else f"no new version: {result.reason}"
    if remarks:
        status += f"; {len(remarks)} left out, such as: {remarks[0]}"
    version = (
        Version(number, time.time(), result.improved, asdict(result)) if result.after else None
    )
    store.record(scope, max((item.received for item in stored), default=0), status, version)
    prune(store, scope)
    print(f"Learning, {scope}: {status}", file=sys.stderr)


def _step_aside() -> None:
    """Before torch and the engine start their threads, which inherit the priority."""
    os.environ["OMP_NUM_THREADS"] = str(max(1, usable_cores() // 2))
    if sys.platform != "win32":  # there, the server starts the worker at the lowest priority
        os.nice(19)
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def _end_with_the_server(pid: int) -> None:
    """By asking now and then. On Windows, a thread that waits on a pipe can block imports."""
    with contextlib.suppress(psutil.NoSuchProcess):
        server = psutil.Process(pid)
        while server.is_running() and server.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(1)


def main() -> None:
    _step_aside()
    folder, project, annotator, base, server = json.loads(sys.argv[1])
    threading.Thread(target=_end_with_the_server, args=(server,), daemon=True).start()
    try:
        store = Store(Path(folder), create=False)
        with FileLock(store.folder / "learning.lock"):  # the system frees it if we die
            learn(store, Scope(project, annotator), Path(base))
    except (MaillonError, OSError) as error:
        sys.exit(f"Learning failed, and will be tried again later: {error}")


if __name__ == "__main__":
    main()
