"""Matching a review's inputs with the files that its folder already holds.

Whatever command wrote such a file, the review goes on from its annotations.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from glozz_io import Document, FormatError, MaillonError
from glozz_io.disk.atomic import write_whole
from glozz_io.disk.guard import BY_A_COMMAND, NO_WORK, Guard, keep_copy, short_hash
from glozz_io.disk.source import Options, Source
from glozz_io.document import COREFERENCE_TYPES
from glozz_io.editing.authorship import holds_work, persons_work
from glozz_io.files.document_ids import folded, safe_id
from glozz_io.files.reading import read_source
from glozz_io.files.registry import by_content
from glozz_io.files.writing import provenance
from maillon.batch.inputs import Batch
from maillon.corpus.document_file import content_of
from maillon.web.proposals import Proposals, proposals_in, ready_for_review
from maillon.web.tables import without_new

_REVIEWED = "review-"


@dataclass(frozen=True)
class Start:
    """A file of the folder that is ready to be worked on."""

    path: Path
    proposals: Proposals
    input: Document | None
    is_resumed: bool


@dataclass(frozen=True)
class _Stored:
    """A file that was there before. A damaged one has no text."""

    path: Path
    text_hash: int | None = None
    holds_work: bool = False
    damage: FormatError | None = None


class Resumption:
    """One start of a review."""

    def __init__(
        self, folder: Path, batch: Batch, overwrite: bool, note: Callable[[str], None]
    ) -> None:
        self._folder = folder
        self._batch = batch
        self._overwrite = overwrite
        self._note = note
        self._guard = Guard(batch.inputs.protected)
        self._conflicts: list[str] = []
        found = (self._look_at(path) for path in sorted(folder.glob("[!.]*.json")))
        self._unclaimed = {folded(stored.path.stem): stored for stored in found if stored}

    def starts(self, inputs: Iterable[Document], lists_untouched: bool) -> Iterator[Start]:
        """Those of the inputs, and then the work that no input matches."""
        by_text = {stored.text_hash for stored in self._unclaimed.values()}
        undecided = []
        for document in inputs:
            named = self._unclaimed.get(folded(document.id))
            is_same = named and named.text_hash == hash(document.text)
            if is_same or not (named or hash(document.text) in by_text):
                yield from self._tried(document)
            else:
                undecided.append(document)  # until the others have claimed their own files
        for document in undecided:
            self._follow_renaming(document)
        for document in undecided:
            yield from self._tried(document)
        if self._conflicts:
            raise MaillonError("\n".join([*self._conflicts, self._ways_to_choose()]))
        for stored in self._unclaimed.values():
            if stored.damage:
                self._batch.fail(stored.damage)
            elif stored.holds_work or lists_untouched:
                yield Start(stored.path, proposals_in(self._earlier(stored)), None, is_resumed=True)

    def _look_at(self, path: Path) -> _Stored | None:
        """None for a JSON file of some other program."""
        try:
            document = self._read(path)
        except FormatError as error:
            is_ours = self._guard.origin_of(path) or b'"maillon/' in _head_of(path)
            remedy = "It is kept. Put a copy back, or move it away to start this document afresh."
            damage = FormatError(f"{path}: is damaged. {remedy} ({error})")
            return _Stored(path, damage=damage) if is_ours else None
        if document is None:
            return None
        return _Stored(path, hash(document.text), holds_work(document))

    def _read(self, path: Path) -> Document | None:
        source = Source.open(path, Options(limits=self._batch.options.limits))
        if source.data.rstrip().endswith((b"}", b"]")) and by_content(source) != "json":
            return None
        documents = read_source(source)
        return documents[0] if len(documents) == 1 else None

    def _earlier(self, stored: _Stored) -> Document:
        document = self._read(stored.path)
        assert document is not None
        return document

    def _follow_renaming(self, document: Document) -> None:
        """Gives it the file that has its text, unless its own name is taken by other work."""
        path = self._path_of(document)
        named = self._unclaimed.get(folded(document.id))
        alike = [s for s in self._unclaimed.values() if s.text_hash == hash(document.text)]
        is_free = not path.exists() or (named and self._guard.is_unchanged(path))
        if not alike or not is_free or (named and named.holds_work):
            return
        stored = max(alike, key=lambda stored: stored.holds_work)
        earlier, origin = self._earlier(stored), self._guard.origin_of(stored.path)
        write_whole(path, content_of(replace(earlier, id=document.id)), durable=True)
        self._guard.adopt(path, origin or BY_A_COMMAND, stored.holds_work)
        stored.path.unlink()
        del self._unclaimed[folded(stored.path.stem)]
        self._unclaimed[folded(document.id)] = replace(stored, path=path)
        if stored.holds_work:
            self._note(f"{stored.path}: is now {path.name}, since its input has been renamed")

    def _tried(self, document: Document) -> Iterator[Start]:
        try:
            if start := self._start(document):
                yield start
        except FormatError as error:
            self._batch.fail(error)

    def _start(self, given: Document) -> Start | None:
        stored = self._unclaimed.pop(folded(given.id), None)
        if stored is None:
            return self._begin(given, self._guard)
        if stored.damage:
            if not self._overwrite:
                raise stored.damage
            return self._begin_over(given, stored.path)
        earlier = self._earlier(stored)
        is_annotated = stored.holds_work or bool(earlier.mentions)
        if not is_annotated and self._guard.is_unchanged(stored.path):
            return self._begin(given, self._guard)
        if not is_annotated and earlier.text != given.text:
            return self._begin(given, Guard(overwrite=self._overwrite))
        if not holds_work(given) or self._has_begun_from(given, stored.path):
            return self._resume(given, stored.path, earlier)
        if _facts(earlier) == _facts(given):
            return self._resume(given, stored.path, earlier)
        if self._overwrite:
            return self._begin_over(given, stored.path)
        try:
            return self._begin(given, self._guard)  # if it is an untouched copy of this very input
        except FormatError:
            source = self._batch.file_of[given.id]
            self._conflicts.append(f"{stored.path}: holds other work than its input, {source}.")
            return None

    def _begin(self, given: Document, guard: Guard) -> Start:
        path, own = self._path_of(given), persons_work(ready_for_review(given))
        own.author = own.annotator or self._batch.options.annotator or own.author
        place = provenance([self._batch.file_of[given.id]], path, given.annotator)
        work = _REVIEWED + place if holds_work(own) else NO_WORK
        guard.write({path: content_of(own)}, _origin_from(given), work)
        for copy in guard.copies:
            self._note(f"{copy}: keeps the file that was replaced")
        return Start(path, proposals_in(given), given, is_resumed=False)

    def _begin_over(self, given: Document, path: Path) -> Start:
        self._note(f"{keep_copy(path)}: keeps the file that was replaced")
        path.unlink()
        return self._begin(given, self._guard)

    def _resume(self, given: Document, path: Path, earlier: Document) -> Start:
        if holds_work(given):
            self._guard.adopt(path, _origin_from(given), holds_work=True)
        proposals = proposals_in(earlier)
        if earlier.text != given.text:
            self._note(f"{path}: your work goes on here, though the input's text differs")
        elif not proposals.mentions:
            proposals = proposals_in(given)
        return Start(path, proposals, given, is_resumed=True)

    def _has_begun_from(self, given: Document, path: Path) -> bool:
        origin = self._guard.origin_of(path)
        # The reviews of 0.2.0 did not record their input. They alone changed a file in its place.
        is_older = origin == BY_A_COMMAND and not self._guard.is_unchanged(path)
        return origin == _origin_from(given) or (is_older and b'"review": {' in path.read_bytes())

    def _path_of(self, document: Document) -> Path:
        return self._folder / f"{safe_id(document.id)}.json"

    def _ways_to_choose(self) -> str:
        return (
            f"Nothing was replaced. To go on from the folder's, run: maillon review {self._folder} "
            f"-o {self._folder}. To go on from the input's, give another -o, or move those files "
            "away. To compare the two and keep the best of each, use maillon merge."
        )


def _head_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(100)
    except OSError:
        return b""


def _facts(document: Document) -> set[str]:
    """What a person has said in it, whatever the ids."""
    own = persons_work(ready_for_review(document))
    places = {mention.id: mention.spans for mention in own.mentions}
    facts: list[object] = [(m.spans, m.referring) for m in own.mentions]
    for mention in own.mentions:
        facts += [(mention.spans, pair) for pair in without_new(mention.confirmed_values()).items()]
    for entity in own.entities:
        known = [mention for mention in entity.mentions if not mention.chain_unknown]
        facts += [(mention.spans, entity.first.spans, entity.name) for mention in known]
    links = (link for link in own.relations if link.type not in COREFERENCE_TYPES)
    facts += [(link.type, places[link.source], places[link.target]) for link in links]
    facts += [*own.hints, own.rejected]
    facts += [("worked", span) for span in own.annotated.ranges or ()]
    return set(map(ascii, facts))


def _origin_from(given: Document) -> str:
    """One word for the work that a review began from."""
    return _REVIEWED + short_hash("\n".join(sorted(_facts(given))).encode())
