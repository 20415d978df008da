"""Where the other file of a two-file document lies."""

from __future__ import annotations

from pathlib import Path

# ANCOR's release keeps each kind of file in a folder of its own.
RELEASE_FOLDERS = {".aa": "aa_fichiers", ".ac": "ac_fichiers", ".xml": "annotation_integree"}
URS_SUFFIX = "-urs"
_TXM_FOLDERS = ("texts", "annotations", "xml", "urs-xml", "txm", "urs")
PARTNER_FOLDERS = {*RELEASE_FOLDERS.values(), *_TXM_FOLDERS}


def glozz_partner(path: Path, suffix: str) -> Path | None:
    folders = [path.parent]
    if path.absolute().parent.name in RELEASE_FOLDERS.values():
        up = path.parent.parent if path.parent.name else path.absolute().parent.parent
        folders.append(up / RELEASE_FOLDERS[suffix])
    return _first_file(folders, path.stem, suffix)


def txm_partner(path: Path) -> Path | None:
    if path.suffix.lower() != ".xml":
        return None
    folders = [path.parent]
    if (parent := path.absolute().parent).name in _TXM_FOLDERS:
        up = path.parent.parent if path.parent.name else parent.parent
        folders += [up / name for name in _TXM_FOLDERS]
    if is_urs(path):
        return _first_file(folders, path.stem[: -len(URS_SUFFIX)], ".xml")
    stems = (path.stem + URS_SUFFIX, path.stem + URS_SUFFIX.upper())
    return next((found for s in stems if (found := _first_file(folders, s, ".xml"))), None)


def is_urs(path: Path) -> bool:
    return path.stem.lower().endswith(URS_SUFFIX)


def glozz_pair(path: Path) -> Path | None:
    other = {".aa": ".ac", ".ac": ".aa"}.get(path.suffix.lower())
    return glozz_partner(path, other) if other else None


def brat_partner(path: Path) -> Path | None:
    other = {".ann": ".txt", ".txt": ".ann"}.get(path.suffix.lower())
    return _first_file([path.parent], path.stem, other) if other else None


def _first_file(folders: list[Path], stem: str, suffix: str) -> Path | None:
    names = (stem + suffix, stem + suffix.upper())
    return next((f / name for f in folders for name in names if (f / name).is_file()), None)
