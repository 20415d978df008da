"""One document under review, and the JSON file that keeps it."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from glozz_io import Document
from glozz_io.disk.atomic import write_whole
from glozz_io.disk.guard import short_hash
from glozz_io.disk.source import Options, Source
from glozz_io.files.reading import read_source
from glozz_io.formats.maillon_json import json_files
from glozz_io.text.offsets import Utf16
from maillon.corpus.passages import Passages
from maillon.web.proposals import ready_for_review
from maillon.web.steps import Step, Steps
from maillon.web.tables import Tables
from recommender.errors import StoreError
from recommender.store.records import digest


@dataclass(frozen=True)
class State:
    """A document's work at one moment. It is on disk, and it never changes."""

    tables: Tables
    steps: Steps
    revision: str
    """The hash of the file."""

    @property
    def document(self) -> Document:
        return self.tables.document

    @property
    def units(self) -> Utf16:
        return self.tables.passages.units


class DocumentFile:
    """If another program changes the file, the editor goes on from that."""

    def __init__(self, path: Path, annotator: str | None, options: Options) -> None:
        self.path = path
        self._annotator = annotator
        self._limits = options.limits
        self._scheme = options.scheme
        self._lock = threading.RLock()
        self._state: State | None = None
        self._stamp: tuple[int, ...] | None = None

    def state(self) -> State:
        with self._lock:
            stamp = _stamp_of(self.path)
            if self._state is None or stamp not in (None, self._stamp):
                self._state = self._read()
                self._stamp = stamp
            return self._state

    def peek(self) -> State:
        """The same, for those who go through every document: it keeps none in memory."""
        with self._lock:
            return self.state() if self._state else self._read()

    def take(
        self, steps: list[Step], needed: Sequence[list[str]] = ()
    ) -> tuple[State, State, dict[int, str]]:
        """Returns the states before and after, and by rank, why each refused step was."""
        with self._lock:
            before = self.state()
            outcome = before.steps.take(before.tables, steps, needed)
            content = content_of(outcome.tables.document)
            try:
                write_whole(self.path, content, durable=True)
            except OSError as error:
                raise StoreError(
                    f"{self.path}: cannot be written: {error.strerror}. Make room on the disk, or "
                    "close the program that has it open."
                ) from error
            self._state = State(outcome.tables, before.steps, short_hash(content))
            self._stamp = _stamp_of(self.path)
            return before, self._state, outcome.refusals

    def text_hash(self) -> str:
        """Of its text and its place."""
        return digest(f"{self.path.resolve()}\0{self.state().document.text}")

    def unload(self) -> None:
        with self._lock:
            self._state = None

    def _read(self) -> State:
        source = Source.open(self.path, Options(limits=self._limits))
        documents = read_source(source)
        if len(documents) != 1:
            raise source.error(None, "has to hold one document. Move it away.")
        document = ready_for_review(documents[0])
        document.scheme = self._scheme or document.scheme
        document.author = self._annotator or document.author
        tables = Tables(document, Passages(document))
        return State(tables, Steps(tables), short_hash(source.data))


def content_of(document: Document) -> bytes:
    return json_files.write(document).files[".json"]


def _stamp_of(path: Path) -> tuple[int, ...] | None:
    """None if it is gone. The next change then writes it again."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
