"""Predictions one at a time, from a bounded queue in which newer work replaces stale work."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from glozz_io.messages import N_
from recommender.errors import BusyError

Result = TypeVar("Result")
LONGEST_QUEUE = 24
WORDS_AT_A_TIME = 256
"""How much background work reads before it gives way again."""


class WorkQueue:
    """Runs jobs in turn on one thread, since the engine already spreads each job over the cores."""

    def __init__(self, length: int = LONGEST_QUEUE) -> None:
        self.length = length
        self._executor = ThreadPoolExecutor(1, "predict")
        self._lock = threading.Lock()
        self._waiting: dict[Hashable, tuple[Callable[[], Any], Future[Any]]] = {}
        self._idle = threading.Event()
        self._idle.set()

    def __len__(self) -> int:
        return len(self._waiting)

    def submit(self, key: Hashable, job: Callable[[], Result]) -> Future[Result]:
        """A waiting job with the same key is dropped, and its caller gets this one's result."""
        with self._lock:
            if key in self._waiting:
                future = self._waiting[key][1]
            elif len(self._waiting) >= self.length:
                raise BusyError(
                    N_("Maillon has too many requests waiting. Your next edit asks again.")
                )
            else:
                future = self._executor.submit(self._start, key)
            self._waiting[key] = job, future
            self._idle.clear()
        return future

    def fair_share(self, deadline: float) -> Callable[[], bool]:
        """For a job that starts now: whether it may go on, and leave as long to each that waits."""
        began = time.monotonic()
        return lambda: (time.monotonic() - began) * (1 + len(self)) < deadline - began

    def give_way(self, seconds: float | None = None) -> None:
        """For work on another thread: wait until no job runs or waits, or for that long."""
        self._idle.wait(seconds)

    def close(self) -> None:
        self._idle.set()
        self._executor.shutdown(wait=False, cancel_futures=True)

    def _start(self, key: Hashable) -> Any:
        with self._lock:
            job, _ = self._waiting.pop(key)
        try:
            return job()
        finally:
            with self._lock:
                if not self._waiting:
                    self._idle.set()
