"""What the stored documents would teach, in brief, to tell whether a round is worth its time.

A lesson has a number for each annotated mention, made from its span, its antecedent and its
labels. Renaming a chain, or anything else that learning cannot see, changes no number.
"""

from __future__ import annotations

import sqlite3
import zlib
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeVar

import msgspec

from glozz_io import Document
from glozz_io.document import is_within
from glozz_io.text.coverage import worked_words
from recommender.errors import StoreError
from recommender.learning.corrections import corrected_documents
from recommender.learning.data_folder import Scope, digest
from recommender.learning.store import IN_SCOPE, Store

FEWEST_CHANGES = 20
SMALLEST_SHARE = 0.02
LAST_ROUND = -1
"""In place of a version's number: the latest round, whatever came of it."""
_TASK = "form || ' ' || layer || ' ' || feature"
_Record = TypeVar("_Record")


@dataclass
class Lesson:
    """What one stored document teaches."""

    text: str
    """The hash of its text."""
    words: int
    mentions: set[int]

    @classmethod
    def of(cls, document: Document) -> Lesson:
        spans = {mention.id: mention.spans for mention in document.mentions}
        before = {b: spans[a] for chain in document.chains for a, b in pairwise(chain)}
        taught = (
            (
                m.spans,
                before.get(m.id),
                m.chain_unknown,
                m.referring,
                m.type,
                sorted(m.features.items()),
            )
            for m in document.mentions
            if is_within(m.spans[0], document.annotated.ranges)
        )
        numbers = {zlib.crc32(repr(mention).encode()) for mention in taught}
        return cls(digest(document.text), worked_words(document), numbers)


@dataclass
class Syllabus:
    """All that a scope teaches at one moment, and the base model that is to learn it."""

    base: str = ""
    mentions: dict[str, set[int]] = field(default_factory=dict)
    """By text."""
    words: int = 0

    def lacks_texts_of(self, earlier: Syllabus) -> bool:
        return not earlier.mentions.keys() <= self.mentions.keys()

    def builds_on(self, earlier: Syllabus) -> bool:
        """Whether all but a trifle of the earlier one still stands."""
        gone = sum(
            len(old - self.mentions.get(text, set())) for text, old in earlier.mentions.items()
        )
        return (
            self.base == earlier.base and not self.lacks_texts_of(earlier) and gone < self._enough
        )

    def differs_enough(self, earlier: Syllabus) -> bool:
        if not self.mentions or not earlier.mentions or self.base != earlier.base:
            return bool(self.mentions or earlier.mentions)
        changes = {
            text: len(new ^ earlier.mentions.get(text, set()))
            for text, new in self.mentions.items()
        }
        has_new_text = any(
            changes[text] >= FEWEST_CHANGES for text in changes.keys() - earlier.mentions
        )
        return has_new_text or self.lacks_texts_of(earlier) or sum(changes.values()) >= self._enough

    @property
    def _enough(self) -> float:
        return max(FEWEST_CHANGES, SMALLEST_SHARE * sum(map(len, self.mentions.values())))


def current_syllabus(store: Store, scope: Scope, base: str = "") -> Syllabus:
    mentions: defaultdict[str, set[int]] = defaultdict(set)
    words: dict[str, int] = {}
    for lesson in _lessons(store, scope):
        if lesson.mentions:
            mentions[lesson.text] |= lesson.mentions
            words[lesson.text] = max(lesson.words, words.get(lesson.text, 0))
    return Syllabus(base, dict(mentions), sum(words.values()))


def recorded_syllabus(store: Store, scope: Scope, number: int) -> Syllabus | None:
    """What a version learned from. Release 0.1.0 kept no such record."""
    with store.connect() as database:
        query = "SELECT syllabus FROM syllabi WHERE project = ? AND annotator = ? AND number = ?"
        row = database.execute(query, (*scope.key, number)).fetchone()
    return _decoded(row and row[0], Syllabus)


def record_syllabus(
    database: sqlite3.Connection, scope: Scope, number: int, syllabus: Syllabus
) -> None:
    row = *scope.key, number, msgspec.msgpack.encode(syllabus)
    database.execute("INSERT OR REPLACE INTO syllabi VALUES (?, ?, ?, ?)", row)


def _lessons(store: Store, scope: Scope) -> list[Lesson]:
    """Each is worked out once, when it is first asked for."""
    with store.connect() as database:
        rows = database.execute(
            "SELECT documents.sha256, lesson FROM documents LEFT JOIN lessons "
            f"ON lessons.sha256 = documents.sha256 AND task = {_TASK} WHERE {IN_SCOPE}",
            scope.key,
        ).fetchall()
    known = [(sha256, _decoded(blob, Lesson)) for sha256, blob in rows]
    lessons = [lesson for _, lesson in known if lesson]
    new = []
    if missing := {sha256 for sha256, lesson in known if not lesson}:
        for item in store.documents(scope, hashes=missing):
            for document in corrected_documents([item], lambda remark: None):
                lessons.append(lesson := Lesson.of(document))
                task = f"{item.task.form} {item.task.layer} {item.task.feature}"
                new.append((digest(item.sent.xmi), task, msgspec.msgpack.encode(lesson)))
    if new:
        with suppress(StoreError), store.connect() as database:  # on a full disk, next time
            database.execute(
                "DELETE FROM lessons WHERE sha256 NOT IN (SELECT sha256 FROM documents)"
            )
            database.executemany("INSERT OR REPLACE INTO lessons VALUES (?, ?, ?)", new)
    return lessons


def _decoded(blob: object, kind: type[_Record]) -> _Record | None:
    try:
        return msgspec.msgpack.decode(blob, type=kind) if isinstance(blob, bytes) else None
    except msgspec.DecodeError:
        return None
