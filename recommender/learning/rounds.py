"""The record of a round of learning: its start, its progress, and how it ended.

A round holds a token. Erasing any of its project's data takes the token away, and a round without
one leaves nothing behind.
"""

from __future__ import annotations

import secrets
import time
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from recommender.learning.data_folder import Scope
from recommender.learning.lessons import LAST_ROUND, Syllabus, record_syllabus
from recommender.learning.store import Store
from recommender.learning.versions import Version, add_version, set_scope

_OF_ROUND = "project = ? AND annotator = ? AND token = ?"


@dataclass(frozen=True)
class RoundRecord:
    """A scope's round, from its start until one ends well."""

    token: str | None
    """None once it has failed."""
    since: float
    """When it started, or when it failed."""
    done: float
    failures: int
    failing_since: float | None
    cause: str | None


def round_record(store: Store, scope: Scope) -> RoundRecord | None:
    with store.connect() as database:
        query = "SELECT * FROM rounds WHERE project = ? AND annotator = ?"
        row = database.execute(query, scope.key).fetchone()
    return RoundRecord(*row[2:]) if row else None


def learning_lock(store: Store) -> FileLock:
    """The worker holds it. The system frees it if the worker dies."""
    return FileLock(store.folder / "learning.lock")


def has_worker(store: Store) -> bool:
    try:
        with learning_lock(store).acquire(timeout=0):
            return False
    except Timeout:
        return True


@dataclass(frozen=True)
class Round:
    """One attempt to improve one scope's model."""

    store: Store
    scope: Scope
    token: str

    @classmethod
    def begin(cls, store: Store, scope: Scope) -> Round:
        begun = cls(store, scope, secrets.token_hex(8))
        with store.connect() as database:
            database.execute(
                "INSERT INTO rounds VALUES (?, ?, ?, ?, 0, 0, NULL, NULL) "
                "ON CONFLICT (project, annotator) "
                "DO UPDATE SET token = excluded.token, since = excluded.since, done = 0",
                (*begun._key, time.time()),
            )
        return begun

    @property
    def draft(self) -> Path:
        """Where its model is written. It gets a version's number only once it is whole."""
        return self.store.models_of(self.scope) / "draft"

    @property
    def is_live(self) -> bool:
        record = round_record(self.store, self.scope)
        return record is not None and record.token == self.token

    def advance(self, share: float) -> None:
        with self.store.connect() as database:
            database.execute(f"UPDATE rounds SET done = ? WHERE {_OF_ROUND}", (share, *self._key))

    def fail(self, cause: str) -> None:
        with self.store.connect() as database:
            database.execute(
                "UPDATE rounds SET token = NULL, since = ?, failures = failures + 1, cause = ?, "
                f"failing_since = coalesce(failing_since, ?) WHERE {_OF_ROUND}",
                (time.time(), cause, time.time(), *self._key),
            )

    def finish(
        self, syllabus: Syllabus, until: float, outcome: str, version: Version | None, replaces: int
    ) -> None:
        """A promoted version serves from now on, unless someone has chosen another meanwhile."""
        with self.store.connect() as database:
            if not database.execute(f"DELETE FROM rounds WHERE {_OF_ROUND}", self._key).rowcount:
                return
            set_scope(database, self.scope, learned_until=until, status=outcome)
            record_syllabus(database, self.scope, LAST_ROUND, syllabus)
            if version:
                add_version(database, self.scope, version)
            if version and version.promoted:
                record_syllabus(database, self.scope, version.number, syllabus)
                self.draft.rename(self.store.model_folder(self.scope, version.number))
                database.execute(
                    "UPDATE scopes SET serving = ? "
                    "WHERE project = ? AND annotator = ? AND serving = ?",
                    (version.number, *self.scope.key, replaces),
                )

    @property
    def _key(self) -> tuple[str, str, str]:
        return *self.scope.key, self.token
