"""Matching a review's inputs with the files that its folder already holds.

Whatever command wrote such a file, the review goes on from its annotations.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import count
from pathlib import Path

from glozz_io import Document, FormatError, MaillonError
from glozz_io.disk.atomic import write_whole
from glozz_io.disk.guard import BY_A_COMMAND, NO_WORK, Guard, keep_copy, short_hash
from glozz_io.disk.source import Options, Source
from glozz_io.document import COREFERENCE_TYPES
from glozz_io.editing.authorship import holds_work, persons_work
from glozz_io.editing.transfer import carried_onto
from glozz_io.files.document_ids import folded, safe_id
from glozz_io.files.reading import read_source
from glozz_io.files.registry import by_content
from glozz_io.files.writing import provenance
from glozz_io.messages import N_
from glozz_io.privacy.blind import blind_mark
from glozz_io.scheme.bookkeeping import NEW
from maillon.batch.inputs import Batch
from maillon.corpus.document_file import content_of, ready_for_work
from maillon.corpus.source_text import Fingerprint, SourceText

_REVIEWED = "review-"


@dataclass(frozen=True)
class Start:
    """A file of the folder that is ready to be worked on."""

    path: Path
    document: Document
    revision: str
    modified: float
    """When it was last written before this start. 0 for a new one."""
    input: Document | None = None
    is_resumed: bool = True
    former_path: Path | None = None

    @property
    def has_work(self) -> bool:
        """A correction of the text is work too."""
        return holds_work(self.document) or SourceText(self.path).is_corrected(self.document)


class Resumption:
    """One start of a review. It adds what it has to say to `notes`."""

    def __init__(self, folder: Path, batch: Batch, overwrite: bool, notes: list[str]) -> None:
        self._folder = folder
        self._batch = batch
        self._overwrite = overwrite
        self._notes = notes
        self.guard = Guard(batch.inputs.protected)
        self._conflicts: list[str] = []
        self._unclaimed = {folded(path.stem): path for path in sorted(folder.glob("[!.]*.json"))}

    def is_unclaimed(self, file_name: str) -> bool:
        return folded(Path(file_name).stem) in self._unclaimed

    def claim(self, path: Path) -> None:
        """For a file whose input is known without reading either."""
        self._unclaimed.pop(folded(path.stem), None)

    def starts(self, inputs: Iterable[Document]) -> Iterator[Start]:
        undecided = []
        for given in inputs:
            found = self._found(given.id)
            if isinstance(found, Start) and found.document.text == given.text:
                if given.metadata and given.metadata != found.document.metadata:
                    found = self._save(found, given.id, given)
                yield from self._tried(given, found)
            elif not self._unclaimed:
                yield from self._tried(given, found)
            else:
                undecided.append(given)  # until the others have claimed their own files
        former_paths = self._follow_renamings(undecided)
        for given in undecided:
            for start in self._tried(given, self._found(given.id)):
                yield replace(start, former_path=former_paths.get(given.id))
        if self._conflicts:
            raise MaillonError(
                reduce(_one_under_another, [*self._conflicts, self._ways_to_choose()])
            )

    def unclaimed(self) -> list[Path]:
        """The files that no input has matched."""
        return list(self._unclaimed.values())

    def start_without_input(self, path: Path) -> Start | None:
        if isinstance(found := self._found(path.stem), FormatError):
            self._batch.fail(found)
            return None
        return found

    def _found(self, name: str) -> Start | FormatError | None:
        """The unclaimed file of that name, or its damage. Another program's JSON is nothing."""
        if (path := self._unclaimed.get(folded(name))) is None:
            return None
        try:
            source = Source.open(path, Options(limits=self._batch.options.limits))
            is_foreign = (
                source.data.rstrip().endswith((b"}", b"]")) and by_content(source) != "json"
            )
            documents = [] if is_foreign else read_source(source)
        except FormatError as error:
            is_ours = self.guard.origin_of(path) or b'"maillon/' in _head_of(path)
            remedy = N_(
                "It is kept. Put a copy back, or move it away to start this document afresh."
            )
            return (
                FormatError(
                    N_(
                        "{path}: is damaged. {remedy} ({error})",
                        path=path,
                        remedy=remedy,
                        error=error,
                    )
                )
                if is_ours
                else None
            )
        if len(documents) != 1:
            return None
        return Start(path, documents[0], short_hash(source.data), path.stat().st_mtime)

    def _follow_renamings(self, inputs: list[Document]) -> dict[str, Path]:
        """Gives each the file that has its text. Sorting a table makes its rows trade names."""
        found = map(self._found, self._unclaimed if inputs else ())
        starts = sorted((s for s in found if isinstance(s, Start)), key=lambda s: s.has_work)
        by_text: defaultdict[str, list[Start]] = defaultdict(list)
        for start in starts:
            by_text[_text_of_input(start, inputs)].append(start)
        moves = [(by_text[given.text].pop(), given) for given in inputs if by_text[given.text]]
        moving = {start.path: start for start, _ in moves}
        former_paths = {}
        for start, given in moves:
            if start.path != self._path_of(given) and self._make_room(start, given, moving):
                self._save(moving.pop(start.path), given.id, given)
                former_paths[given.id] = start.path
        return former_paths

    def _make_room(self, start: Start, given: Document, moving: dict[Path, Start]) -> bool:
        """Other work under that name steps aside, and is still listed if no input takes it."""
        path, other = self._path_of(given), self._found(given.id)
        if not isinstance(other, Start):
            is_free = not path.exists()
        else:
            is_bare = not other.has_work and not other.document.mentions
            is_spare = is_bare and self.guard.is_unchanged(path) and other.path not in moving
            is_free = is_spare or start.has_work or other.path in moving
            if is_free and not is_spare:
                aside = self._save(other, self._unused_name(given.id))
                if other.path in moving:
                    moving[other.path] = aside
        if is_free and holds_work(start.document):
            self._notes.append(
                f"{start.path}: is now {path.name}, since its input has been renamed"
            )
        return is_free

    def _unused_name(self, name: str) -> str:
        names = (safe_id(f"{name[:150]}-earlier-{number}") for number in count(1))
        return next(name for name in names if not (self._folder / f"{name}.json").exists())

    def _save(self, start: Start, name: str, given: Document | None = None) -> Start:
        """Under that id, and with what its input now says of it."""
        document = replace(start.document, id=name)
        if given and given.metadata and given.text == document.text:
            document.metadata = given.metadata
        path, content = self._path_of(document), content_of(document)
        origin = self.guard.origin_of(start.path) or BY_A_COMMAND
        write_whole(path, content, durable=True)
        self.guard.adopt(path, origin, holds_work(document))
        if not path.samefile(start.path):
            SourceText(path).keep(SourceText(start.path).known())
            SourceText(start.path).keep(None)
            start.path.unlink()
        del self._unclaimed[folded(start.path.stem)]
        self._unclaimed[folded(name)] = path
        return replace(start, path=path, document=document, revision=short_hash(content))

    def _tried(self, given: Document, found: Start | FormatError | None) -> Iterator[Start]:
        self._unclaimed.pop(folded(given.id), None)
        try:
            if start := self._start(given, found):
                yield start
        except FormatError as error:
            self._batch.fail(error)

    def _start(self, given: Document, found: Start | FormatError | None) -> Start | None:
        if found is None:
            return self._begin(given)
        if isinstance(found, FormatError):
            if not self._overwrite:
                raise found
            return self._begin_over(given)
        earlier = found.document
        if not found.has_work and not earlier.mentions:
            if self.guard.is_unchanged(found.path):
                return self._begin(given, found)
            if earlier.text != given.text:
                return self._begin_over(given) if self._overwrite else self._begin(given)
        if not holds_work(given):
            return replace(found, input=given)
        if self._has_begun_from(given, found) or _facts(earlier) == _facts(given):
            self.guard.adopt(found.path, _origin_from(given), holds_work=True)
            return replace(found, input=given)
        if self._overwrite:
            return self._begin_over(given)
        try:
            return self._begin(given, found)  # if it is an untouched copy of this very input
        except FormatError:
            source = self._batch.file_of[given.id]
            self._conflicts.append(
                N_(
                    "{path}: holds other work than its input, {source}.",
                    path=found.path,
                    source=source,
                )
            )
            return None

    def _begin(self, given: Document, replaced: Start | None = None) -> Start:
        """A model's suggestions stay in the input, so that the file holds a person's work alone."""
        path, own = self._path_of(given), persons_work(ready_for_work(given))
        options = self._batch.options
        own.author = own.annotator or own.author or options.annotator
        own.scheme = options.scheme or (replaced and replaced.document.scheme) or own.scheme
        own.cast = (replaced and replaced.document.cast) or own.cast
        own.source = own.source | blind_mark(replaced.document if replaced else own)
        content = content_of(own)
        if not replaced or replaced.revision != short_hash(content):
            place = provenance([self._batch.file_of[given.id]], path, given.annotator)
            work = _REVIEWED + place if holds_work(own) else NO_WORK
            self.guard.write({path: content}, _origin_from(given), work)
        SourceText(path).keep(None)
        modified = replaced.modified if replaced else 0.0
        return Start(path, own, short_hash(content), modified, given, is_resumed=False)

    def _begin_over(self, given: Document) -> Start:
        path = self._path_of(given)
        self._notes.append(f"{keep_copy(path)}: keeps the file that was replaced")
        path.unlink()
        return self._begin(given)

    def _has_begun_from(self, given: Document, found: Start) -> bool:
        path = found.path
        origin = self.guard.origin_of(path)
        # The reviews of 0.2.0 did not record their input. They alone changed a file in its place.
        is_older = origin == BY_A_COMMAND and not self.guard.is_unchanged(path)
        if origin == _origin_from(given) or (is_older and b'"review": {' in path.read_bytes()):
            return True
        return origin is not None and self._is_corrected_input(given, found, origin)

    def _is_corrected_input(self, given: Document, found: Start, origin: str) -> bool:
        """A correction of an annotated input moves its annotations, and may remove some."""
        known = SourceText(found.path).known() or Fingerprint.of(found.document)
        had_work = origin.startswith(_REVIEWED) and origin != _origin_from(Document("", ""))
        if not had_work or known.items == Fingerprint.of(given).items:
            return False
        if origin != _origin_from(carried_onto(given, found.document)):
            self._notes.append(
                f"{found.path}: only the corrected text of its input can be taken. If the input's "
                "annotations have changed too, compare the two with maillon merge"
            )
        return True

    def _path_of(self, document: Document) -> Path:
        return self._folder / f"{safe_id(document.id)}.json"

    def _ways_to_choose(self) -> str:
        return N_(
            "Nothing was replaced. To go on from the folder's, run: maillon review {folder} "
            "-o {folder}. To go on from the input's, give another -o, or move those files "
            "away. To compare the two and keep the best of each, use maillon merge.",
            folder=self._folder,
        )


def _text_of_input(start: Start, inputs: list[Document]) -> str:
    """Its own, unless that has been corrected here."""
    known = SourceText(start.path).known()
    alike = (given.text for given in inputs if known and known == Fingerprint.of(given))
    return next(alike, start.document.text)


def _one_under_another(above: str, below: str) -> str:
    return N_("{above}\n{below}", above=above, below=below)


def _head_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(100)
    except OSError:
        return b""


def _facts(document: Document) -> set[str]:
    """What a person has said in it, whatever the ids."""
    own = persons_work(ready_for_work(document))
    places = {mention.id: mention.spans for mention in own.mentions}
    facts: list[object] = [(m.spans, m.referring) for m in own.mentions]
    for mention in own.mentions:
        facts += [(mention.spans, x) for x in mention.confirmed_values().items() if x[0] != NEW]
    for entity in own.entities:
        known = [mention for mention in entity.mentions if not mention.chain_unknown]
        facts += [(mention.spans, entity.first.spans, entity.name) for mention in known]
    links = (link for link in own.relations if link.type not in COREFERENCE_TYPES)
    facts += [(link.type, places[link.source], places[link.target]) for link in links]
    facts += [*own.hints, own.rejected, *((note.span, note.text) for note in own.notes)]
    facts += [("worked", span) for span in own.annotated.ranges or ()]
    return set(map(ascii, facts))


def _origin_from(given: Document) -> str:
    """One word for the work that a review began from."""
    return _REVIEWED + short_hash("\n".join(sorted(_facts(given))).encode())
