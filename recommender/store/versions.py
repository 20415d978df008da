"""Each scope's versions, and the rounds of learning that make them."""

from __future__ import annotations

import json
import time
from pathlib import Path
from sqlite3 import Connection

from recommender.store.data_folder import DataFolder
from recommender.store.records import RoundRecord, RoundResult, Scope, ScopeRecord, Version

LAST_ROUND = -1
"""In place of a version's number: the latest round, whatever came of it."""
OF_SCOPE = "project = ? AND annotator = ?"
_OF_ROUND = f"{OF_SCOPE} AND token = ?"
Statement = tuple[str, tuple[object, ...]]


class VersionTables(DataFolder):
    """Erasing a project's data takes its rounds' tokens away."""

    def scopes(self) -> list[Scope]:
        """Each project, and each annotator for whom a model has been tried."""
        query = "SELECT project, annotator FROM scopes UNION SELECT name, '' FROM campaigns"
        return [Scope(*row) for row in sorted(self._run(query))]

    def scope_records(self) -> dict[Scope, ScopeRecord]:
        rows = self._run("SELECT project, annotator, serving, learned_until, status FROM scopes")
        return {Scope(*row[:2]): ScopeRecord(*row[2:]) for row in rows}

    def scope_record(self, scope: Scope) -> ScopeRecord:
        return self.scope_records().get(scope, ScopeRecord())

    def choose(self, scope: Scope, number: int) -> None:
        with self._transaction() as database:
            _set_scope(database, scope, serving=number)

    def versions(self, scope: Scope) -> list[Version]:
        query = (
            "SELECT number, created, promoted, report FROM versions "
            f"WHERE {OF_SCOPE} AND json_valid(report) ORDER BY number"
        )
        rows = self._run(query, *scope.key)
        return [Version(n, when, bool(good), json.loads(text)) for n, when, good, text in rows]

    def drop_failed_attempts(self, scope: Scope, kept: int) -> None:
        self._run(
            f"DELETE FROM versions WHERE rowid IN (SELECT rowid FROM versions WHERE {OF_SCOPE} "
            "AND NOT promoted ORDER BY number DESC LIMIT -1 OFFSET ?)",
            *scope.key,
            kept,
        )

    def training_set(self, scope: Scope, number: int) -> bytes | None:
        query = f"SELECT training_set FROM training_sets WHERE {OF_SCOPE} AND number = ?"
        return next((row[0] for row in self._run(query, *scope.key, number)), None)

    def set_learned(self, scope: Scope, until: float, training_set: bytes | None = None) -> None:
        """As if a round had dealt with all that arrived until then."""
        with self._transaction() as database:
            _set_scope(database, scope, learned_until=until)
            database.execute(f"DELETE FROM rounds WHERE {OF_SCOPE}", scope.key)
            if training_set is not None:
                _record_training_set(database, scope, LAST_ROUND, training_set)

    def round_record(self, scope: Scope) -> RoundRecord | None:
        rows = self._run(f"SELECT * FROM rounds WHERE {OF_SCOPE}", *scope.key)
        return RoundRecord(*rows[0][2:]) if rows else None

    def begin_round(self, scope: Scope, token: str) -> None:
        statement = (
            "INSERT INTO rounds VALUES (?, ?, ?, ?, 0, 0, NULL, NULL) "
            "ON CONFLICT (project, annotator) "
            "DO UPDATE SET token = excluded.token, since = excluded.since, done = 0"
        )
        self._run(statement, *scope.key, token, time.time())

    def advance_round(self, scope: Scope, token: str, share: float) -> None:
        self._run(f"UPDATE rounds SET done = ? WHERE {_OF_ROUND}", share, *scope.key, token)

    def fail_round(self, scope: Scope, token: str, cause: str) -> None:
        statement = (
            "UPDATE rounds SET token = NULL, since = ?, failures = failures + 1, cause = ?, "
            f"failing_since = coalesce(failing_since, ?) WHERE {_OF_ROUND}"
        )
        self._run(statement, time.time(), cause, time.time(), *scope.key, token)

    def finish_round(self, scope: Scope, token: str, result: RoundResult, draft: Path) -> None:
        """Without its token, a round leaves nothing behind."""
        with self._transaction() as database:
            ending = database.execute(f"DELETE FROM rounds WHERE {_OF_ROUND}", (*scope.key, token))
            if not ending.rowcount:
                return
            _set_scope(database, scope, learned_until=result.learned_until, status=result.outcome)
            _record_training_set(database, scope, LAST_ROUND, result.training_set)
            if version := result.version:
                database.execute(*version_row(scope, version))
            if version and version.promoted:
                _record_training_set(database, scope, version.number, result.training_set)
                draft.rename(self.model_folder(scope, version.number))
            database.execute(
                f"UPDATE scopes SET serving = ? WHERE {OF_SCOPE} AND serving = ?",
                (result.serving, *scope.key, result.replaces),
            )


def _set_scope(database: Connection, scope: Scope, **values: float | str) -> None:
    database.execute("INSERT OR IGNORE INTO scopes (project, annotator) VALUES (?, ?)", scope.key)
    changes = ", ".join(f"{name} = ?" for name in values)
    database.execute(
        f"UPDATE scopes SET {changes} WHERE {OF_SCOPE}", (*values.values(), *scope.key)
    )


def _record_training_set(database: Connection, scope: Scope, number: int, content: bytes) -> None:
    row = *scope.key, number, content
    database.execute("INSERT OR REPLACE INTO training_sets VALUES (?, ?, ?, ?)", row)


def version_row(scope: Scope, version: Version) -> Statement:
    row = version.number, version.created, version.promoted, json.dumps(version.report)
    return "INSERT OR REPLACE INTO versions VALUES (?, ?, ?, ?, ?, ?)", (*scope.key, *row)
