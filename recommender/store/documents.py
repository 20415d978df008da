"""The latest state of each document, by project, layer and annotator.

One that its annotator no longer has is withdrawn: it stays on disk, and teaches nothing until it is
stored again.
"""

from __future__ import annotations

import time
import zlib
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from sqlite3 import Connection

from recommender.inception.protocol import Task
from recommender.store.blobs import pack, unpack
from recommender.store.campaigns import OF_COPY, add_sketch
from recommender.store.data_folder import DataFolder
from recommender.store.records import Scope, StoredDocument, digest, document_name

_OF_ANNOTATOR = "project = ? AND layer = ? AND feature = ? AND user = ?"
_IN_SCOPE = "project = ? AND ? IN ('', user)"
DOCUMENT_TABLES = ("documents", "withdrawn")
_SWEEP = (
    "DELETE FROM summaries WHERE sha256 NOT IN (SELECT sha256 FROM documents)",
    "DELETE FROM sketches WHERE sha256 NOT IN (SELECT sha256 FROM copies)",
    "DELETE FROM type_systems WHERE sha256 NOT IN "
    "(SELECT type_system FROM documents UNION SELECT type_system FROM withdrawn)",
)


class DocumentTables(DataFolder):
    """The documents that teach, the withdrawn ones, and their summaries."""

    def __init__(self, folder: Path, create: bool = True) -> None:
        super().__init__(folder, create)
        self._sound: set[int] = set()
        """The checksums of the blobs that have unpacked well, which is slower to find out."""

    def hashes(self, project: str, task: Task | None, user: str) -> dict[str, str | None]:
        """By document. A damaged row has None, so that sending it again mends it."""
        query = (
            "SELECT document, form, d.sha256, content, xml FROM documents d "
            f"LEFT JOIN type_systems ON type_systems.sha256 = type_system WHERE {_OF_ANNOTATOR}"
        )
        form, layer, feature, _ = _columns_of(task)
        rows = self._run(query, project, layer, feature, user)
        hashes = {}
        for document, stored_form, sha256, content, types in rows:
            is_sound = self._is_sound(content) and (not task or self._is_sound(types))
            hashes[document] = sha256 if stored_form == form and is_sound else None
        return hashes

    def update(
        self,
        project: str,
        task: Task | None,
        changed: Collection[tuple[StoredDocument, str]],
        withdrawn: Collection[tuple[str, str]] = (),
    ) -> None:
        """`changed` has each document with its text. `withdrawn` names users and documents."""
        form, layer, feature, anchoring = _columns_of(task)
        packed = [(item, text, item.sha256, pack(item.content)) for item, text in changed]
        types = {xml: digest(xml) for xml in {item.type_system for item, _ in changed} if xml}
        one = f"{_OF_ANNOTATOR} AND document = ?"
        with self._transaction() as database:
            database.execute("BEGIN IMMEDIATE")
            now = _next_arrival(database)
            rows = [(sha256, pack(xml)) for xml, sha256 in types.items()]
            database.executemany("INSERT OR REPLACE INTO type_systems VALUES (?, ?)", rows)
            for item, text, sha256, content in packed:
                key = project, layer, feature, item.user, item.document
                database.execute(f"DELETE FROM withdrawn WHERE {one}", key)
                database.execute(
                    "INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (*key, form, anchoring, types.get(item.type_system, ""), sha256, now, content),
                )
                copy = project, item.user, item.document, digest(text)
                database.execute("INSERT OR REPLACE INTO copies VALUES (?, ?, ?, ?, 1)", copy)
                add_sketch(database, text)
            for key in ((project, layer, feature, *names) for names in withdrawn):
                database.execute(f"UPDATE documents SET received = ? WHERE {one}", (now, *key))
                database.execute(
                    f"INSERT OR REPLACE INTO withdrawn SELECT * FROM documents WHERE {one}", key
                )
                database.execute(f"DELETE FROM documents WHERE {one}", key)
            for names in [*withdrawn, *((item.user, item.document) for item, _ in changed)]:
                database.execute(f"DELETE FROM lessons WHERE {OF_COPY}", (project, *names))

    def documents(
        self,
        scope: Scope,
        on_damage: Callable[[str], None] = lambda message: None,
        withdrawn: bool = False,
        hashes: Collection[str] | None = None,
        name: str | None = None,
    ) -> Iterator[StoredDocument]:
        """Those that teach, or else the withdrawn ones. `hashes` and `name` choose among them."""
        query = (
            "SELECT form, layer, feature, anchoring, document, user, d.sha256, content, xml, "
            f"received FROM {DOCUMENT_TABLES[withdrawn]} d "
            "LEFT JOIN type_systems ON type_systems.sha256 = type_system "
            f"WHERE {_IN_SCOPE} AND document = coalesce(?, document) "
            "ORDER BY document, user, layer, feature"
        )
        for row in self._run(query, *scope.key, name):
            form, layer, feature, anchoring, document, user, sha256, *blobs, received = row
            if hashes is not None and sha256 not in hashes:
                continue
            task = Task(form, scope.project, layer, feature, anchoring) if form else None
            content = unpack(blobs[0])
            type_system = unpack(blobs[1]) if task else ""
            if content is None or type_system is None:
                on_damage(
                    f"document {document_name(document, user)} is left out: its stored copy is "
                    "damaged. That annotator's next edit stores it again"
                )
            else:
                yield StoredDocument(user, document, content, task, type_system, received)

    def document_count(self, scope: Scope, withdrawn: bool = False) -> int:
        table = DOCUMENT_TABLES[withdrawn]
        query = f"SELECT count(DISTINCT document) FROM {table} WHERE {_IN_SCOPE}"
        return int(self._run(query, *scope.key)[0][0])

    def last_changes(self, per_annotator: bool) -> dict[Scope, float]:
        """When each scope's documents last changed, from the one that has been quiet longest."""
        with self._transaction() as database:
            changes = sorted(_changes(database), key=lambda change: change[1])
        latest = {s if per_annotator else Scope(s.project): when for s, when in changes}
        return dict(sorted(latest.items(), key=lambda item: item[1]))

    def summaries(self, scope: Scope) -> list[tuple[str, bytes | None]]:
        """The hash of each document that teaches, with its summary if one has been made."""
        query = (
            "SELECT documents.sha256, summary FROM documents LEFT JOIN summaries "
            "ON summaries.sha256 = documents.sha256 "
            f"AND task = form || ' ' || layer || ' ' || feature WHERE {_IN_SCOPE}"
        )
        return self._run(query, *scope.key)

    def add_summaries(self, summaries: list[tuple[StoredDocument, bytes]]) -> None:
        with self._transaction() as database:
            sweep(database)
            for item, summary in summaries:
                task = " ".join(_columns_of(item.task)[:3])
                row = item.sha256, task, summary
                database.execute("INSERT OR REPLACE INTO summaries VALUES (?, ?, ?)", row)

    def _is_sound(self, blob: object) -> bool:
        if not isinstance(blob, bytes):
            return False
        if (checksum := zlib.crc32(blob)) not in self._sound and unpack(blob) is not None:
            self._sound.add(checksum)
        return checksum in self._sound


def _columns_of(task: Task | None) -> tuple[str, str, str, str]:
    return (task.form, task.layer, task.feature, task.anchoring) if task else ("", "", "", "")


def _changes(database: Connection) -> list[tuple[Scope, float]]:
    query = "SELECT project, user, max(received) FROM {} GROUP BY project, user"
    rows = (row for table in DOCUMENT_TABLES for row in database.execute(query.format(table)))
    return [(Scope(project, user), when) for project, user, when in rows]


def _next_arrival(database: Connection) -> float:
    """Arrivals only go forward, even if the clock does not."""
    learned = database.execute("SELECT max(learned_until) FROM scopes").fetchone()[0] or 0
    latest: float = max([learned, *(when for _, when in _changes(database))])
    return max(time.time(), latest + 1e-3)


def sweep(database: Connection) -> None:
    for statement in _SWEEP:
        database.execute(statement)
