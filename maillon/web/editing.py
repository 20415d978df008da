"""The documents that pages have open: their tables, and the steps that they have taken."""

from __future__ import annotations

import threading
from collections.abc import Sequence

from cachetools import LRUCache
from msgspec import Struct

from glozz_io import Document
from maillon.corpus.corpus import Entry
from maillon.corpus.document_file import State
from maillon.web.steps import Step, Steps
from maillon.web.tables import Tables

_MOST_OPEN = 8


class Saved(Struct):
    """The revisions before and after some steps, and which of them were refused."""

    before: str
    revision: str
    refused: int
    refused_ranks: list[int]
    cause: str
    """Empty where another tab's change is the cause."""


class Editing:
    """Any thread may use it."""

    def __init__(self) -> None:
        self._open: LRUCache[str, tuple[Steps, Tables]] = LRUCache(_MOST_OPEN)
        self._lock = threading.Lock()

    def tables(self, entry: Entry, state: State) -> Tables:
        return self._opened(entry, state)[1]

    def take(self, entry: Entry, sent: list[Step], needed: Sequence[list[str]] = ()) -> Saved:
        refusals: dict[int, str] = {}

        def edited(state: State) -> Document:
            steps, tables = self._opened(entry, state)
            outcome = steps.take(tables, sent, needed)
            refusals.update(outcome.refusals)
            with self._lock:
                self._open[entry.id] = steps, outcome.tables
            return outcome.tables.document

        before, after = entry.change(edited)
        cause = max(refusals.values(), default="")
        return Saved(before.revision, after.revision, len(refusals), list(refusals), cause)

    def _opened(self, entry: Entry, state: State) -> tuple[Steps, Tables]:
        with self._lock:
            steps, tables = self._open.get(entry.id, (None, None))
            if steps is None or tables is None or tables.passages is not state.passages:
                tables = Tables(state.document, state.passages)
                steps = Steps(tables)
            elif tables.document is not state.document:
                tables = Tables(state.document, state.passages)
            self._open[entry.id] = steps, tables
            return steps, tables
