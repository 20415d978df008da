"""The server's data folder: what /train was sent, and each project's model versions."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from recommender.errors import StoreError
from recommender.inception.protocol import SentDocument, Task

DATABASE = "maillon.sqlite3"
FORMAT_VERSION = 1
BASE = 0
"""The version number of the model that the server was started with."""
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS documents (
    project TEXT, layer TEXT, feature TEXT, user TEXT, document TEXT,
    form TEXT, anchoring TEXT, type_system TEXT, sha256 TEXT, received REAL, xmi BLOB,
    PRIMARY KEY (project, layer, feature, user, document));
CREATE INDEX IF NOT EXISTS arrivals ON documents (project, user, received);
CREATE TABLE IF NOT EXISTS type_systems (sha256 TEXT PRIMARY KEY, xml BLOB);
CREATE TABLE IF NOT EXISTS scopes (
    project TEXT, annotator TEXT, serving INTEGER DEFAULT 0, learned_until REAL DEFAULT 0,
    status TEXT DEFAULT '', PRIMARY KEY (project, annotator));
CREATE TABLE IF NOT EXISTS versions (
    project TEXT, annotator TEXT, number INTEGER, created REAL, promoted INTEGER, report TEXT,
    PRIMARY KEY (project, annotator, number));
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_FORGET_TYPE_SYSTEMS = (
    "DELETE FROM type_systems WHERE sha256 NOT IN (SELECT type_system FROM documents)"
)


@dataclass(frozen=True)
class Scope:
    """Whose corrections make a model: a project's, or one annotator's in it."""

    project: str
    annotator: str = ""

    def __str__(self) -> str:
        return f"project {self.project}" + (
            f", annotator {self.annotator}" if self.annotator else ""
        )


@dataclass(frozen=True)
class StoredDocument:
    """A document that /train was sent, with the layer that it was sent for."""

    task: Task
    type_system: str
    sent: SentDocument
    received: float


@dataclass(frozen=True)
class Version:
    """One attempt to learn. If it was promoted, it has a model folder."""

    number: int
    created: float
    promoted: bool
    report: dict[str, Any]
    """The fields of a `Retraining`."""


def default_folder() -> Path:
    if chosen := os.environ.get("MAILLON_DATA_DIR"):
        return Path(chosen)
    # Release 0.1.0 used this place on every system.
    earlier = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "maillon"
    return earlier if (earlier / DATABASE).is_file() else user_data_path("maillon", appauthor=False)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


class Store:
    """The data folder's database, which several processes may use at once."""

    def __init__(self, folder: Path, create: bool = True) -> None:
        self.folder = folder.absolute()
        if not create and not (folder / DATABASE).is_file():
            raise StoreError(f"{folder}: not a server's data folder. Give the server's --data-dir.")
        with self.connect() as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT_VERSION:
                raise StoreError(f"{folder}: written by a newer Maillon. Upgrade Maillon.")
            if version == 0:
                database.executescript(_SCHEMA)

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which is on disk when the block ends."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.folder / DATABASE, timeout=20)) as database:
                # A rollback journal, unlike a write-ahead log, can be read on a full disk.
                database.execute("PRAGMA synchronous = EXTRA")
                with database:
                    yield database
        except (sqlite3.Error, OSError) as error:
            raise StoreError(
                f"{self.folder}: cannot use the data folder: {error}. Check its free space and "
                "its rights, or give another --data-dir."
            ) from error

    def hashes(self, task: Task) -> dict[tuple[str, str], str]:
        with self.connect() as database:
            rows = database.execute(
                "SELECT user, document, sha256 FROM documents "
                "WHERE project = ? AND layer = ? AND feature = ? AND form = ?",
                (task.project, task.layer, task.feature, task.form),
            )
            return {(user, document): sha256 for user, document, sha256 in rows}

    def put(self, task: Task, type_system: str, documents: list[SentDocument]) -> None:
        types = digest(type_system)
        rows = [
            (
                *(task.project, task.layer, task.feature, sent.user, sent.document),
                *(task.form, task.anchoring, types, digest(sent.xmi), _pack(sent.xmi)),
            )
            for sent in documents
        ]
        with self.connect() as database:
            database.execute("BEGIN IMMEDIATE")
            # Arrivals only go forward, even if the clock does not.
            latest = database.execute("SELECT max(received) FROM documents").fetchone()[0]
            now = max(time.time(), (latest or 0) + 1e-3)
            if not database.execute(
                "SELECT 1 FROM type_systems WHERE sha256 = ?", (types,)
            ).fetchone():
                database.execute(
                    "INSERT INTO type_systems VALUES (?, ?)", (types, _pack(type_system))
                )
            database.executemany(
                "INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [(*row[:-1], now, row[-1]) for row in rows],
            )

    def documents(self, scope: Scope) -> Iterator[StoredDocument]:
        with self.connect() as database:
            rows = database.execute(
                "SELECT form, layer, feature, anchoring, xml, document, user, xmi, received "
                "FROM documents JOIN type_systems ON type_systems.sha256 = type_system "
                "WHERE project = ? AND ? IN ('', user) ORDER BY document, user, layer, feature",
                (scope.project, scope.annotator),
            ).fetchall()
        for form, layer, feature, anchoring, xml, document, user, xmi, received in rows:
            task = Task(form, scope.project, layer, feature, anchoring)
            yield StoredDocument(
                task, _unpack(xml), SentDocument(document, user, _unpack(xmi)), received
            )

    def scopes(self) -> list[Scope]:
        with self.connect() as database:
            rows = database.execute(
                "SELECT project, annotator FROM scopes UNION SELECT project, '' FROM documents"
            )
            return [Scope(*row) for row in sorted(rows)]

    def unlearned(self, per_annotator: bool) -> list[tuple[Scope, float]]:
        """The scopes that changed since they were last learned, with the time of the change."""
        with self.connect() as database:
            rows = database.execute(
                "SELECT project, CASE WHEN ? THEN user ELSE '' END AS who, max(received) "
                "FROM documents GROUP BY project, who ORDER BY 3",
                (per_annotator,),
            ).fetchall()
            done = database.execute("SELECT project, annotator, learned_until FROM scopes")
            until = {(project, annotator): when for project, annotator, when in done}
        return [(Scope(p, who), when) for p, who, when in rows if when > until.get((p, who), 0)]

    def state(self, scope: Scope) -> tuple[int, str]:
        """The version that serves, and what the last attempt to learn came to."""
        with self.connect() as database:
            row = database.execute(
                "SELECT serving, status FROM scopes WHERE project = ? AND annotator = ?",
                (scope.project, scope.annotator),
            ).fetchone()
        return (row[0], row[1]) if row else (BASE, "")

    def document_count(self, scope: Scope) -> int:
        with self.connect() as database:
            query = (
                "SELECT count(DISTINCT document) FROM documents "
                "WHERE project = ? AND ? IN ('', user)"
            )
            return int(database.execute(query, (scope.project, scope.annotator)).fetchone()[0])

    def versions(self, scope: Scope) -> list[Version]:
        with self.connect() as database:
            rows = database.execute(
                "SELECT number, created, promoted, report FROM versions "
                "WHERE project = ? AND annotator = ? ORDER BY number",
                (scope.project, scope.annotator),
            )
            return [Version(n, when, bool(good), json.loads(text)) for n, when, good, text in rows]

    def record(self, scope: Scope, until: float, status: str, version: Version | None) -> None:
        """The outcome of an attempt. A promoted version serves from this moment."""
        key = scope.project, scope.annotator
        with self.connect() as database:
            database.execute("BEGIN IMMEDIATE")
            if not database.execute(
                "SELECT 1 FROM documents WHERE project = ?", key[:1]
            ).fetchone():
                return  # deleted meanwhile
            _set(database, scope, learned_until=until, status=status)
            if version:
                row = version.number, version.created, version.promoted, json.dumps(version.report)
                database.execute("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?)", (*key, *row))
                if version.promoted:
                    _set(database, scope, serving=version.number)

    def forget_leftovers(self, scope: Scope, attempts: int) -> None:
        """Keep only the latest `attempts` that were not promoted, and the type systems in use."""
        with self.connect() as database:
            database.execute(
                "DELETE FROM versions WHERE rowid IN (SELECT rowid FROM versions WHERE project = ? "
                "AND annotator = ? AND NOT promoted ORDER BY number DESC LIMIT -1 OFFSET ?)",
                (scope.project, scope.annotator, attempts),
            )
            database.execute(_FORGET_TYPE_SYSTEMS)

    def serve(self, scope: Scope, number: int) -> None:
        with self.connect() as database:
            _set(database, scope, serving=number)

    def delete(self, project: str) -> None:
        with self.connect() as database:
            database.execute("PRAGMA secure_delete = ON")
            for table in ("documents", "scopes", "versions"):
                database.execute(f"DELETE FROM {table} WHERE project = ?", (project,))
            database.execute(_FORGET_TYPE_SYSTEMS)
        shutil.rmtree(self.model_folder(Scope(project), BASE).parents[1], ignore_errors=True)

    def model_folder(self, scope: Scope, number: int) -> Path:
        """Names come from requests, so only their hashes go into a path."""
        names = digest(scope.project)[:16], digest(scope.annotator)[:16], str(number)
        return self.folder.joinpath("models", *names)


def _set(database: sqlite3.Connection, scope: Scope, **values: float | str) -> None:
    key = scope.project, scope.annotator
    database.execute("INSERT OR IGNORE INTO scopes (project, annotator) VALUES (?, ?)", key)
    changes = ", ".join(f"{name} = ?" for name in values)
    database.execute(
        f"UPDATE scopes SET {changes} WHERE project = ? AND annotator = ?", (*values.values(), *key)
    )


def _pack(text: str) -> bytes:
    return zlib.compress(text.encode("utf-8", "surrogatepass"), 1)


def _unpack(data: bytes) -> str:
    return zlib.decompress(data).decode("utf-8", "surrogatepass")
