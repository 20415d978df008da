"""A scope's model versions: listing, choosing and pruning them."""

from __future__ import annotations

import json
import shutil
import sqlite3
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recommender.errors import StoreError
from recommender.learning.data_folder import Scope
from recommender.learning.store import Store

BASE = 0
"""The version number of the model that the server was started with."""
KEPT_VERSIONS = 5
KEPT_FAILED_ATTEMPTS = 30
FORGET_TYPE_SYSTEMS = (
    "DELETE FROM type_systems WHERE sha256 NOT IN "
    "(SELECT type_system FROM documents UNION SELECT type_system FROM withdrawn)"
)
_OF_SCOPE = "project = ? AND annotator = ?"


@dataclass(frozen=True)
class Version:
    """One attempt to learn. If it was promoted, it has a model folder."""

    number: int
    created: float
    promoted: bool
    report: dict[str, Any]
    """The fields of a `Retraining`."""


@dataclass(frozen=True)
class ScopeRecord:
    """What the database says of a scope. answering.py says which model really answers."""

    chosen: int = BASE
    learned_until: float = 0.0
    outcome: str = ""
    """What the last round came to."""


def scope_records(store: Store) -> dict[Scope, ScopeRecord]:
    with store.connect() as database:
        rows = database.execute(
            "SELECT project, annotator, serving, learned_until, status FROM scopes"
        )
        return {Scope(*row[:2]): ScopeRecord(*row[2:]) for row in rows}


def scope_record(store: Store, scope: Scope) -> ScopeRecord:
    return scope_records(store).get(scope, ScopeRecord())


def set_scope(database: sqlite3.Connection, scope: Scope, **values: float | str) -> None:
    database.execute("INSERT OR IGNORE INTO scopes (project, annotator) VALUES (?, ?)", scope.key)
    changes = ", ".join(f"{name} = ?" for name in values)
    database.execute(
        f"UPDATE scopes SET {changes} WHERE {_OF_SCOPE}", (*values.values(), *scope.key)
    )


def versions_of(store: Store, scope: Scope) -> list[Version]:
    with store.connect() as database:
        rows = database.execute(
            "SELECT number, created, promoted, report FROM versions "
            f"WHERE {_OF_SCOPE} AND json_valid(report) ORDER BY number",
            scope.key,
        )
        return [Version(n, when, bool(good), json.loads(text)) for n, when, good, text in rows]


def add_version(database: sqlite3.Connection, scope: Scope, version: Version) -> None:
    row = version.number, version.created, version.promoted, json.dumps(version.report)
    database.execute(
        "INSERT OR REPLACE INTO versions VALUES (?, ?, ?, ?, ?, ?)", (*scope.key, *row)
    )


def next_number(store: Store, scope: Scope) -> int:
    """Past every folder too: if the database was lost, they are all that is left."""
    folders = (int(f.name) for f in store.models_of(scope).glob("*") if f.name.isdecimal())
    return 1 + max([BASE, *folders, *(version.number for version in versions_of(store, scope))])


def available(store: Store, scope: Scope) -> list[int]:
    numbers = (version.number for version in versions_of(store, scope) if version.promoted)
    return [BASE, *(number for number in numbers if _is_whole(store.model_folder(scope, number)))]


def require_scope(store: Store, scope: Scope) -> None:
    if scope not in (known := store.scopes()):
        listed = "; ".join(map(str, known)) or "none yet"
        raise StoreError(f"{store.folder}: has no {scope}. It has: {listed}.")


def choose(store: Store, scope: Scope, number: int) -> None:
    with store.connect() as database:
        set_scope(database, scope, serving=number)


def prune(store: Store, scope: Scope) -> None:
    """Remove old versions, and whatever a killed worker left. Hold the learning lock.

    A whole model that the database does not know is left alone.
    """
    with store.connect() as database:
        database.execute(
            f"DELETE FROM versions WHERE rowid IN (SELECT rowid FROM versions WHERE {_OF_SCOPE} "
            "AND NOT promoted ORDER BY number DESC LIMIT -1 OFFSET ?)",
            (*scope.key, KEPT_FAILED_ATTEMPTS),
        )
        database.execute(FORGET_TYPE_SYSTEMS)
    whole, chosen = available(store, scope), scope_record(store, scope).chosen
    old = {str(number) for number in whole[:-KEPT_VERSIONS] if number != chosen}
    for folder in store.models_of(scope).glob("*"):
        if folder.name in old or not (folder.name.isdecimal() and _is_whole(folder)):
            (folder / "manifest.json").unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)


def _is_whole(folder: Path) -> bool:
    """A model's manifest is written last."""
    try:
        return isinstance(json.loads((folder / "manifest.json").read_bytes()), dict)
    except (OSError, ValueError):
        return False
