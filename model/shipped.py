"""The models that come with Maillon, and finding a model by name."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from model.errors import ModelError
from model.migrations import FORMER_DEFAULTS
from model.storage import MANIFEST, SHIPPED, settings_of, trunk_sha256, weights_sha256

Location = str | os.PathLike[str]
FOLDERS = {"ancor": SHIPPED, "democrat": SHIPPED / "democrat", "characters": SHIPPED / "characters"}
"""The small models. Maillon chooses among them, and learning starts from them."""
LARGE_FOLDERS = {
    name: SHIPPED / name for name in ("democrat-large", "ancor-large", "characters-large")
}
NAMED = FOLDERS | LARGE_FOLDERS
PARSER, BRIDGING = SHIPPED / "syntax", SHIPPED / "bridging"
USES = {
    "ancor": "speech",
    "democrat": "written texts",
    "characters": "the people and places of stories",
}


def locate(model: Location | None) -> Path:
    """A folder that holds a model wins over a name. One that holds a corpus does not."""
    if model is None:
        return SHIPPED
    folder = Path(model)
    if str(folder) in NAMED and not (folder / MANIFEST).exists():
        return NAMED[str(folder)]
    if not folder.exists():
        raise ModelError(
            f"{folder}: no such folder, and no shipped model has that name. "
            f"Give --model {', '.join(NAMED)}, or the folder of a model."
        )
    return folder


def is_model(path: Path) -> bool:
    return (path / MANIFEST).is_file() or (str(path) in NAMED and not path.exists())


def models_by_corpus(folder: Path, corpora: Iterable[str]) -> tuple[Path, ...]:
    """For each corpus, the model of its name in `folder`, or else `folder` itself."""
    found = tuple(
        folder / name if (folder / name / MANIFEST).exists() else folder for name in corpora
    )
    if len(set(found)) > 1 and len(trunks := set(map(trunk_sha256, found))) > 1:
        raise ModelError(
            f"{folder}: its models have {len(trunks)} different trunks, so they cannot learn "
            "together. Give --model one of them."
        )
    return found


def small_of(folder: Path) -> Path:
    """The one that a large model is averaged with, and has its labels from. Or else itself."""
    if (name := settings_of(folder).get("small")) is None:
        return folder
    if not isinstance(name, str) or name not in FOLDERS:
        raise ModelError(f'{folder}: needs the shipped model "{name}". Upgrade Maillon.')
    return FOLDERS[name]


def is_large(folder: Path) -> bool:
    return small_of(folder) != folder


def name_of(folder: Path) -> str:
    return next((name for name, place in NAMED.items() if place == folder), folder.name)


def shipped_from(name: str) -> list[Path]:
    """What learning may start from. The first is what answers until something is learned."""
    return [FOLDERS[name], *(folder for other, folder in FOLDERS.items() if other != name)]


def lineage(folders: list[Path]) -> tuple[str, ...]:
    """The hashes of these models, and of those that they replaced."""
    return (*map(weights_sha256, folders), *(FORMER_DEFAULTS if SHIPPED in folders else ()))
