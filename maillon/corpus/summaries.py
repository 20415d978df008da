"""What opening a corpus needs to know of its files. The index keeps it, so that few are read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from msgspec import Struct

from glozz_io import Diagnostic, Document, FormatError
from glozz_io.disk.guard import Guard, short_hash
from glozz_io.disk.source import Options, Source
from glozz_io.document import CastRow, Scheme
from glozz_io.editing.authorship import holds_work, is_predicted
from glozz_io.editing.sense import outside_scheme
from glozz_io.files.discovery import STANDARD_INPUT, discover
from glozz_io.files.reading import read_source
from glozz_io.files.registry import partner_of
from glozz_io.messages import ENGLISH, FRENCH, speaking, translated
from glozz_io.privacy.blind import is_blind
from glozz_io.scheme.usage import Usage, UsageCounts
from glozz_io.text.genre import is_speech
from maillon.batch.index import Index, version_of
from maillon.batch.inputs import content_key
from maillon.corpus.document_file import ready_for_work
from maillon.corpus.passages import Passages, Standing
from model.choice import signs_in
from recommender.store.records import digest

_SUMMARY = "summary"
Remark = dict[str, str]
"""By language."""


class Summary(Struct):
    """Of one file of the folder."""

    key: str
    """A hash of its place and its text."""
    origin: str | None
    """What the folder's ledger says that it was made from."""
    standing: Standing
    words: int
    speakers: list[str]
    holds_work: bool
    is_predicted: bool
    is_blind: bool
    is_speech: bool
    author: str | None
    scheme: Scheme | None
    cast: list[CastRow]
    misfits: dict[str, int]
    usage: UsageCounts
    model_signs: dict[str, int]


class Given(Struct):
    """Of a document as its input has it."""

    id: str
    content: str
    scheme: Scheme | None
    cast: list[CastRow]
    has_times: bool

    @classmethod
    def of(cls, document: Document) -> Given:
        has_times = any(utterance.start_time is not None for utterance in document.utterances)
        return cls(document.id, content_key(document), document.scheme, document.cast, has_times)


class Pair(Struct):
    """An input's document, and the file of work that it was matched with."""

    given: Given
    name: str
    key: str
    origin: str | None


class Reading(Struct):
    """What one input file gave."""

    pairs: list[Pair]
    remarks: list[Remark]


class Summaries:
    """Those of one folder, and the readings of its inputs."""

    def __init__(self, folder: Path, options: Options) -> None:
        self.index = Index(options.data_folder)
        self._folder = folder
        self._options = options
        self._guard = Guard()
        self._kind = f"reading-{digest(str(folder.resolve()))[:12]}"
        self._originals = discover(options.originals).protected
        self._versions: dict[Path, str] = {}

    def of_file(self, path: Path) -> Summary | None:
        """None if it is no sound document of Maillon's."""
        version = self._version(path)
        if summary := self.index.find(_SUMMARY, path, Summary, version):
            return summary
        try:
            source = Source.open(path, Options("json", limits=self._options.limits))
            documents = read_source(source) if b'"maillon/' in source.data else []
        except FormatError:
            return None
        if len(documents) != 1:
            return None
        summary = self._summary(path, ready_for_work(documents[0]))
        self.index.put(_SUMMARY, path, summary, version)
        return summary

    def of_document(self, path: Path, document: Document, revision: str, guard: Guard) -> Summary:
        """For a file that has just been read or written, under that guard."""
        self._guard, version = guard, self._version(path)
        summary = self._summary(path, document)
        if short_hash(path.read_bytes()) == revision:
            self.index.put(_SUMMARY, path, summary, version)
        return summary

    def recall(self, file: Path) -> tuple[Reading, list[Summary]] | None:
        """If the input is unchanged, and its files still hold the work that began from it."""
        if file == STANDARD_INPUT:
            return None
        files = [file, *filter(None, [partner_of(file)]), *self._originals]
        self._versions[file] = version = version_of(files, replace(self._options, scheme=None))
        if (reading := self.index.find(self._kind, file, Reading, version)) is None:
            return None
        summaries = list(self._unchanged(reading.pairs))
        return (reading, summaries) if len(summaries) == len(reading.pairs) else None

    def remember(self, file: Path, reading: Reading) -> None:
        if file in self._versions:
            self.index.put(self._kind, file, reading, self._versions[file])

    def _unchanged(self, pairs: list[Pair]) -> Iterator[Summary]:
        for pair in pairs:
            summary = self.of_file(self._folder / pair.name)
            is_same = summary and (summary.key, summary.origin) == (pair.key, pair.origin)
            if summary and is_same and not summary.is_predicted:
                yield summary

    def _version(self, path: Path) -> str:
        return version_of([path], (self._options.limits, path.resolve()))

    def _summary(self, path: Path, document: Document) -> Summary:
        return Summary(
            key=text_key(path, document),
            origin=self._guard.origin_of(path),
            standing=Passages(document).standing(document),
            words=len(document.tokens),
            speakers=list(dict.fromkeys(filter(None, (u.speaker for u in document.utterances)))),
            holds_work=holds_work(document),
            is_predicted=is_predicted(document),
            is_blind=is_blind(document),
            is_speech=is_speech(document),
            author=document.author,
            scheme=document.scheme,
            cast=document.cast,
            misfits=dict(misfits_in(document)),
            usage=Usage([document]).counts(),
            model_signs=dict(signs_in(document)),
        )


def text_key(path: Path, document: Document) -> str:
    """By which a page knows its document, from one run to the next."""
    return digest(f"{path.resolve()}\0{document.text}")


def remark_on(diagnostic: Diagnostic) -> Remark:
    remark = {}
    for language in (ENGLISH, FRENCH):
        with speaking(language):
            remark[language] = str(replace(diagnostic, message=translated(diagnostic.message)))
    return remark


def misfits_in(document: Document) -> Counter[str]:
    found = outside_scheme(document, document.scheme) if document.scheme else ()
    return Counter(f"{name} « {value} »" for _, name, value in found)
