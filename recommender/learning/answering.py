"""Which model answers for a scope. /predict, the page and `maillon models` all ask here."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import msgspec

from glozz_io import MaillonError
from recommender.errors import StoreError
from recommender.learning.data_folder import CACHE_MEGABYTES, Scope
from recommender.learning.store import Store
from recommender.learning.versions import BASE, scope_record

Stamp = tuple[tuple[str, int, int], ...]
"""The names, sizes and dates of a folder's files, which change when any of them does."""


@dataclass(frozen=True)
class ServerSetup:
    """How the folder's server was last started. It is recorded, for the other processes."""

    base: str = ""
    """The base model's folder."""
    base_sha256: str = ""
    per_annotator: bool | None = None
    """None if no server has said."""
    is_learning: bool = True
    cache_megabytes: int = CACHE_MEGABYTES
    other_starts: tuple[str, ...] = ()
    """The folders of models that learning may start from instead."""
    lineage: tuple[str, ...] = ()
    """The hashes of other models than the base whose learned versions may answer."""

    @classmethod
    def recorded(cls, store: Store) -> ServerSetup:
        with store.connect() as database:
            row = database.execute("SELECT setup FROM server").fetchone()
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(row[0] if row else "{}", type=cls)
        return cls()

    def record(self, store: Store) -> None:
        with suppress(StoreError), store.connect() as database:  # a full disk must not stop serving
            database.execute(
                "INSERT OR REPLACE INTO server VALUES (1, ?)", (msgspec.json.encode(self),)
            )

    def scope_of(self, project: str, user: str) -> Scope:
        return Scope(project, user if self.per_annotator else "")

    def uses(self, scope: Scope) -> bool:
        return self.per_annotator in (None, bool(scope.annotator))


@dataclass(frozen=True)
class Answering:
    """The version that answers, and why, if it is not the one that was chosen."""

    number: int = BASE
    remark: str = ""
    stamp: Stamp = ()

    def __str__(self) -> str:
        name = f"version {self.number}" if self.number else "the base model"
        return f"{name}, since {self.remark}" if self.remark else name


def answering(store: Store, scope: Scope, setup: ServerSetup) -> Answering:
    return if_chosen(store, scope, setup, scope_record(store, scope).chosen)


def if_chosen(store: Store, scope: Scope, setup: ServerSetup, number: int) -> Answering:
    if number == BASE:
        return Answering()
    if not setup.uses(scope):
        mode = "with" if setup.per_annotator else "without"
        return Answering(
            remark=f"the server runs {mode} --per-annotator, unlike when this was learned"
        )
    folder = store.model_folder(scope, number)
    try:
        stamp = tuple(
            (f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in sorted(folder.iterdir())
        )
    except OSError:
        return Answering(remark=f"the folder of version {number} is gone")
    base, damage = _inspect(folder, stamp)
    if damage:
        return Answering(remark=f"version {number} cannot be loaded ({damage})")
    if base and setup.base_sha256 and base not in (setup.base_sha256, *setup.lineage):
        return Answering(remark=f"version {number} was learned from another base model")
    return Answering(number, "", stamp)


@lru_cache(maxsize=256)
def _inspect(folder: Path, stamp: Stamp) -> tuple[str | None, str]:
    """The hash of the version's base, or else what is wrong with it. Only loading it can tell."""
    from model.api import load

    try:
        return load(folder).provenance.get("base_sha256"), ""
    except MaillonError as error:
        return None, str(error).removeprefix(str(folder)).lstrip("/\\").partition(". ")[0]
