"""The documents that /train was sent: the latest of each, by project, layer and annotator.

One that its annotator's latest /train lacks is withdrawn. It stays on disk and teaches nothing,
until it is sent again.
"""

from __future__ import annotations

import sqlite3
import time
import zlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from recommender.inception.protocol import SentDocument, Task
from recommender.learning.data_folder import DataFolder, Scope, digest

_OF_ANNOTATOR = "project = ? AND layer = ? AND feature = ? AND user = ?"
IN_SCOPE = "project = ? AND ? IN ('', user)"


@dataclass(frozen=True)
class StoredDocument:
    """A document that /train was sent, with the layer that it was sent for."""

    task: Task
    type_system: str
    sent: SentDocument
    received: float

    @property
    def name(self) -> str:
        return document_name(self.sent.document, self.sent.user)


def document_name(document: str, user: str) -> str:
    return "-".join(filter(None, (document, user))) or "document"


class Store(DataFolder):
    """A data folder's documents."""

    def __init__(self, folder: Path, create: bool = True) -> None:
        super().__init__(folder, create)
        self._sound: set[int] = set()
        """The checksums of the blobs that have unpacked well, which is slower to find out."""

    def hashes(self, task: Task, user: str) -> dict[str, str | None]:
        """By document. A damaged row has None, so that sending it again mends it."""
        with self.connect() as database:
            rows = database.execute(
                "SELECT document, form, sha256, xmi, type_system FROM documents "
                f"WHERE {_OF_ANNOTATOR}",
                (task.project, task.layer, task.feature, user),
            ).fetchall()
            types = {
                name: self._is_sound(_type_system(database, name)) for name in {r[4] for r in rows}
            }
        return {
            document: sha256 if form == task.form and types[name] and self._is_sound(xmi) else None
            for document, form, sha256, xmi, name in rows
        }

    def update(
        self,
        task: Task,
        type_system: str,
        changed: list[SentDocument],
        withdrawn: Collection[tuple[str, str]] = (),
    ) -> None:
        """`withdrawn` names users and documents. All of it happens, or none."""
        types, layer = digest(type_system), (task.project, task.layer, task.feature)
        packed = [(sent, digest(sent.xmi), _pack(sent.xmi)) for sent in changed]
        one = f"{_OF_ANNOTATOR} AND document = ?"
        with self.connect() as database:
            database.execute("BEGIN IMMEDIATE")
            # Arrivals only go forward, even if the clock does not.
            latest = database.execute("SELECT max(learned_until) FROM scopes").fetchone()[0]
            now = max(time.time(), (latest or 0) + 1e-3, *(t + 1e-3 for _, t in _changes(database)))
            if changed and not self._is_sound(_type_system(database, types)):
                row = types, _pack(type_system)
                database.execute("INSERT OR REPLACE INTO type_systems VALUES (?, ?)", row)
            for sent, sha256, xmi in packed:
                key = *layer, sent.user, sent.document
                database.execute(f"DELETE FROM withdrawn WHERE {one}", key)
                database.execute(
                    "INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (*key, task.form, task.anchoring, types, sha256, now, xmi),
                )
            for key in ((*layer, *names) for names in withdrawn):
                database.execute(f"UPDATE documents SET received = ? WHERE {one}", (now, *key))
                database.execute(
                    f"INSERT OR REPLACE INTO withdrawn SELECT * FROM documents WHERE {one}", key
                )
                database.execute(f"DELETE FROM documents WHERE {one}", key)

    def documents(
        self,
        scope: Scope,
        on_damage: Callable[[str], None] = lambda message: None,
        table: str = "documents",
        hashes: Collection[str] | None = None,
    ) -> Iterator[StoredDocument]:
        """Those that teach, or else those of the table `withdrawn`. `hashes` chooses among them."""
        with self.connect() as database:
            rows = database.execute(
                "SELECT form, layer, feature, anchoring, type_system, document, user, sha256, xmi, "
                f"received FROM {table} WHERE {IN_SCOPE} ORDER BY document, user, layer, feature",
                scope.key,
            )
            chosen = [row for row in rows if hashes is None or row[7] in hashes]
            types = {name: _unpack(_type_system(database, name)) for name in {r[4] for r in chosen}}
        for form, layer, feature, anchoring, name, document, user, _, packed, received in chosen:
            xml, xmi = types[name], _unpack(packed)
            if xml is None or xmi is None:
                on_damage(
                    f"document {document_name(document, user)} is left out: its stored copy is "
                    "damaged. That annotator's next edit in INCEpTION sends it again"
                )
            else:
                task = Task(form, scope.project, layer, feature, anchoring)
                yield StoredDocument(task, xml, SentDocument(document, user, xmi), received)

    def document_count(self, scope: Scope, table: str = "documents") -> int:
        with self.connect() as database:
            query = f"SELECT count(DISTINCT document) FROM {table} WHERE {IN_SCOPE}"
            return int(database.execute(query, scope.key).fetchone()[0])

    def scopes(self) -> list[Scope]:
        """Each project, and each annotator for whom a model has been tried."""
        with self.connect() as database:
            rows = database.execute(
                "SELECT project, annotator FROM scopes UNION SELECT project, '' FROM documents "
                "UNION SELECT project, '' FROM withdrawn UNION SELECT project, '' FROM scopes"
            )
            return [Scope(*row) for row in sorted(rows)]

    def last_changes(self, per_annotator: bool) -> dict[Scope, float]:
        """When each scope's documents last changed, from the one that has been quiet longest."""
        with self.connect() as database:
            changes = sorted(_changes(database), key=lambda change: change[1])
        latest = {s if per_annotator else Scope(s.project): when for s, when in changes}
        return dict(sorted(latest.items(), key=lambda item: item[1]))

    def _is_sound(self, blob: object) -> bool:
        if not isinstance(blob, bytes):
            return False
        if (checksum := zlib.crc32(blob)) not in self._sound and _unpack(blob) is not None:
            self._sound.add(checksum)
        return checksum in self._sound


def _changes(database: sqlite3.Connection) -> list[tuple[Scope, float]]:
    query = "SELECT project, user, max(received) FROM {} GROUP BY project, user"
    rows = (row for t in ("documents", "withdrawn") for row in database.execute(query.format(t)))
    return [(Scope(project, user), when) for project, user, when in rows]


def _type_system(database: sqlite3.Connection, name: str) -> object:
    row = database.execute("SELECT xml FROM type_systems WHERE sha256 = ?", (name,)).fetchone()
    return row and row[0]


def _pack(text: str) -> bytes:
    return zlib.compress(text.encode("utf-8", "surrogatepass"), 1)


def _unpack(blob: object) -> str | None:
    """None if it is damaged, which zlib's own checksum tells."""
    try:
        data = zlib.decompress(blob) if isinstance(blob, bytes) else None
        return None if data is None else data.decode("utf-8", "surrogatepass")
    except (zlib.error, UnicodeDecodeError):
        return None
