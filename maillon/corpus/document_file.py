"""One document of a corpus, and the JSON file that keeps it."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from glozz_io import Coverage, Document, Limits
from glozz_io.disk.atomic import write_whole
from glozz_io.disk.guard import short_hash
from glozz_io.disk.source import Options, Source
from glozz_io.document import Scheme
from glozz_io.editing.authorship import worked_stretches
from glozz_io.files.reading import read_source
from glozz_io.formats.maillon_json import json_files
from glozz_io.messages import N_
from glozz_io.text.coverage import stopping_point
from glozz_io.text.segmentation import with_tokens
from maillon.corpus.passages import Passages
from recommender.errors import StoreError


@dataclass(frozen=True)
class State:
    """A document at one moment. It is on disk, and it never changes."""

    document: Document
    passages: Passages
    """The same object for as long as the file is not read again, nor its text corrected."""
    revision: str
    """The hash of the file."""


@dataclass
class Common:
    """What holds for every document of a corpus, whatever its file says."""

    limits: Limits
    author: str | None
    scheme: Scheme | None


class DocumentFile:
    """If another program changes the file, the work goes on from that."""

    def __init__(self, path: Path, common: Common) -> None:
        self.path = path
        self._common = common
        self._lock = threading.RLock()
        self._state: State | None = None
        self._stamp: tuple[int, ...] | None = None
        self._credited: str | None = None
        """The author that the file names."""

    @property
    def is_loaded(self) -> bool:
        return self._state is not None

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

    def change(
        self,
        edited: Callable[[State], Document],
        is_work: bool = True,
        passages: Passages | None = None,
    ) -> tuple[State, State]:
        """Returns the states before and after, once the latter is on disk.

        What only follows from work in another document leaves this one's author as it is.
        `passages` are those of an earlier text that it goes back to.
        """
        with self._lock:
            before = self.state()
            document = edited(before)
            if not is_work and document is before.document:
                return before, before
            author = document.author if is_work else self._credited
            content = content_of(replace(document, author=author))
            write_durably(self.path, content)
            self._credited = author
            passages = passages or before.passages
            passages = passages if passages.fit(document) else Passages(document)
            self._state = State(document, passages, short_hash(content))
            self._stamp = _stamp_of(self.path)
            return before, self._state

    def stamp(self) -> tuple[int, ...] | None:
        """It changes with the file, whoever changes that."""
        return _stamp_of(self.path)

    def modified(self) -> int:
        """When, in nanoseconds. 0 if it is gone."""
        return stamp[1] if (stamp := self.stamp()) else 0

    def unload(self) -> None:
        with self._lock:
            self._state = None

    def _read(self) -> State:
        source = Source.open(self.path, Options(limits=self._common.limits))
        documents = read_source(source)
        if len(documents) != 1:
            raise source.error(None, N_("has to hold one document. Move it away."))
        document = ready_for_work(documents[0])
        document.scheme = self._common.scheme or document.scheme
        self._credited = document.author
        document.author = self._common.author or document.author
        return State(document, Passages(document), short_hash(source.data))


def ready_for_work(document: Document) -> Document:
    """It says in so many words how far the work has got, and which chains are still to choose."""
    worked = worked_stretches(document)
    if worked is None and not document.mentions:
        worked = []
    elif worked is None and (end := stopping_point(document)) is not None:
        worked = [(0, end)]
    ready = replace(with_tokens(document), annotated=Coverage(ranges=worked))
    if not document.annotated.chains:
        ready.mentions = [replace(m, chain_unknown=m.referring) for m in document.mentions]
    return ready


def content_of(document: Document) -> bytes:
    return json_files.write(document).files[".json"]


def write_durably(path: Path, content: bytes) -> None:
    try:
        write_whole(path, content, durable=True)
    except OSError as error:
        raise StoreError(
            N_(
                "{path}: cannot be written: {cause}. Make room on the disk, or close the program "
                "that has it open.",
                path=path,
                cause=error,
            )
        ) from error


def _stamp_of(path: Path) -> tuple[int, ...] | None:
    """None if it is gone. The next change then writes it again."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
