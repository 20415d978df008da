"""The data folder's files: its database, its locks, its model folders and its cache of states."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from glozz_io.disk.data_home import DATABASE, private_part
from recommender.errors import StoreError
from recommender.store.migrations import LATEST, migrate, version_of
from recommender.store.records import Scope, digest

_PRIVATE = 0o600
_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")


def is_data_folder(path: Path) -> bool:
    return (path / DATABASE).is_file()


def is_lack_of_room(error: StoreError) -> bool:
    return getattr(error.__cause__, "sqlite_errorname", "").startswith(_NO_ROOM)


class DataFolder:
    """Several processes may use it at once: the server, its worker, and `maillon models`."""

    def __init__(self, folder: Path, create: bool = True) -> None:
        self.folder = folder.absolute()
        self.models = self.folder / "models"
        self.states = self.folder / "states"
        self._upgraded_copy: bytes | None = None
        if not create and not is_data_folder(folder):
            raise StoreError(f"{folder}: not a server's data folder. Give the server's --data-dir.")
        with suppress(OSError):  # if it matters, opening the database says what is wrong
            self._make_private()
        with self._transaction():
            pass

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

    def learning_lock(self) -> FileLock:
        """The worker holds it. The system frees it if the worker dies."""
        return FileLock(self.folder / "learning.lock")

    def models_of(self, scope: Scope) -> Path:
        """Names come from requests, so only their hashes go into a path."""
        return self.models / digest(scope.project)[:16] / digest(scope.annotator)[:16]

    def model_folder(self, scope: Scope, number: int) -> Path:
        return self.models_of(scope) / str(number)

    @contextmanager
    def _transaction(self, journal: str = "DELETE") -> Iterator[sqlite3.Connection]:
        """It is on disk when the block ends."""
        try:
            with closing(sqlite3.connect(self.folder / DATABASE, timeout=20)) as database:
                # A rollback journal, unlike a write-ahead log, can be read on a full disk.
                database.execute(f"PRAGMA journal_mode = {journal}")
                database.execute("PRAGMA synchronous = EXTRA")
                database.execute("PRAGMA temp_store = MEMORY")
                database.execute("PRAGMA secure_delete = ON")
                if version_of(database) != LATEST:
                    self._upgrade(database)
                with database:
                    yield database
        except (sqlite3.Error, OSError) as error:
            raise StoreError(
                f"{self.folder}: cannot use the data folder: {error}. Check its free space and "
                "its rights, or give another --data-dir."
            ) from error

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._transaction() as database:
            return database.execute(statement, values).fetchall()

    def _upgrade(self, database: sqlite3.Connection) -> None:
        if version_of(database) > LATEST:
            raise StoreError(f"{self.folder}: written by a newer Maillon. Upgrade Maillon.")
        if self._upgraded_copy is None:
            try:
                migrate(database)
                return
            except sqlite3.OperationalError:
                if not version_of(database):
                    raise
            # On a full or read-only disk, an older folder can still be read, through memory.
            with closing(sqlite3.connect(":memory:")) as copy:
                database.backup(copy)
                migrate(copy)
                self._upgraded_copy = copy.serialize()
        database.deserialize(self._upgraded_copy)
        database.execute("PRAGMA query_only = ON")

    def _make_private(self) -> None:
        for part in (self.models.name, self.states.name):
            private_part(self.folder, part)
        if not is_data_folder(self.folder):
            (self.folder / DATABASE).touch(_PRIVATE)
        (self.folder / DATABASE).chmod(_PRIVATE)
