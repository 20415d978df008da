"""A scope's model versions on disk: listing and pruning them."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import Any

from model.storage import TRUNKS
from recommender.store.records import BASE, Scope, Version
from recommender.store.store import Store

KEPT_VERSIONS = 5
KEPT_FAILED_ATTEMPTS = 30


def next_number(store: Store, scope: Scope) -> int:
    """Past every folder too: if the database was lost, they are all that is left."""
    folders = (int(f.name) for f in store.models_of(scope).glob("*") if f.name.isdecimal())
    return 1 + max([BASE, *folders, *(version.number for version in store.versions(scope))])


def kept_versions(store: Store, scope: Scope) -> list[Version]:
    promoted = (version for version in store.versions(scope) if version.promoted)
    return [v for v in promoted if _is_whole(store.model_folder(scope, v.number))]


def available(store: Store, scope: Scope) -> list[int]:
    return [BASE, *(version.number for version in kept_versions(store, scope))]


def prune(store: Store, scope: Scope) -> None:
    """Remove old versions, and whatever a killed worker left. Hold the learning lock.

    A whole model that the database does not know is left alone.
    """
    store.drop_failed_attempts(scope, KEPT_FAILED_ATTEMPTS)
    whole, chosen = available(store, scope), store.scope_record(scope).chosen
    old = {str(number) for number in whole[:-KEPT_VERSIONS] if number != chosen}
    for folder in store.models_of(scope).glob("*"):
        if folder.name in old or not (folder.name.isdecimal() and _is_whole(folder)):
            remove_model(folder)
    drop_unused_trunks(store)


def drop_unused_trunks(store: Store) -> None:
    """Hold the learning lock, since a round writes its trunk before its manifest."""
    manifests = filter(None, map(manifest_of, store.models.glob("*/*/*")))
    used = {sha256 for manifest in manifests for sha256 in manifest.get("sha256", {}).values()}
    for file in (store.models / TRUNKS).glob("*"):
        if file.name not in used:
            file.unlink()


def remove_model(folder: Path) -> None:
    (folder / "manifest.json").unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)


def manifest_of(folder: Path) -> dict[str, Any] | None:
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
    except (OSError, ValueError):
        return None
    return manifest if isinstance(manifest, dict) else None


def _is_whole(folder: Path) -> bool:
    """A model's manifest is written last."""
    return manifest_of(folder) is not None
