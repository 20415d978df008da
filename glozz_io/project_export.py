"""Reading an INCEpTION project export: each document as curated, or else as finished."""

from __future__ import annotations

import io
import json
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from glozz_io.document import Document
from glozz_io.limits import MEGABYTE
from glozz_io.source import Source

_READABLE = (".xmi", ".tsv", ".conll", ".conllu", ".zip")
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)
_EXPORT_AGAIN = (
    "holds its annotations only as .ser files, which only Java can read. In INCEpTION, open "
    'Settings > Export, choose "UIMA CAS XMI" as the secondary format, and export again.'
)
States = dict[tuple[str, str], str]


@dataclass
class _Budget:
    left: int


class _Archive:
    """Entries are read into memory, so no name in a ZIP ever becomes a path."""

    def __init__(self, source: Source, budget: _Budget) -> None:
        self.source, self.budget = source, budget
        try:
            self.zip = zipfile.ZipFile(io.BytesIO(source.data))
        except _DAMAGE as error:
            raise source.error(None, f"not a whole ZIP file ({error}). Export it again.") from error
        self.paths = [PurePosixPath(name) for name in self.zip.namelist() if not name.endswith("/")]
        self._entries = {PurePosixPath(entry.filename): entry for entry in self.zip.infolist()}
        budget.left -= sum(entry.file_size for entry in self.zip.infolist())
        if budget.left < 0:
            limit = source.options.limits.unpacked_megabytes
            raise source.error(
                None,
                f"unpacks to more than the limit of {limit} MB. Raise it with --max-unpacked-mb.",
            )

    def open(self, path: PurePosixPath) -> Source:
        name, options = f"{self.source.name}/{path}", replace(self.source.options, format=None)
        options.limits.check_size(name, self._entries[path].file_size)
        try:
            with self.zip.open(self._entries[path]) as entry:
                data = entry.read(self._entries[path].file_size)
        except _DAMAGE as error:
            raise self.source.error(None, f"{path} is damaged ({error}). Export again.") from error
        return Source(name, data, None, options, self.source.diagnostics)

    def documents(
        self, path: PurePosixPath, read: Callable[[Source], list[Document]]
    ) -> list[Document]:
        source = self.open(path)
        if source.data.startswith(b"PK"):
            inner = _Archive(source, self.budget)
            found = [inner.open(p) for p in inner.paths if p.suffix.lower() == ".xmi"]
            if not found or found[0].data.startswith(b"PK"):
                raise source.error(None, 'holds no XMI. Export again as "UIMA CAS XMI".')
            source = found[0]
        return read(source)


def read_export(source: Source, read: Callable[[Source], list[Document]]) -> list[Document]:
    archive = _Archive(source, _Budget(source.options.limits.unpacked_megabytes * MEGABYTE))
    versions: dict[str, list[PurePosixPath]] = {}
    for path in archive.paths:
        is_version = len(path.parts) > 2 and path.parts[-3] in ("annotation", "curation")
        if is_version and path.suffix.lower() in _READABLE and path.stem != "INITIAL_CAS":
            versions.setdefault(path.parts[-2], []).append(path)
    if versions:
        documents = list(_best_versions(archive, versions, read))
        if not documents:
            raise source.error(
                None,
                "no document is curated or finished. Finish some in INCEpTION, and export again.",
            )
        return documents
    if any(path.suffix == ".ser" for path in archive.paths):
        raise source.error(None, _EXPORT_AGAIN)
    loose = [path for path in archive.paths if path.suffix.lower() == ".xmi"]
    if not loose:
        raise source.error(None, "is no INCEpTION export. Unpack it, and give the folder instead.")
    return [document for path in loose for document in archive.documents(path, read)]


def _best_versions(
    archive: _Archive,
    versions: dict[str, list[PurePosixPath]],
    read: Callable[[Source], list[Document]],
) -> Iterator[Document]:
    states, note = _states(archive), archive.source.note
    for name, paths in sorted(versions.items()):
        curated = [path for path in paths if path.parts[-3] == "curation"]
        finished = [path for path in sorted(paths) if states.get((name, path.stem)) == "FINISHED"]
        if not curated and not finished:
            note(f"{name}: left out, since it is neither curated nor finished")
            continue
        path = (curated or finished)[0]
        others = f", one of {len(finished)}" if not curated and len(finished) > 1 else ""
        note(
            f"{name}: took "
            + ("the curated version" if curated else f"{path.stem}'s finished version{others}")
        )
        for document in archive.documents(path, read):
            document.id = PurePosixPath(name).stem
            if not curated or states.get((name, "")) != "CURATION_IN_PROGRESS":
                document.annotated.ranges = [(0, len(document.text))] if document.text else []
            yield document


def _states(archive: _Archive) -> States:
    """By document and annotator; the document's own state is under the empty name."""
    path = next((p for p in archive.paths if p.match("exportedproject*.json")), None)
    if path is None:
        raise archive.source.error(None, "has no exportedproject.json. Export the whole project.")
    settings = archive.open(path)
    try:
        project = json.loads(settings.text)
        entries = [*project.get("source_documents", ()), *project.get("annotation_documents", ())]
        return {(entry["name"], entry.get("user", "")): entry.get("state", "") for entry in entries}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise settings.error(None, "is not as INCEpTION writes it. Export again.") from error
