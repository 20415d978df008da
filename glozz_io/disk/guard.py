"""Writing files without replacing anybody's work.

Maillon replaces only what it wrote itself, and nobody has changed since. To know which files those
are, each folder that it writes to has a hidden ledger, with a line for each file written there. The
ledger holds hashes only, and moves with its folder. Without it, every file counts as somebody's.

That Maillon wrote a file does not make its annotations Maillon's. So the ledger also says where a
person's work came from, and only a later state of the same work replaces it.
"""

from __future__ import annotations

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from glozz_io.disk.atomic import write_whole
from glozz_io.errors import FormatError
from glozz_io.messages import N_

LEDGER = ".maillon-written"
BY_A_PROGRAM = "program"
"""The origin of what `glozz_io.write` writes. It may hold corrections, which commands keep."""
BY_A_COMMAND = "command"
NO_WORK = "none"
"""In place of where a person's work came from, for a file that holds none."""
COPY_SUFFIX = ".bak"
_HASH_LENGTH = 24


@dataclass(frozen=True)
class _Entry:
    """One writing of one file."""

    content: str
    origin: str
    work: str | None = None
    """None where the ledger does not say."""


class _Ledger:
    """Lines are only ever added, so several processes can write to one folder."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / LEDGER
        self._entries: defaultdict[str, list[_Entry]] = defaultdict(list)
        lines = self._path.read_text("ascii", "replace").splitlines() if self._path.exists() else []
        for fields in map(str.split, lines):
            if len(fields) in (3, 4):
                self._entries[fields[0]].append(_Entry(*fields[1:]))

    def latest(self, name: str, content: bytes | None = None) -> _Entry | None:
        """The last writing of this file, or the last one that gave it this content."""
        entries = reversed(self._entries[_hash_of_name(name)])
        wanted = None if content is None else short_hash(content)
        return next((entry for entry in entries if wanted in (None, entry.content)), None)

    def add(self, name: str, content: bytes, origin: str, work: str) -> None:
        key = _hash_of_name(name)
        entry = _Entry(short_hash(content), origin, work)
        if self.latest(name) != entry:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="ascii") as file:
                file.write(f"{key} {entry.content} {entry.origin} {entry.work}\n")
            self._entries[key].append(entry)


class Guard:
    """Writes files whole.

    Even with `overwrite`, it keeps the inputs and its own outputs, and a copy of anybody's work.
    """

    def __init__(
        self,
        inputs: Iterable[Path] = (),
        overwrite: bool = False,
        holds_work: Callable[[Path], bool] = lambda path: False,
    ) -> None:
        self._holds_work = holds_work
        self._inputs = {identity for path in inputs if (identity := _identity(path))}
        self._overwrite = overwrite
        self._outputs: set[tuple[int, int] | None] = set()
        self._ledgers: dict[Path, _Ledger] = {}
        self.copies: list[Path] = []
        """Of the files that only `overwrite` let it replace."""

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

    def check(self, path: Path) -> None:
        """Raises if writing anything there would lose something."""
        self._needs_copy(path, None, BY_A_COMMAND, NO_WORK)

    def write(
        self, files: dict[Path, bytes], origin: str = BY_A_COMMAND, work: str = NO_WORK
    ) -> None:
        """All of the files, or none.

        `origin` is one word for what they were made from, and `work` one for where the person's
        work in them came from.
        """
        try:
            needs_copy = {}
            for path, content in files.items():
                if not self._is_glozz_input(path, content):
                    needs_copy[path] = self._needs_copy(path, content, origin, work)
            for path in reversed(needs_copy):  # the main file comes last
                if needs_copy[path]:
                    self.copies.append(keep_copy(path))
                self._ledger(path).add(path.name, files[path], origin, work)
                write_whole(path, files[path])
                self._outputs.add(_identity(path))
        except OSError as error:
            raise _unwritable(path, error) from error

    def adopt(self, path: Path, origin: str, holds_work: bool) -> None:
        """Records a file as it is, as if it had been made from `origin`."""
        work = origin if holds_work else NO_WORK
        self._ledger(path).add(path.name, path.read_bytes(), origin, work)

    def _needs_copy(self, path: Path, content: bytes | None, origin: str, work: str) -> bool:
        if self.is_input(path):
            raise FormatError(
                N_("{path}: is an input, and is never overwritten. Choose another -o.", path=path)
            )
        if _identity(path) in self._outputs:
            raise FormatError(N_("{path}: two documents would go here. Rename one.", path=path))
        if not path.is_file() or (present := path.read_bytes()) == content:
            return False
        cause = self._reason_to_keep(path, present, origin, work)
        if cause and not self._overwrite:
            raise FormatError(
                N_(
                    "{path}: {cause}, so it is kept. Write somewhere else, or move that file away.",
                    path=path,
                    cause=cause,
                )
            )
        return bool(cause)

    def _reason_to_keep(self, path: Path, present: bytes, origin: str, work: str) -> str | None:
        ledger = self._ledger(path)
        entry = ledger.latest(path.name, present)
        if entry is None and ledger.latest(path.name):
            return N_("has changed since Maillon wrote it")
        if entry is None or (entry.origin == BY_A_PROGRAM and origin != BY_A_PROGRAM):
            return N_("was not written by Maillon")
        if entry.work in (NO_WORK, work) or entry.origin == BY_A_PROGRAM:
            return None
        if work == NO_WORK and (entry.work or self._holds_work(path)):
            return N_("holds a person's annotations, which the new file lacks")
        if entry.work and origin != BY_A_PROGRAM:
            return N_("holds a person's annotations from other inputs")
        return None

    def _is_glozz_input(self, path: Path, content: bytes) -> bool:
        """Annotating talk.ac in its own folder writes talk.aa, and the very same talk.ac."""
        return path.suffix == ".ac" and self.is_input(path) and path.read_bytes() == content

    def _ledger(self, path: Path) -> _Ledger:
        if path.parent not in self._ledgers:
            self._ledgers[path.parent] = _Ledger(path.parent)
        return self._ledgers[path.parent]


def keep_copy(path: Path) -> Path:
    """Beside it, under a name that no command takes for a document."""
    stem = f"{path.name}.{datetime.now():%Y-%m-%d}"
    names = (path.with_name(f"{stem}-{number}{COPY_SUFFIX}") for number in count(1))
    copy = next(name for name in names if not name.exists())
    write_whole(copy, path.read_bytes(), durable=True)
    return copy


def _unwritable(path: Path, error: OSError) -> FormatError:
    may_be_open = isinstance(error, PermissionError) and os.path.isfile(path)
    remedy = (
        N_("If Excel or another program has it open, close it")
        if may_be_open
        else N_("Put that right")
    )
    return FormatError(
        N_(
            "{path}: cannot be written: {cause}. {remedy}, or choose another -o.",
            path=path,
            cause=error,
            remedy=remedy,
        )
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
