"""The server's data folder: its database, its model folders, and its cache of states."""

from __future__ import annotations

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from platformdirs import user_data_path

from recommender.errors import StoreError

DATABASE = "maillon.sqlite3"
FORMAT_VERSION = 1
"""Tables that an earlier release can ignore are added without a new version."""
CACHE_MEGABYTES = 2048
_DOCUMENT = """project TEXT, layer TEXT, feature TEXT, user TEXT, document TEXT,
    form TEXT, anchoring TEXT, type_system TEXT, sha256 TEXT, received REAL, xmi BLOB,
    PRIMARY KEY (project, layer, feature, user, document)"""
_TABLES = {
    "documents": _DOCUMENT,
    "withdrawn": _DOCUMENT,
    "type_systems": "sha256 TEXT PRIMARY KEY, xml BLOB",
    "scopes": """project TEXT, annotator TEXT, serving INTEGER DEFAULT 0,
        learned_until REAL DEFAULT 0, status TEXT DEFAULT '', PRIMARY KEY (project, annotator)""",
    "versions": """project TEXT, annotator TEXT, number INTEGER, created REAL, promoted INTEGER,
        report TEXT, PRIMARY KEY (project, annotator, number)""",
    # See lessons.py, rounds.py, erasing.py and answering.py, in that order.
    "lessons": "sha256 TEXT, task TEXT, lesson BLOB, PRIMARY KEY (sha256, task)",
    "syllabi": """project TEXT, annotator TEXT, number INTEGER, syllabus BLOB,
        PRIMARY KEY (project, annotator, number)""",
    "rounds": """project TEXT, annotator TEXT, token TEXT, since REAL, done REAL,
        failures INTEGER, failing_since REAL, cause TEXT, PRIMARY KEY (project, annotator)""",
    "texts": """project TEXT, user TEXT, document TEXT, sha256 TEXT,
        PRIMARY KEY (project, user, document, sha256)""",
    "server": "id INTEGER PRIMARY KEY, setup BLOB",
}
_ARRIVALS = "CREATE INDEX IF NOT EXISTS arrivals ON documents (project, user, received)"


@dataclass(frozen=True)
class Scope:
    """Whose corrections make a model: a project's, or one annotator's in it."""

    project: str
    annotator: str = ""

    def __str__(self) -> str:
        return f"project {self.project}" + (
            f", annotator {self.annotator}" if self.annotator else ""
        )

    @property
    def key(self) -> tuple[str, str]:
        return self.project, self.annotator


def default_folder() -> Path:
    if chosen := os.environ.get("MAILLON_DATA_DIR"):
        return Path(chosen)
    # Release 0.1.0 used this place on every system.
    earlier = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "maillon"
    return earlier if (earlier / DATABASE).is_file() else user_data_path("maillon", appauthor=False)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def is_data_folder(path: Path) -> bool:
    return (path / DATABASE).is_file()


class DataFolder:
    """Several processes may use it at once: the server, its worker, and `maillon models`."""

    def __init__(self, folder: Path, create: bool = True) -> None:
        self.folder = folder.absolute()
        self.states = self.folder / "states"
        if not create and not is_data_folder(folder):
            raise StoreError(f"{folder}: not a server's data folder. Give the server's --data-dir.")
        with self.connect() as database:
            if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise StoreError(f"{folder}: written by a newer Maillon. Upgrade Maillon.")

    @contextmanager
    def connect(self, journal: str = "DELETE") -> Iterator[sqlite3.Connection]:
        """One transaction, which is on disk when the block ends."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.folder / DATABASE, timeout=20)) as database:
                # A rollback journal, unlike a write-ahead log, can be read on a full disk.
                database.execute(f"PRAGMA journal_mode = {journal}")
                database.execute("PRAGMA synchronous = EXTRA")
                database.execute("PRAGMA temp_store = MEMORY")
                _add_missing_tables(database)
                with database:
                    yield database
        except (sqlite3.Error, OSError) as error:
            raise StoreError(
                f"{self.folder}: cannot use the data folder: {error}. Check its free space and "
                "its rights, or give another --data-dir."
            ) from error

    def claim(self) -> BaseFileLock:
        """For this process's server, until it releases the lock or dies."""
        lock = FileLock(self.folder / "server.lock", thread_local=False, is_singleton=True)
        try:
            lock.acquire(timeout=0)
        except Timeout as error:
            raise StoreError(
                f"{self.folder}: another Maillon server is using this data folder. "
                "Stop that one, or give another --data-dir."
            ) from error
        return lock

    def models_of(self, scope: Scope) -> Path:
        """Names come from requests, so only their hashes go into a path."""
        return self.folder / "models" / digest(scope.project)[:16] / digest(scope.annotator)[:16]

    def model_folder(self, scope: Scope, number: int) -> Path:
        return self.models_of(scope) / str(number)


def _add_missing_tables(database: sqlite3.Connection) -> None:
    missing = _TABLES.keys() - {
        row[0] for row in database.execute("SELECT name FROM sqlite_master")
    }
    if not missing or database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
        return
    tables = [f"TABLE IF NOT EXISTS {name} ({_TABLES[name]});" for name in missing]
    try:
        database.executescript(
            f"BEGIN IMMEDIATE; CREATE {' CREATE '.join(tables)} {_ARRIVALS}; "
            f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
        )
    except sqlite3.OperationalError:
        if "documents" in missing:
            raise
        # An older folder on a full or read-only disk can still be read, and erased from.
        database.rollback()
        database.executescript("".join(f"CREATE TEMP {table}" for table in tables))
