"""What was worked out from files, kept so that the next run need not read them.

The files are the truth. An entry serves only while they, its grounds and Maillon's code are
unchanged, and one that is missing or damaged is made again. So the folder can be deleted at any
time. It is a private part of the data folder, since entries quote the texts.
"""

from __future__ import annotations

import hashlib
import os
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

from glozz_io.disk.atomic import write_whole
from glozz_io.disk.data_home import INDEX, default_folder, private_part

Value = TypeVar("Value")
_PACKAGES = "glozz_io", "maillon", "model"


class _Heading(msgspec.Struct):
    """The first line of an entry."""

    owner: bytes
    """The path of the file that it goes with."""
    version: str
    checksum: int


class Index:
    """Any thread or process may use it. Values are whatever msgspec can store."""

    def __init__(self, data_folder: Path | None) -> None:
        self._data_folder = data_folder or default_folder()
        self._is_tidy = False

    def get(
        self,
        kind: str,
        paths: Sequence[Path],
        shape: type[Value],
        make: Callable[[], Value],
        grounds: object = None,
    ) -> Value:
        """What `make` gives for these files. `grounds` is all else that it depends on."""
        version = version_of(paths, grounds)  # before `make`, in case a file changes meanwhile
        if (value := self.find(kind, paths[0], shape, version)) is None:
            self.put(kind, paths[0], value := make(), version)
        return value

    def find(self, kind: str, owner: Path, shape: type[Value], version: str) -> Value | None:
        with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
            with self._place(kind, owner).open("rb") as file:
                heading = msgspec.json.decode(file.readline(), type=_Heading)
                content = file.read() if heading.version == version else b""
            if content and zlib.crc32(content) == heading.checksum:
                return msgspec.msgpack.decode(content, type=shape)
        return None

    def put(self, kind: str, owner: Path, value: object, version: str) -> None:
        """A file has one entry of each kind. On a full disk, nothing is kept."""
        with suppress(OSError, UnicodeEncodeError):
            content = msgspec.msgpack.encode(value)
            heading = _Heading(os.fsencode(os.path.abspath(owner)), version, zlib.crc32(content))
            self._tidy(private_part(self._data_folder, INDEX))
            write_whole(self._place(kind, owner), msgspec.json.encode(heading) + b"\n" + content)

    def _place(self, kind: str, owner: Path) -> Path:
        return self._data_folder / INDEX / f"{_digest(os.path.abspath(owner))}.{kind}"

    def _tidy(self, folder: Path) -> None:
        """A text that was deleted must not live on here."""
        if self._is_tidy:
            return
        self._is_tidy = True
        for entry in folder.glob("[!.]*"):
            with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
                with entry.open("rb") as file:
                    owner = msgspec.json.decode(file.readline(), type=_Heading).owner
                if not os.path.exists(owner):
                    entry.unlink()


def version_of(paths: Iterable[Path], grounds: object = None) -> str:
    """It changes with any of these files or folders, with `repr(grounds)`, and with the code."""
    return _digest((_code_version(), [_stamp(path) for path in paths], grounds))


def _stamp(path: Path) -> object:
    try:
        if path.is_dir():
            return [(inner.name, _stamp(inner)) for inner in sorted(path.iterdir())]
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@cache
def _code_version() -> str:
    """The release's number would not do, since a clone changes under one number."""
    root = Path(__file__).parents[2]
    folders = (found for package in _PACKAGES for found in os.walk(root / package))
    sources = (os.path.join(at, n) for at, _, names in folders for n in names if n.endswith(".py"))
    return _digest(sorted(os.stat(source).st_mtime_ns for source in sources))


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]
