"""How fast a person works in the editor, and so how long the rest will take her."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress

from glozz_io import MaillonError
from maillon.corpus.corpus import Entry
from maillon.corpus.record import Effort, Record, RecordFile

_LONGEST_PAUSE = 180.0
"""In seconds. After a longer one, she is taken to have been away."""
_SECONDS_BETWEEN_WRITINGS = 20.0
_MEMORY = 2 * 3600.0
"""Older work counts for less and less, since she and the model both get quicker."""
_ENOUGH = Effort(seconds=60, letters=300)


class Pace:
    """The clock runs from one gesture to the next."""

    def __init__(self, record: RecordFile, clock: Callable[[], float] = time.monotonic) -> None:
        self._record = record
        self._clock = clock
        self._last = self._written = clock()
        self._unwritten = {False: Effort(), True: Effort()}
        """By whether the documents were blind."""

    def note_opened(self, entry: Entry) -> None:
        self._last = self._clock()
        with suppress(MaillonError), self._record.changing() as record:
            record.seen += [entry.id] * (entry.id not in record.seen)

    def note_gesture(self, entry: Entry, letters_left_before: int) -> None:
        now, effort = self._clock(), self._unwritten[entry.is_blind]
        if now - self._last <= _LONGEST_PAUSE:
            effort.seconds += now - self._last
            effort.letters += letters_left_before - entry.standing.letters_left
        self._last = now
        if now - self._written > _SECONDS_BETWEEN_WRITINGS:
            self.write()

    def write(self) -> None:
        unwritten, self._unwritten = self._unwritten, {False: Effort(), True: Effort()}
        self._written = self._clock()
        with suppress(MaillonError), self._record.changing() as record:  # no reason to stop her
            record.assisted = _with(record.assisted, unwritten[False])
            record.blind = _with(record.blind, unwritten[True])


def seconds_left(entry: Entry, record: Record) -> float | None:
    """None until she has worked for long enough to tell."""
    efforts = [record.blind, record.assisted] if entry.is_blind else [record.assisted, record.blind]
    for effort in efforts:
        if effort.seconds >= _ENOUGH.seconds and effort.letters >= _ENOUGH.letters:
            return entry.standing.letters_left * effort.seconds / effort.letters
    return None


def _with(earlier: Effort, later: Effort) -> Effort:
    weight = _MEMORY / (_MEMORY + later.seconds)
    return Effort(
        weight * earlier.seconds + later.seconds, weight * earlier.letters + later.letters
    )
