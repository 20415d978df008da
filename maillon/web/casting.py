"""The corpus's cast as the pages and the model get it."""

from __future__ import annotations

import threading
from dataclasses import replace
from typing import Literal

from cachetools import LRUCache
from msgspec import Struct

from glozz_io.cast.rows import Cast, rows_for
from glozz_io.document import CastRow, Document
from glozz_io.editing.authorship import holds_work
from glozz_io.privacy.blind import is_blind
from maillon.corpus.corpus import Entry
from maillon.corpus.document_file import State
from maillon.corpus.folder_cast import FolderCast
from recommender.assistant.assistant import OPEN_IN_EDITORS

_FEWEST_TO_CHECK = 2
"""Of a story's characters. With fewer, nobody can be taken for another."""


class RowToCheck(Struct):
    """A row of the cast's screen."""

    wording: str
    character: str
    number: int
    count: int
    documents: int
    contexts: list[str]
    is_declared: bool
    is_here: bool


def cast_use(cast: FolderCast, entry: Entry, state: State) -> Literal["first", "open"] | None:
    """Whether a page opens on the cast's screen, only offers it, or has none."""
    if is_blind(state.document):
        return None
    if not (entry.is_story and cast.awaits_checking) or holds_work(state.document):
        return "open"
    characters = {row.character for row in cast.proposal() if entry.id in row.documents}
    return "first" if len(characters) >= _FEWEST_TO_CHECK else "open"


def rows_to_check(cast: FolderCast, entry: Entry) -> list[RowToCheck]:
    with cast.lock:
        numbers, proposal = Cast(cast.with_found()).numbers, cast.proposal()
    return [
        RowToCheck(
            row.wording,
            row.character,
            numbers.get(row.character, 0),
            row.count,
            len(row.documents),
            row.contexts,
            row.is_declared,
            entry.id in row.documents,
        )
        for row in proposal
    ]


class CastsInForce:
    """A story also gets what is only proposed, so that its chapters agree. No file holds that."""

    def __init__(self, cast: FolderCast) -> None:
        self._cast = cast
        self._parts: LRUCache[str, tuple[object, list[CastRow]]] = LRUCache(OPEN_IN_EDITORS)
        self._lock = threading.Lock()

    def last_applied_to(self, entry: Entry, document: Document) -> list[CastRow]:
        """At once, where a correction means that names have to be sought again."""
        with self._lock:
            return self._parts.get(entry.id, (None, document.cast))[1]

    def applied_to(self, entry: Entry, document: Document) -> Document:
        if not entry.is_story:
            return document
        rows = self._cast.with_found()
        grounds = rows, document.cast, document.text
        with self._lock:
            known, part = self._parts.get(entry.id, (None, []))
            if known != grounds:
                part = rows_for(document, rows)
                self._parts[entry.id] = grounds, part
        return replace(document, cast=part)
