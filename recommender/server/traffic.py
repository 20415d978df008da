"""What each project has asked since the server started, for the status page."""

from __future__ import annotations

import threading
import time
from collections import deque
from copy import deepcopy
from dataclasses import dataclass, field

from cachetools import LRUCache

_PROJECTS, _REFUSALS, _LONGEST_TEXT = 200, 5, 600


@dataclass
class Requests:
    """One project's."""

    latest: float = 0.0
    title: str = ""
    """Its name in INCEpTION."""
    opened: tuple[str, str] | None = None
    """The annotator and the document that last asked for suggestions."""
    untouched: int | None = None
    """The documents of the last /train that held only pre-annotation. None if it has not come."""


@dataclass(frozen=True)
class Refusal:
    """A request that got an error."""

    time: float
    project: str
    route: str
    message: str


@dataclass
class Traffic:
    """Any thread may use it."""

    started: float = field(default_factory=time.time)
    _requests: LRUCache[str, Requests] = field(default_factory=lambda: LRUCache(_PROJECTS))
    _refusals: deque[Refusal] = field(default_factory=lambda: deque(maxlen=_REFUSALS))
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def note_prediction(self, project: str, user: str, title: str, document: str) -> None:
        with self._lock:
            requests = self._touch(project)
            requests.title = title[:_LONGEST_TEXT]
            requests.opened = user[:_LONGEST_TEXT], document[:_LONGEST_TEXT]

    def note_training(self, project: str, untouched: int) -> None:
        with self._lock:
            self._touch(project).untouched = untouched

    def note_refusal(self, project: str, route: str, message: str) -> None:
        """INCEpTION sends the same request after each edit, so one that comes again counts once."""
        new = Refusal(time.time(), project[:_LONGEST_TEXT], route, message[:_LONGEST_TEXT])
        with self._lock:
            for old in list(self._refusals):
                if (old.project, old.route, old.message) == (new.project, new.route, new.message):
                    self._refusals.remove(old)
            self._refusals.appendleft(new)

    def requests(self, project: str) -> Requests | None:
        with self._lock:
            return deepcopy(self._requests.get(project))

    def refusals(self) -> list[Refusal]:
        """From the latest."""
        with self._lock:
            return list(self._refusals)

    def _touch(self, project: str) -> Requests:
        requests = self._requests.setdefault(project, Requests())
        requests.latest = time.time()
        return requests
