"""Listing, switching, rolling back and pruning a project's model versions."""

from __future__ import annotations

import shutil
from pathlib import Path

from recommender.errors import StoreError
from recommender.learning.store import BASE, Scope, Store

KEPT_VERSIONS = 5
KEPT_FAILED_ATTEMPTS = 30


def is_whole(folder: Path) -> bool:
    """A model's manifest is written last."""
    return (folder / "manifest.json").is_file()


def available(store: Store, scope: Scope) -> list[int]:
    numbers = (version.number for version in store.versions(scope) if version.promoted)
    return [BASE, *(number for number in numbers if is_whole(store.model_folder(scope, number)))]


def require_scope(store: Store, scope: Scope) -> None:
    if scope not in (known := store.scopes()):
        listed = "; ".join(map(str, known)) or "none yet"
        raise StoreError(f"{store.folder}: has no {scope}. It has: {listed}.")


def switch(store: Store, scope: Scope, number: int) -> None:
    require_scope(store, scope)
    if number not in (numbers := available(store, scope)):
        listed = ", ".join(map(str, numbers))
        raise StoreError(f"{scope} has no version {number}. Choose from {listed}; 0 is the base.")
    store.serve(scope, number)


def roll_back(store: Store, scope: Scope) -> int:
    """Serve the latest version before the one that serves. Returns its number."""
    require_scope(store, scope)
    earlier = [number for number in available(store, scope) if number < store.state(scope)[0]]
    if not earlier:
        raise StoreError(f"{scope} is on the base model, and there is nothing before that.")
    store.serve(scope, earlier[-1])
    return earlier[-1]


def prune(store: Store, scope: Scope) -> None:
    """Remove old versions, and whatever a killed worker left. Only the worker may call this."""
    store.forget_leftovers(scope, KEPT_FAILED_ATTEMPTS)
    kept = {*available(store, scope)[-KEPT_VERSIONS:], store.state(scope)[0]}
    for folder in store.model_folder(scope, BASE).parent.glob("*"):
        if folder.name not in map(str, kept):
            (folder / "manifest.json").unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
