"""From files and folders to the list of files that each begin a document."""

from __future__ import annotations

import fnmatch
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from glozz_io.disk.archive import entry_names
from glozz_io.disk.partners import RELEASE_FOLDERS, is_urs
from glozz_io.disk.source import Options, Source
from glozz_io.errors import Diagnostic, FormatError
from glozz_io.files.registry import READABLE, ZIP, by_content, by_extension, partner_of
from glozz_io.formats.inception.export import SETTINGS_FILE, is_export
from glozz_io.formats.tables.reader import holds_documents
from glozz_io.formats.tables.titles import plain
from glozz_io.formats.web.page import is_our_own
from glozz_io.messages import N_

STANDARD_INPUT = Path("-")
GUIDELINES = re.compile(r"guidelines|consignes|guide\W*(d\W*)?annotation", re.IGNORECASE)
"""The name of the file that tells a campaign's annotators what to do."""
_ABOUT_THE_CORPUS = re.compile(r"readme|lisez-?moi|licen[cs]e|copying|changelog", re.IGNORECASE)
_EXPECTED_BESIDE = re.compile(
    r".*\.(aam|bak|dtd|toml)|typesystem\.xml|readme\.md|sha256sums|(cast|metadata)\.csv",
    re.IGNORECASE,
)
_TABLES = "csv", "xlsx"
_SHARED_EXTENSIONS = (".xml", ".json", ".jsonl", ".tsv", ".key", ".html", ".htm")


@dataclass
class Inputs:
    """What a search of files and folders found."""

    files: dict[Path, Path] = field(default_factory=dict)
    """Each with its subfolder, under the folder that was given."""
    protected: list[Path] = field(default_factory=list)
    """Every file that belongs to an input, and so must never be overwritten."""
    notes: list[Diagnostic] = field(default_factory=list)
    errors: list[FormatError] = field(default_factory=list)


def discover(paths: Iterable[Path], output: Path | None = None) -> Inputs:
    """An output folder inside an input is passed over, or each run would read the last."""
    inputs = Inputs()
    seen: set[str] = set()
    for path in paths:
        is_folder = path != STANDARD_INPUT and os.path.isdir(path)
        files = _in_folder(path, inputs, output) if is_folder else [path]
        for file in files:
            partner = partner_of(file) if os.path.isfile(file) else None
            group = [file, partner] if partner else [file]
            inputs.protected += group
            if seen.isdisjoint(real := [os.path.realpath(member) for member in group]):
                inputs.files[file] = file.relative_to(path).parent
            seen.update(real)
    return inputs


def _in_folder(folder: Path, inputs: Inputs, output: Path | None) -> list[Path]:
    kinds: dict[Path, str] = {}
    strays = []
    paths = list(_walk(folder, inputs, output))
    names = {plain(name) for path in paths for name in (path.name, path.stem)}
    for path in paths:
        if (kind := _kind(path)) and (kind not in _TABLES or _has_documents(path, names)):
            kinds[path] = kind
        elif not _EXPECTED_BESIDE.fullmatch(path.name):
            strays.append(str(path.relative_to(folder)))
    inputs.protected += kinds
    inputs.protected += (file for path in kinds if path.is_dir() for file in path.rglob("*"))
    if strays:
        shown = ", ".join(strays[:5]) + (
            N_(" and {count} more", count=len(strays) - 5) if strays[5:] else ""
        )
        inputs.notes.append(
            Diagnostic(
                str(folder), None, N_("skipped, as no documents: {shown}", shown=shown), False
            )
        )
    if not kinds:
        inputs.errors.append(
            FormatError(N_("{folder}: holds no document. Is this the right folder?", folder=folder))
        )
    best: dict[tuple[Path, str], int] = {}
    for path, kind in kinds.items():
        if rank := _copy_rank(path, kind):
            best[_identity(path)] = min(rank, best.get(_identity(path), rank))
    return [
        path
        for path, kind in sorted(kinds.items(), key=lambda item: (is_urs(item[0]), item[0]))
        if _copy_rank(path, kind) in (0, best.get(_identity(path)))
    ]


def _walk(folder: Path, inputs: Inputs, output: Path | None) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        inputs.errors.append(
            FormatError(
                N_("{filename}: {cause}. Check its rights.", filename=error.filename, cause=error)
            )
        )

    visited = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        if output and real == os.path.realpath(output) and len(visited) > 1:
            inputs.notes.append(Diagnostic(parent, None, N_("skipped, as it is the output"), False))
            folders.clear()
            continue
        if fnmatch.filter(names, SETTINGS_FILE):  # an unzipped project, which is read as a whole
            folders.clear()
            yield Path(parent)
            continue
        pages = [Path(name).stem for name in names if by_extension(Path(name).suffix) == "html"]
        saved_with = {f"{page}_{end}" for page in pages for end in ("files", "fichiers")}
        visible = (name for name in folders if not name.startswith((".", "__MACOSX")))
        folders[:] = sorted(name for name in visible if name not in saved_with)
        yield from (
            Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$"))
        )


def _kind(path: Path) -> str | None:
    kind, suffix = by_extension(path.suffix), path.suffix.lower()
    if path.is_dir() or (suffix == ".zip" and is_export(entry_names(path))):
        return ZIP
    if kind not in READABLE or _ABOUT_THE_CORPUS.fullmatch(path.stem):
        return None
    if GUIDELINES.fullmatch(path.stem):
        return None
    if suffix not in _SHARED_EXTENSIONS:
        return kind
    try:
        with path.open("rb") as file:
            head = Source(str(path), file.read(8192))
    except OSError:
        return kind  # reading it will say what is wrong
    if kind == "html":
        return None if is_our_own(head) else kind
    found = by_content(head)
    if found is None and kind == "json" and re.search(r'"(text|mentions|chains)"\s*:', head.head):
        return kind
    is_stump = len(head.data) < 60 and suffix in (".xml", ".json") and "}" not in head.head
    return found or (kind if is_stump and not head.head.rstrip().endswith(">") else None)


def _has_documents(table: Path, names: set[str]) -> bool:
    if _EXPECTED_BESIDE.fullmatch(table.name):
        return False
    try:
        return holds_documents(Source.open(table, Options()), names)
    except FormatError:
        return True  # reading it will say what is wrong


def _copy_rank(path: Path, kind: str) -> int:
    """Of the copies of an ANCOR document, the lowest is read. 0 is not such a copy."""
    if kind == "glozz" and path.suffix.lower() == ".aa":
        return 1 if partner_of(path) else 3
    return {"integrated": 2, "glozz": 4}.get(kind, 0)


def _identity(path: Path) -> tuple[Path, str]:
    is_release = path.parent.name in RELEASE_FOLDERS.values()
    return path.parent.parent if is_release else path.parent, path.stem
