"""One person's folder of work: a JSON document for each input, with one scheme and one cast."""

from __future__ import annotations

import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from cachetools import LRUCache
from filelock import FileLock, Timeout

from glozz_io import Document, FormatError, MaillonError, UsageError
from glozz_io.disk.guard import Guard
from glozz_io.disk.source import Options
from glozz_io.document import CastRow, Scheme
from glozz_io.editing.authorship import holds_work, is_predicted
from glozz_io.files.writing import Destination, Output
from glozz_io.messages import N_
from glozz_io.privacy.blind import is_blind
from glozz_io.scheme.usage import Usage
from glozz_io.text.plurals import counted
from maillon.batch.inputs import Batch
from maillon.corpus.cast_names import Renamings, renamings, with_cast
from maillon.corpus.cast_versions import Rows
from maillon.corpus.document_file import Common, DocumentFile, State, ready_for_work
from maillon.corpus.folder_cast import FolderCast
from maillon.corpus.guidelines import guidelines_among
from maillon.corpus.passages import Passages, Standing
from maillon.corpus.record import RecordFile
from maillon.corpus.recordings import recording_beside
from maillon.corpus.resuming import Resumption, Start
from maillon.corpus.source_text import SourceText
from maillon.corpus.summaries import (
    Given,
    Pair,
    Reading,
    Remark,
    Summaries,
    Summary,
    misfits_in,
    remark_on,
    text_key,
)
from model.choice import model_for_signs
from recommender.store.records import digest

_MARK = ".maillon-review"
_MOST_LOADED = 8
_REMEMBERED_CASTS = 50


@dataclass
class Entry:
    """A document of the corpus."""

    id: str
    file: DocumentFile
    summary: Summary
    """As it was when the corpus was opened."""
    standing: Standing
    keys: dict[str, str]
    """By its id, and by the one that it had before its input was renamed, a hash of its place."""
    proposed: Document | None = None
    """Its file or its input, if a model's suggestions came with either."""
    recording: Path | None = None
    lacks_input: bool = False
    changed_input: Document | None = None
    """Its input, if that has been corrected elsewhere, until she takes that text or declines it."""
    is_changed: bool = False
    """Whether anybody has worked on it here."""
    source: Path | None = None
    is_blind: bool = False
    misfits: Counter[str] = field(default_factory=Counter)
    """What it has that the scheme does not."""

    @property
    def input_differs(self) -> bool:
        return self.changed_input is not None

    @property
    def progress(self) -> tuple[int, int]:
        return self.standing.progress

    @property
    def is_story(self) -> bool:
        """Whether it is written, and may get suggestions: the proposed cast then applies to it."""
        return not (self.is_blind or self.summary.is_speech)

    def change(
        self, edited: Callable[[State], Document], passages: Passages | None = None
    ) -> tuple[State, State]:
        before, after = self.file.change(edited, passages=passages)
        self.is_changed = True
        self.note(after)
        return before, after

    def note(self, state: State) -> None:
        self.standing = state.passages.standing(state.document)
        if self.misfits:  # no edit can add one
            self.misfits = misfits_in(state.document)


_Entered = tuple[Entry, Given | None, float]
"""With its input's document, and the time at which its file was last written. 0 for a new one."""


class Corpus:
    """One process has it at a time."""

    def __init__(self, batch: Batch, output: Output) -> None:
        if not Destination(output).is_folder:
            raise UsageError(N_("{path}: a review needs a folder. Give -o one.", path=output.path))
        assert output.path is not None
        self.path = output.path
        self.entries: dict[str, Entry] = {}
        self.notes: list[str] = []
        """What a person should know of its opening."""
        self.remarks: dict[Path, list[Remark]] = {}
        """What reading each input had to say."""
        self.usage = Usage()
        """Of the documents as they stood when they were opened."""
        self.fitting_model = ""
        """The name of the shipped one that suits them."""
        self.record = RecordFile(self.path)
        self.summaries = Summaries(self.path, batch.options)
        self.cast = FolderCast(self.path, self._open_to_suggestions)
        self._renamed: LRUCache[object, dict[str, Renamings]] = LRUCache(_REMEMBERED_CASTS)
        """By the casts before and after a change, what it renamed in each document."""
        self._common = Common(batch.options.limits, batch.options.annotator, batch.options.scheme)
        self._loaded: list[Entry] = []
        self._batch = batch
        self._overwrite = output.overwrite
        self._lock = FileLock(self.path / f"{_MARK}.lock", thread_local=False)

    @property
    def name(self) -> str:
        return self.path.resolve().name

    @property
    def failures(self) -> list[MaillonError]:
        """Why some inputs, or some of the folder's own files, could not be opened."""
        return self._batch.failures

    @property
    def options(self) -> Options:
        return self._batch.options

    @property
    def input_folders(self) -> list[Path]:
        return [path for path in self._batch.paths if path.is_dir()]

    @property
    def input_of(self) -> dict[str, Path]:
        """By document, the file that it came from, or else its own."""
        return {e.id: self._batch.file_of.get(e.id, e.file.path) for e in self.entries.values()}

    @property
    def scheme(self) -> Scheme | None:
        """The one that was declared last."""
        return self._common.scheme

    def open(self) -> None:
        """Reads the inputs and the files of work that have changed since it was last opened."""
        is_given = self._leave_out_work_folders()
        self._claim()
        resumption = Resumption(self.path, self._batch, self._overwrite, self.notes)
        declarations: list[tuple[float, Scheme]] = []
        carried: list[CastRow] = []
        incoming: list[CastRow] = []
        for entry, given, modified in self._enter_all(resumption, is_given):
            if scheme := entry.summary.scheme or (given and given.scheme):
                declarations.append((modified, scheme))
            carried += entry.summary.cast if modified else []
            incoming += given.cast if given else []
        if not self.entries:
            raise MaillonError(N_("There is nothing to review, since no document could be opened."))
        if declarations and not self.scheme:
            self._common.scheme = max(declarations, key=lambda declaration: declaration[0])[1]
        earlier = self.cast.open(carried, incoming, self._batch.options.cast, self.notes)
        guard, signs = Guard(self._batch.inputs.protected), Counter[str]()
        for entry in self.entries.values():
            signs.update(entry.summary.model_signs)
            if self.scheme and entry.summary.scheme != self.scheme:
                entry.misfits = misfits_in(self._rewrite(entry, replace, guard))
            if self.cast.rows or entry.summary.cast:
                self._give_cast_once(entry, earlier, guard)
        self.fitting_model = model_for_signs(signs)
        self.usage.declare(self.scheme)
        self._note_misfits()

    def change_cast(self, rows: list[CastRow]) -> None:
        """In every document. Going back to the cast before gives back the names that it changed."""
        with self.cast.lock:
            before, guard = self.cast.rows, Guard(self._batch.inputs.protected)
            old, new = (frozenset((r.wording, r.character) for r in own) for own in (before, rows))
            undone = self._renamed.pop((new, old), {})
            renamed = {}
            for entry in self.entries.values():
                known = _reversed(undone.get(entry.id, {}))
                renamed[entry.id] = self._give_cast(entry, before, rows, guard, known)
            self.cast.replace_rows(rows)
            self._renamed[old, new] = renamed

    def guidelines(self) -> Path | None:
        return guidelines_among([self.path, *self._batch.paths])

    def rewrite(self, entry: Entry, edited: Callable[[Document], Document]) -> None:
        """A change that is nobody's work."""
        self._rewrite(entry, edited, Guard(self._batch.inputs.protected))

    def misfits(self) -> Counter[str]:
        return sum((entry.misfits for entry in self.entries.values()), Counter[str]())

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

    def _open_to_suggestions(self) -> Iterator[Document]:
        for entry in self.entries.values():
            with suppress(FormatError):  # its own page says what is wrong with it
                if not is_blind(document := entry.file.peek().document):
                    yield document

    def _give_cast_once(self, entry: Entry, before: Rows, guard: Guard) -> None:
        """A file that has had this cast, and has not changed since, is not read."""

        def give() -> bool:
            self._give_cast(entry, before, self.cast.rows, guard, {})
            return True

        self.summaries.index.get("cast", [entry.file.path], bool, give, (before, self.cast.rows))

    def _give_cast(
        self, entry: Entry, before: Rows, rows: Rows, guard: Guard, known: Renamings
    ) -> Renamings:
        renamed: dict[str, tuple[str | None, str | None]] = {}

        def edited(document: Document) -> Document:
            renamed.update({**renamings(document, before, rows), **known})
            return with_cast(document, rows, renamed)

        with suppress(FormatError):  # a file that was damaged meanwhile gets it at the next start
            self._rewrite(entry, edited, guard)
        return renamed

    def _rewrite(
        self, entry: Entry, edited: Callable[[Document], Document], guard: Guard
    ) -> Document:
        """A file that nobody had changed still counts as such."""
        path = entry.file.path
        origin = guard.origin_of(path) if guard.is_unchanged(path) else None
        before, after = entry.file.change(lambda state: edited(state.document), is_work=False)
        if origin and after is not before:
            guard.adopt(path, origin, holds_work(after.document))
        if all(entry is not other for other in self._loaded):
            entry.file.unload()
        return after.document

    def _claim(self) -> None:
        try:
            self._lock.acquire(timeout=0)
        except Timeout as error:
            raise MaillonError(
                N_(
                    "{path}: another maillon review has it open. Use that one, or stop it.",
                    path=self.path,
                )
            ) from error
        self.identity()

    def _leave_out_work_folders(self) -> bool:
        """Its own files are work to go on from, and no inputs. Says whether any was given as one.

        A colleague's folder is no input either, where it only happens to lie among the texts.
        """
        found, place = self._batch.inputs, self.path.resolve()

        def is_own(path: Path) -> bool:
            return path.suffix == ".json" and path.resolve().parent == place

        own = list(filter(is_own, found.files))
        if own and not is_corpus(self.path):
            raise UsageError(
                N_(
                    "{own}: is an input, and a review never changes one. Give -o another folder.",
                    own=own[0],
                )
            )
        for path in own:
            del found.files[path]
        found.protected = [path for path in found.protected if not is_own(path)]
        nested = [path for path, subfolder in found.files.items() if subfolder.parts]
        others = [path for path in nested if is_corpus(path.parent)]
        if len(others) < len(found.files):
            for path in others:
                del found.files[path]
            for folder in sorted({path.parent for path in others}):
                self.notes.append(f"{folder}: skipped, as it is the folder of another review")
        return bool(own)

    def _enter_all(self, resumption: Resumption, is_given: bool) -> Iterator[_Entered]:
        """The inputs that are known, the other inputs, and then the work that no input matches."""
        yield from self._enter_known_inputs(resumption)
        yield from self._enter_other_inputs(resumption)
        for path in resumption.unclaimed():
            summary = self.summaries.of_file(path)
            if summary is None or summary.is_predicted or SourceText(path).path.exists():
                start = resumption.start_without_input(path)
                if start and (is_given or start.has_work):
                    yield self._enter_start(start, resumption.guard, lacks_input=not is_given)
            elif is_given or summary.holds_work:
                entry = self._enter(path, summary, None, lacks_input=not is_given)
                yield entry, None, path.stat().st_mtime

    def _enter_known_inputs(self, resumption: Resumption) -> Iterator[_Entered]:
        for file in () if self._overwrite else self._batch.inputs.files:
            recalled = self.summaries.recall(file)
            if recalled and all(resumption.is_unclaimed(pair.name) for pair in recalled[0].pairs):
                reading, summaries = recalled
                self._batch.pass_over(file, {p.given.id: p.given.content for p in reading.pairs})
                self.remarks[file] = reading.remarks
                for pair, summary in zip(reading.pairs, summaries, strict=True):
                    resumption.claim(path := self.path / pair.name)
                    entry = self._enter(path, summary, pair.given)
                    entry.is_changed = summary.holds_work
                    yield entry, pair.given, path.stat().st_mtime

    def _enter_other_inputs(self, resumption: Resumption) -> Iterator[_Entered]:
        """An input is remembered if all of its documents came in, and need nothing more of it."""
        pairs = defaultdict[Path, list[Pair]](list)
        for start in resumption.starts(self._batch.distinct_documents()):
            entry, given, modified = self._enter_start(start, resumption.guard)
            if given and entry.source and not (entry.proposed or entry.input_differs):
                pair = Pair(given, start.path.name, entry.summary.key, entry.summary.origin)
                pairs[entry.source].append(pair)
            yield entry, given, modified
        for file, diagnostics in self._batch.diagnostics.items():
            self.remarks[file] = list(map(remark_on, diagnostics))
        for file, own in pairs.items():
            if len(own) == self._batch.counts[file]:
                self.summaries.remember(file, Reading(own, self.remarks[file]))

    def _enter_start(self, start: Start, guard: Guard, lacks_input: bool = False) -> _Entered:
        document, given = ready_for_work(start.document), start.input
        summary = self.summaries.of_document(start.path, document, start.revision, guard)
        known = Given.of(given) if given else None
        is_cut_as_asked = not self.options.speakers or self.options.unwrap is not None
        has_changed = given and SourceText(start.path).has_changed(document, given, is_cut_as_asked)
        entry = self._enter(start.path, summary, known, lacks_input, given if has_changed else None)
        if start.former_path:
            entry.keys[start.former_path.stem] = text_key(start.former_path, document)
        entry.is_changed = start.is_resumed
        sources = [document] if given is None else [document, given]
        entry.proposed = next(filter(is_predicted, sources), None)
        if entry.proposed and entry.proposed is given:
            self.usage.add_values(mention for mention in given.mentions if mention.suggested)
        return entry, known, start.modified

    def _enter(
        self,
        path: Path,
        summary: Summary,
        given: Given | None,
        lacks_input: bool = False,
        changed_input: Document | None = None,
    ) -> Entry:
        file, keys = DocumentFile(path, self._common), {path.stem: summary.key}
        entry = Entry(path.stem, file, summary, summary.standing, keys, is_changed=True)
        entry.lacks_input, entry.changed_input = lacks_input, changed_input
        entry.is_blind, entry.misfits = summary.is_blind, Counter(summary.misfits)
        if given:
            entry.source = self._batch.file_of[given.id]
            entry.recording = recording_beside(entry.source) if given.has_times else None
        self.usage.include(summary.usage)
        self.entries[entry.id] = entry
        self.notes += self._remarks_on(entry)
        return entry

    def _remarks_on(self, entry: Entry) -> Iterator[str]:
        path, author, summary = entry.file.path, self._common.author, entry.summary
        if entry.lacks_input:
            yield f"{path}: its input is gone, and your work on it is still listed"
        if entry.input_differs:
            yield (
                f"{path}: its input's text has changed, or is now read differently. Open it to "
                "see the differences, and to carry your work onto the new text"
            )
        if author and summary.author not in (None, author) and summary.holds_work:
            yield f"{path}: is the work of {summary.author}. Once changed, it is {author}'s"

    def _note_misfits(self) -> None:
        if misfits := self.misfits():
            listed = ", ".join(f"{what} ({count})" for what, count in misfits.most_common(10))
            self.notes.append(
                f"{counted(misfits.total(), 'annotation')} outside the scheme, and kept: {listed}. "
                f"For their places, run: maillon check {self.path}"
            )


def is_corpus(folder: Path) -> bool:
    return (folder / _MARK).is_file()


def _reversed(renamed: Renamings) -> Renamings:
    return {entity: (new, old) for entity, (old, new) in renamed.items()}
