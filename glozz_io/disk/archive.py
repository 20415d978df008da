"""The files of a ZIP, or of the folder that it was unpacked into, behind one interface.

A ZIP's entries are read into memory, so no name in it ever becomes a path.
"""

from __future__ import annotations

import io
import lzma
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from glozz_io.disk.source import Source
from glozz_io.limits import MEGABYTE
from glozz_io.messages import N_

ZIP_SIGNATURE = b"PK\3\4"
# zipfile raises RuntimeError for a password, and ValueError for an offset that makes no sense.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(EOFError, OSError, RuntimeError, ValueError),
)


@dataclass
class _Allowance:
    """The bytes that a ZIP, and the ZIPs inside it, may still unpack to."""

    left: int


class Archive:
    """Named files that are opened one by one. Their diagnostics go to the archive's `source`."""

    def __init__(self, source: Source, outer: Archive | None = None) -> None:
        self.source = source
        limit = source.options.limits.unpacked_megabytes
        self._allowance: _Allowance = outer._allowance if outer else _Allowance(limit * MEGABYTE)
        self._entries: dict[PurePosixPath, Path | zipfile.ZipInfo] = {}
        if source.path and source.path.is_dir():
            files = (path for path in sorted(source.path.rglob("*")) if path.is_file())
            self._entries |= {PurePosixPath(*p.relative_to(source.path).parts): p for p in files}
        else:
            self._list_zip(limit)
        self.paths = [path for path in self._entries if not _is_hidden(path)]

    def open(self, path: PurePosixPath) -> Source:
        name, options = f"{self.source.name}/{path}", replace(self.source.options, format=None)
        entry = self._entries[path]
        if isinstance(entry, Path):
            data = Source.open(entry, options).data
        else:
            options.limits.check_size(name, entry.file_size)
            try:
                with self._zip.open(entry) as file:
                    data = file.read(entry.file_size)
            except _DAMAGE as error:
                message = N_("{path} is damaged ({error}). Export again.", path=path, error=error)
                raise self.source.error(None, message) from error
        return Source(name, data, None, options, self.source.diagnostics)

    def _list_zip(self, limit: int) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(self.source.data))
        except _DAMAGE as error:
            message = N_("not a whole ZIP file ({error}). Export it again.", error=error)
            raise self.source.error(None, message) from error
        entries = [entry for entry in self._zip.infolist() if not entry.filename.endswith("/")]
        self._entries |= {PurePosixPath(e.filename.replace("\\", "/")): e for e in entries}
        self._allowance.left -= sum(entry.file_size for entry in entries)
        if self._allowance.left < 0:
            raise self.source.error(
                None,
                N_(
                    "unpacks to more than the limit of {limit} MB. Raise it with "
                    "--max-unpacked-mb.",
                    limit=limit,
                ),
            )


def entry_names(path: Path) -> list[PurePosixPath]:
    """Those of a ZIP on disk, without unpacking it. A damaged one has none."""
    try:
        with zipfile.ZipFile(path) as archive:
            return [PurePosixPath(name) for name in archive.namelist()]
    except _DAMAGE:
        return []


def _is_hidden(path: PurePosixPath) -> bool:
    """What a Mac adds to a folder that it compresses."""
    return "__MACOSX" in path.parts or path.name.startswith("._")
