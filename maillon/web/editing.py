"""The documents that pages have open: their tables, and the steps that they have taken."""

from __future__ import annotations

import threading
from collections.abc import Sequence

from cachetools import LRUCache
from msgspec import Struct

from glozz_io import Document
from maillon.corpus.cast_names import with_cast
from maillon.corpus.corpus import Corpus, Entry
from maillon.corpus.document_file import State
from maillon.web.steps import Step, Steps
from maillon.web.tables import Casting, Tables

_MOST_OPEN = 8


class Saved(Struct):
    """The revisions before and after some steps, and which of them were refused."""

    before: str
    revision: str
    refused: int
    refused_ranks: list[int]
    cause: str
    """Empty where another tab's change is the cause."""
    has_renamed: bool
    """Whether a change of the cast has named entities that the steps did not."""


class Editing:
    """Any thread may use it."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._open: LRUCache[tuple[str, str], tuple[Steps, Tables]] = LRUCache(_MOST_OPEN)
        """By document and text, since undoing a correction brings back the steps before it."""
        self._lock = threading.Lock()

    def revision(self, state: State) -> str:
        """Of all that a page's tables hold."""
        return state.revision + self._corpus.cast.revision

    def tables(self, entry: Entry, state: State) -> Tables:
        return self._opened(entry, state)[1]

    def take(self, entry: Entry, sent: list[Step], needed: Sequence[list[str]] = ()) -> Saved:
        with self._corpus.cast.lock:
            return self._take(entry, sent, needed)

    def _take(self, entry: Entry, sent: list[Step], needed: Sequence[list[str]]) -> Saved:
        cast, refusals = self._corpus.cast, dict[int, str]()
        rows = cast.rows

        def edited(state: State) -> Document:
            nonlocal rows
            steps, tables = self._opened(entry, state)
            outcome = steps.take(tables, sent, needed)
            refusals.update(outcome.refusals)
            with self._lock:
                self._open[entry.id, state.passages.key] = steps, outcome.tables
            after = outcome.tables
            if after.cast != tables.cast:
                rows = cast.numbered([(words, row.character) for words, row in after.cast.items()])
            has_names = any(change[0] == "names" for step in sent for change in step)
            return with_cast(after.document, rows, {}) if has_names else after.document

        before, after = entry.change(edited)
        first_revision, has_renamed = self.revision(before), False
        if rows is not cast.rows:
            self._corpus.change_cast(rows)
            names, after = self.tables(entry, after).names, entry.file.state()
            has_renamed = self.tables(entry, after).names != names
        cause = max(refusals.values(), default="")
        return Saved(
            first_revision, self.revision(after), len(refusals), list(refusals), cause, has_renamed
        )

    def _opened(self, entry: Entry, state: State) -> tuple[Steps, Tables]:
        cast = {row.wording: Casting(row.character) for row in self._corpus.cast.rows}
        with self._lock:
            steps, tables = self._open.get((entry.id, state.passages.key), (None, None))
            if steps is None or tables is None or tables.passages is not state.passages:
                tables = Tables(state.document, state.passages, cast)
                steps = Steps(tables)
            elif tables.document is not state.document or tables.cast != cast:
                tables = Tables(state.document, state.passages, cast)
            self._open[entry.id, state.passages.key] = steps, tables
            return steps, tables
