"""What each document's work teaches the same person's other documents. A lesson quotes its text."""

from __future__ import annotations

import shutil
from collections import defaultdict
from collections.abc import Collection
from sqlite3 import Connection

from model.engines.state_cache import SPARE_BYTES
from recommender.store.campaigns import OF_COPY
from recommender.store.data_folder import DataFolder
from recommender.store.records import LessonKey, Person, digest

_MODELS_FOR_A_DOCUMENT = 2
"""An older version answers on a text whose colleague's copy the newest has learned."""


class LessonTables(DataFolder):
    """A lesson goes when its document changes, is withdrawn or is erased."""

    def works(self, person: Person) -> dict[str, str]:
        """For each of her documents that teaches, one hash for the work on all of its layers."""
        with self._transaction() as database:
            return _works(database, person)

    def lesson(self, key: LessonKey) -> bytes | None:
        query = f"SELECT lesson FROM lessons WHERE {OF_COPY} AND work = ? AND model = ?"
        rows = self._run(query, *key.person, key.document, key.work, key.model)
        return rows[0][0] if rows and isinstance(rows[0][0], bytes) else None

    def add_lessons(self, lessons: Collection[tuple[LessonKey, bytes]]) -> None:
        """None whose work has changed or been erased meanwhile, and none on a disk that is full."""
        with self._transaction() as database:
            if shutil.disk_usage(self.folder).free < SPARE_BYTES:
                return
            database.execute("BEGIN IMMEDIATE")
            for key, lesson in lessons:
                if _works(database, key.person).get(key.document) != key.work:
                    continue
                copy = *key.person, key.document
                database.execute(
                    "INSERT OR REPLACE INTO lessons VALUES (?, ?, ?, ?, ?, ?)",
                    (*copy, key.work, key.model, lesson),
                )
                database.execute(
                    f"DELETE FROM lessons WHERE rowid IN (SELECT rowid FROM lessons WHERE {OF_COPY}"
                    " ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                    (*copy, _MODELS_FOR_A_DOCUMENT),
                )


def _works(database: Connection, person: Person) -> dict[str, str]:
    query = "SELECT document, sha256 FROM documents WHERE project = ? AND user = ? ORDER BY sha256"
    hashes: defaultdict[str, str] = defaultdict(str)
    for document, sha256 in database.execute(query, person):
        hashes[document] += sha256
    return {document: digest(joined) for document, joined in hashes.items()}
