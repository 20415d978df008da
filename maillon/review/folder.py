"""The folder that keeps a review: a JSON document for each input, to resume from."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from glozz_io import Document, FormatError, MaillonError, UsageError
from glozz_io.disk.guard import Guard
from glozz_io.files.document_ids import safe_id
from glozz_io.files.writing import Destination, Output
from glozz_io.scheme.review_notes import REVIEW
from glozz_io.scheme.usage import Usage
from glozz_io.text.segmentation import with_tokens
from maillon.batch.inputs import Batch, say
from maillon.review.conversion import Conversion
from maillon.review.document_file import DocumentFile, State, content_of
from maillon.review.proposals import Proposals, set_apart
from maillon.review.recordings import recording_beside
from recommender.store.records import digest

_MARK = ".maillon-review"
_MOST_LOADED = 8


@dataclass
class Entry:
    """A document of the review."""

    id: str
    file: DocumentFile
    proposals: Proposals
    recording: Path | None
    progress: tuple[int, int] = (0, 0)
    revision: str = ""
    is_changed: bool = False
    """Whether anybody has worked on it here."""

    def note(self, state: State) -> None:
        self.progress = state.conversion.progress(state.work)
        self.revision = state.revision


class Folder:
    """One process has it at a time."""

    def __init__(self, batch: Batch, output: Output) -> None:
        if not Destination(output).is_folder:
            raise UsageError(f"{output.path}: a review needs a folder. Give -o one.")
        assert output.path is not None
        self.path = output.path
        self.annotator = batch.options.annotator
        self.entries: dict[str, Entry] = {}
        self.usage = Usage()
        """Of the documents as they stood when they were opened."""
        self._loaded: list[Entry] = []
        self._batch = batch
        self._guard = Guard(batch.inputs.protected)
        self._overwriting = Guard(batch.inputs.protected, output.overwrite)
        self._lock = FileLock(self.path / f"{_MARK}.lock", thread_local=False)

    def open(self) -> Iterator[Document]:
        """Reads the inputs, and yields each document as it now stands."""
        for document in self._batch.distinct_documents():
            self._claim()
            try:
                entry = self._entry(document)
                state = entry.file.peek()
            except FormatError as error:
                self._batch.fail(error)
                continue
            entry.note(state)
            self.usage.add(replace(state.document, scheme=document.scheme or state.document.scheme))
            self.usage.add_values(proposal.mention for proposal in entry.proposals.mentions)
            self.entries[entry.id] = entry
            yield state.document
        if not self.entries:
            raise MaillonError("There is nothing to review, since no document could be opened.")

    def close(self) -> None:
        self._lock.release()

    def identity(self) -> str:
        """A copy of the folder has another, and so has a new folder in the same place."""
        mark = self.path / _MARK
        if not mark.is_file():
            mark.write_text(secrets.token_hex(8), "ascii")
        return digest(f"{self.path.resolve()} {mark.read_bytes()!r}")[:12]

    def keep_loaded(self, entry: Entry) -> None:
        """Only the documents that were opened last stay in memory."""
        older = [other for other in self._loaded if other is not entry]
        for other in older[:-_MOST_LOADED]:
            other.file.unload()
        self._loaded = [*older[-_MOST_LOADED:], entry]

    def _claim(self) -> None:
        try:
            if not self._lock.is_locked:
                self._lock.acquire(timeout=0)
        except Timeout as error:
            raise MaillonError(
                f"{self.path}: another maillon review has it open. Use that one, or stop it."
            ) from error

    def _file(self, path: Path) -> DocumentFile:
        return DocumentFile(path, self.annotator, self._batch.options)

    def _entry(self, document: Document) -> Entry:
        document = with_tokens(document)
        own, proposals = set_apart(document)
        conversion = Conversion(own)
        first = conversion.document_of(conversion.first_work, document.annotator or self.annotator)
        name = safe_id(document.id)
        file = self._file(self.path / f"{name}.json")
        is_timed = any(utterance.start_time is not None for utterance in document.utterances)
        recording = recording_beside(self._batch.file_of[document.id]) if is_timed else None
        entry = Entry(name, file, proposals, recording)
        earlier = _earlier_review(file)
        try:
            # A guard replaces only what nobody has changed. Not even --overwrite undoes a review.
            (self._guard if earlier else self._overwriting).write({file.path: content_of(first)})
        except FormatError:
            if not earlier:
                raise
            entry.is_changed = True
            if earlier.text != document.text:
                say(f"note: {file.path}: your work goes on here, though the input's text differs")
                entry.proposals = Proposals([])
        return entry


def _earlier_review(file: DocumentFile) -> Document | None:
    if not file.path.is_file():
        return None
    try:
        document = file.peek().document
    except FormatError:
        return None  # which the guard keeps, and reports
    return document if REVIEW in document.source else None
