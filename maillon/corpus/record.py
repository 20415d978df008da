"""What a person has said of her corpus as a whole, and her pace. A hidden file keeps it."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Literal

import msgspec

from glozz_io.disk.guard import keep_copy
from maillon.corpus.document_file import write_durably

_FILE = ".maillon-corpus"


class Effort(msgspec.Struct):
    """The time that she has spent in the editor, and what she has confirmed in it."""

    seconds: float = 0.0
    letters: float = 0.0


class Record(msgspec.Struct):
    """What the file holds."""

    format: Literal["maillon-corpus/1"] = "maillon-corpus/1"
    blind_share: float = 0.0
    seen: list[str] = []
    """The documents that she has opened. They no longer become blind, nor cease to be."""
    assisted: Effort = msgspec.field(default_factory=Effort)
    blind: Effort = msgspec.field(default_factory=Effort)
    names: dict[str, str] = {}
    """Each name's replacement, for publishing."""
    title: str = ""
    authors: list[str] = []
    licence: str = ""


class RecordFile:
    """Any thread may use it."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / _FILE
        self._lock = threading.RLock()

    def read(self) -> Record:
        with self._lock:
            try:
                return msgspec.json.decode(self._path.read_bytes(), type=Record)
            except FileNotFoundError:
                return Record()
            except (msgspec.DecodeError, UnicodeDecodeError):
                keep_copy(self._path)
                self._path.unlink()
                return Record()

    @contextmanager
    def changing(self) -> Iterator[Record]:
        with self._lock:
            before = self.read()
            yield (after := deepcopy(before))
            if after != before:
                write_durably(self._path, msgspec.json.encode(after))
