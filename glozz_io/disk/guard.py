"""Writing files without replacing anybody's work.

Maillon replaces only what it wrote itself, and nobody has changed since. To know which files those
are, each folder that it writes to has a hidden ledger, with a line for each file written there. The
ledger holds hashes only, and moves with its folder. Without it, every file counts as somebody's.
"""

from __future__ import annotations

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from glozz_io.disk.atomic import write_whole
from glozz_io.errors import FormatError

LEDGER = ".maillon-written"
BY_A_PROGRAM = "program"
"""The origin of what `glozz_io.write` writes. It may hold corrections, which commands keep."""
BY_A_COMMAND = "command"
_HASH_LENGTH = 24


@dataclass(frozen=True)
class _Entry:
    """One writing of one file."""

    content: str
    origin: str


class _Ledger:
    """Lines are only ever added, so several processes can write to one folder."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / LEDGER
        self._entries: defaultdict[str, list[_Entry]] = defaultdict(list)
        lines = self._path.read_text("ascii", "replace").splitlines() if self._path.exists() else []
        for fields in map(str.split, lines):
            if len(fields) == 3:
                self._entries[fields[0]].append(_Entry(fields[1], fields[2]))

    def latest(self, name: str, content: bytes | None = None) -> _Entry | None:
        """The last writing of this file, or the last one that gave it this content."""
        entries = reversed(self._entries[_hash_of_name(name)])
        wanted = None if content is None else short_hash(content)
        return next((entry for entry in entries if wanted in (None, entry.content)), None)

    def add(self, name: str, content: bytes, origin: str) -> None:
        key = _hash_of_name(name)
        entry = _Entry(short_hash(content), origin)
        if self.latest(name) != entry:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="ascii") as file:
                file.write(f"{key} {entry.content} {entry.origin}\n")
            self._entries[key].append(entry)


class Guard:
    """Writes files whole. Even with `overwrite`, it keeps the inputs and its own outputs."""

    def __init__(self, inputs: Iterable[Path] = (), overwrite: bool = False) -> None:
        self._inputs = {identity for path in inputs if (identity := _identity(path))}
        self._overwrite = overwrite
        self._outputs: set[tuple[int, int] | None] = set()
        self._ledgers: dict[Path, _Ledger] = {}

    def is_input(self, path: Path) -> bool:
        return _identity(path) in self._inputs

    def is_unchanged(self, path: Path) -> bool:
        """Whether a command wrote it, and it is still as it was."""
        entry = path.is_file() and self._ledger(path).latest(path.name, path.read_bytes())
        return bool(entry and entry.origin != BY_A_PROGRAM) and not self.is_input(path)

    def origin_of(self, path: Path) -> str | None:
        """What the file was made from, whether or not somebody has corrected it since."""
        if not path.is_file() or self.is_input(path):
            return None
        ledger = self._ledger(path)
        entry = ledger.latest(path.name, path.read_bytes()) or ledger.latest(path.name)
        return entry.origin if entry else None

    def check(self, path: Path, content: bytes | None = None, origin: str = BY_A_COMMAND) -> None:
        """Raises if writing `content` there would lose something."""
        if self.is_input(path):
            raise FormatError(f"{path}: is an input, and is never overwritten. Choose another -o.")
        if _identity(path) in self._outputs:
            raise FormatError(f"{path}: two documents would go here. Rename one.")
        if self._overwrite or not path.is_file() or (present := path.read_bytes()) == content:
            return
        ledger = self._ledger(path)
        entry = ledger.latest(path.name, present)
        if entry and (entry.origin != BY_A_PROGRAM or origin == BY_A_PROGRAM):
            return
        was_ours = entry is None and ledger.latest(path.name)
        cause = "has changed since Maillon wrote it" if was_ours else "was not written by Maillon"
        remedy = "overwrite=True" if origin == BY_A_PROGRAM else "--overwrite"
        raise FormatError(
            f"{path}: {cause}, so it is kept. Write somewhere else, or replace it with {remedy}."
        )

    def write(self, files: dict[Path, bytes], origin: str = BY_A_COMMAND) -> None:
        """All of the files, or none. `origin` is one word for what they were made from."""
        try:
            needed = {}
            for path, content in files.items():
                if not self._is_glozz_input(path, content):
                    self.check(path, content, origin)
                    needed[path] = content
            for path, content in reversed(needed.items()):  # the main file comes last
                self._ledger(path).add(path.name, content, origin)
                write_whole(path, content)
                self._outputs.add(_identity(path))
        except OSError as error:
            raise _unwritable(path, error) from error

    def _is_glozz_input(self, path: Path, content: bytes) -> bool:
        """Annotating talk.ac in its own folder writes talk.aa, and the very same talk.ac."""
        return path.suffix == ".ac" and self.is_input(path) and path.read_bytes() == content

    def _ledger(self, path: Path) -> _Ledger:
        if path.parent not in self._ledgers:
            self._ledgers[path.parent] = _Ledger(path.parent)
        return self._ledgers[path.parent]


def _unwritable(path: Path, error: OSError) -> FormatError:
    may_be_open = isinstance(error, PermissionError) and os.path.isfile(path)
    remedy = (
        "If Excel or another program has it open, close it" if may_be_open else "Put that right"
    )
    return FormatError(
        f"{path}: cannot be written: {error.strerror}. {remedy}, or choose another -o."
    )


def short_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_HASH_LENGTH]


def _hash_of_name(name: str) -> str:
    return short_hash(name.encode("utf-8", "surrogatepass"))


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
