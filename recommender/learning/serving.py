"""Which model answers for a scope. /predict, the page and `maillon models` all ask here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from glozz_io import MaillonError
from glozz_io.text.resemblance import Sketch, are_alike
from model.shipped import lineage
from recommender.learning.base_models import base_models
from recommender.learning.versions import kept_versions
from recommender.store.records import BASE, Scope, ServerSetup, Version
from recommender.store.store import Store

Stamp = tuple[tuple[str, int, int], ...]
"""The names, sizes and dates of a folder's files, which change when any of them does."""


@dataclass(frozen=True)
class Serving:
    """The version that answers, and why, if it is not the one that was chosen."""

    number: int = BASE
    remark: str = ""
    stamp: Stamp = ()

    def __str__(self) -> str:
        name = f"version {self.number}" if self.number else "the base model"
        return f"{name}, since {self.remark}" if self.remark else name


def serving(store: Store, scope: Scope, setup: ServerSetup) -> Serving:
    return if_chosen(store, scope, setup, store.scope_record(scope).chosen)


def unswayed(store: Store, scope: Scope, setup: ServerSetup, user: str, text: Sketch) -> Serving:
    """For one annotator on one text: a version that has learned nobody else's work on it.

    Any other would hand them a colleague's choices, and so inflate their agreement.
    """
    others = {
        copy.name
        for copy in store.copies(scope.project)
        if copy.is_stored and copy.user != user and are_alike(text, store.sketch(copy.text_sha256))
    }
    if not others:
        return serving(store, scope, setup)
    return latest_that(store, scope, setup, lambda version: others.isdisjoint(version.learned))


def latest_that(
    store: Store, scope: Scope, setup: ServerSetup, is_fit: Callable[[Version], bool]
) -> Serving:
    """The chosen version if it is fit, or else the latest before it that is."""
    chosen = store.scope_record(scope).chosen
    for version in reversed(kept_versions(store, scope)):
        if version.number <= chosen and is_fit(version):
            found = if_chosen(store, scope, setup, version.number)
            if found.number:
                return found
    return Serving()


def if_chosen(store: Store, scope: Scope, setup: ServerSetup, number: int) -> Serving:
    if number == BASE:
        return Serving()
    if not setup.uses(scope):
        mode = "with" if setup.per_annotator else "without"
        return Serving(
            remark=f"the server runs {mode} --per-annotator, unlike when this was learned"
        )
    folder = store.model_folder(scope, number)
    try:
        stamp = tuple(
            (f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in sorted(folder.iterdir())
        )
    except OSError:
        return Serving(remark=f"the folder of version {number} is gone")
    base, damage = _inspect(folder, stamp)
    if damage:
        return Serving(remark=f"version {number} cannot be loaded ({damage})")
    if base and not _may_descend_from(base, store, scope, setup):
        return Serving(remark=f"version {number} was learned from another base model")
    return Serving(number, "", stamp)


def _may_descend_from(base_sha256: str, store: Store, scope: Scope, setup: ServerSetup) -> bool:
    try:
        campaign = store.campaign(scope.project)
        return base_sha256 in lineage(base_models(campaign, setup, store.folder))
    except MaillonError:
        return True  # the base model is gone, and a version needs nothing of it


@lru_cache(maxsize=256)
def _inspect(folder: Path, stamp: Stamp) -> tuple[str | None, str]:
    """The hash of the version's base, or else what is wrong with it. Only loading it can tell."""
    from model.api import load

    try:
        return load(folder).provenance.get("base_sha256"), ""
    except MaillonError as error:
        return None, str(error).removeprefix(str(folder)).lstrip("/\\").partition(". ")[0]
