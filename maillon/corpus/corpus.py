"""The folder that keeps a review: a JSON document for each input, to resume from."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from glozz_io import Document, FormatError, MaillonError, UsageError
from glozz_io.files.writing import Destination, Output
from glozz_io.scheme.usage import Usage
from maillon.batch.inputs import Batch, say
from maillon.corpus.document_file import DocumentFile, State
from maillon.corpus.recordings import recording_beside
from maillon.corpus.resuming import Resumption, Start
from maillon.web.proposals import Proposals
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
    lacks_input: bool = False
    progress: tuple[int, int] = (0, 0)
    revision: str = ""
    is_changed: bool = False
    """Whether anybody has worked on it here."""

    def note(self, state: State) -> None:
        self.progress = state.tables.passages.progress(state.document)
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
        self._overwrite = output.overwrite
        self._lock = FileLock(self.path / f"{_MARK}.lock", thread_local=False)

    @property
    def failures(self) -> list[MaillonError]:
        """Why some inputs, or some of the folder's own files, could not be opened."""
        return self._batch.failures

    def open(self) -> Iterator[Document]:
        """Reads the inputs, and yields each document as it now stands."""
        is_given = self._leave_out_own_files()
        self._claim()
        resumption = Resumption(
            self.path, self._batch, self._overwrite, lambda note: say(f"note: {note}")
        )
        for start in resumption.starts(self._batch.distinct_documents(), is_given):
            try:
                yield self._enter(start, lacks_input=not (start.input or is_given))
            except FormatError as error:
                self._batch.fail(error)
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
            self._lock.acquire(timeout=0)
        except Timeout as error:
            raise MaillonError(
                f"{self.path}: another maillon review has it open. Use that one, or stop it."
            ) from error
        self.identity()

    def _leave_out_own_files(self) -> bool:
        """They are work to go on from, and no inputs. Says whether any was given as one."""
        found, place = self._batch.inputs, self.path.resolve()

        def is_own(path: Path) -> bool:
            return path.suffix == ".json" and path.resolve().parent == place

        own = list(filter(is_own, found.files))
        if own and not (self.path / _MARK).is_file():
            raise UsageError(
                f"{own[0]}: is an input, and a review never changes one. Give -o another folder."
            )
        for path in own:
            del found.files[path]
        found.protected = [path for path in found.protected if not is_own(path)]
        return bool(own)

    def _enter(self, start: Start, lacks_input: bool) -> Document:
        file, given = DocumentFile(start.path, self.annotator, self._batch.options), start.input
        state, recording = file.peek(), None
        if given and any(utterance.start_time is not None for utterance in given.utterances):
            recording = recording_beside(self._batch.file_of[given.id])
        entry = Entry(start.path.stem, file, start.proposals, recording, lacks_input)
        entry.is_changed = start.is_resumed
        entry.note(state)
        scheme = given.scheme if given and given.scheme else state.document.scheme
        self.usage.add(replace(state.document, scheme=scheme))
        self.usage.add_values(proposal.mention for proposal in entry.proposals.mentions)
        self.entries[entry.id] = entry
        if lacks_input:
            say(f"note: {start.path}: its input is gone, and your work on it is still listed")
        return state.document
