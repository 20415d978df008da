"""A review's corpus as searches see it: the work as it is now, and the model's suggestions."""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from glozz_io import Document, FormatError, MaillonError
from glozz_io.disk.source import Source
from glozz_io.document import Category, Function, Span
from glozz_io.errors import Diagnostic
from glozz_io.privacy.blind import is_blind
from glozz_io.text.ordering import natural_order
from maillon.batch.index import Index, version_of
from maillon.campaign.statistics.identities import Identities
from maillon.campaign.statistics.metadata import FILE, Metadata
from maillon.concordance.columns import needs_characters, needs_parser
from maillon.concordance.hits import Concordance
from maillon.concordance.indexed import IndexedDocument, indexed
from maillon.concordance.inputs import Characters, metadata_of
from maillon.concordance.suggestions import Suggestions
from maillon.corpus.corpus import Corpus, Entry
from maillon.web.assistant import PageAssistant
from model.assisting.completing import has_nothing_to_add
from model.engines.parsing import fill_in_syntax
from recommender.store.records import digest

_Syntax = dict[str, tuple[Span | None, Category | None, Function | None, bool | None]]
"""By a mention's spans."""


@dataclass
class Readiness:
    """What a search can find so far."""

    concordance: Concordance | None = None
    """None until every document is indexed."""
    total: int = 0
    unindexed: int = 0
    unread: int = 0
    """How many documents the model has yet to make suggestions for."""
    is_outdated: bool = False
    """Whether some suggestions were made before the latest corrections."""
    troubles: list[MaillonError | Diagnostic] = field(default_factory=list)

    @property
    def done(self) -> int:
        return self.total - (self.unindexed or self.unread)


class Searchable:
    """It works only while a page asks, so that the editor never waits for it."""

    def __init__(self, corpus: Corpus, assistant: PageAssistant) -> None:
        self._corpus = corpus
        self._entries = sorted(corpus.entries.values(), key=lambda entry: natural_order(entry.id))
        self._assistant = assistant
        self._index = Index(corpus.options.data_folder)
        self._grounds = version_of([], (assistant.base, assistant.chains_speakers, corpus.scheme))
        self._lock = threading.RLock()
        self._indexed: dict[tuple[str, str], tuple[str, IndexedDocument]] = {}
        """By document and kind, with their versions."""
        self._suggestions: dict[str, Suggestions | None] = {}
        self._characters: tuple[object, Characters] = None, {}
        self._metadata: tuple[str, Metadata, list[MaillonError | Diagnostic]] | None = None

    def ready(self, columns: Sequence[str], seconds: float) -> Readiness:
        """It works for about that long, on the index first and then on the suggestions."""
        deadline = time.monotonic() + seconds
        with self._lock:
            entries = self._entries
            found = Readiness(total=len(entries))
            versions = {entry.id: version_of([entry.file.path]) for entry in entries}
            work = digest(" ".join(versions.values()))
            unread = [e for e in entries if not self._kept(e) and e.progress[0] < e.progress[1]]
            while unread and time.monotonic() < deadline:
                try:
                    if not self._read_on(unread[0], work):
                        continue
                except FormatError:  # indexing it says what is wrong
                    pass
                del unread[0]
            found.unread = len(unread)
            kept = filter(None, self._suggestions.values())
            found.is_outdated = any(own.mentions and own.made_after != work for own in kept)
            deadline = time.monotonic() + seconds
            characters = self._all_characters(work) if needs_characters(columns) else None
            documents = []
            for entry in entries:
                own = None if characters is None else characters.get(entry.id, {})
                way = needs_parser(columns), own
                try:
                    document = self._document(entry, versions[entry.id], *way, deadline)
                except FormatError as error:
                    found.troubles.append(error)
                    continue
                documents += [document] if document else []
                found.unindexed += document is None
            if not found.unindexed:
                metadata, troubles = self._metadata_of(documents)
                found.concordance = Concordance(documents, metadata)
                found.troubles += troubles
            return found

    def forget_suggestions(self) -> None:
        """The next ones have learned from all the corrections so far."""
        with self._lock:
            for entry in self._corpus.entries.values():
                if self._kept(entry):
                    self._index.put("suggestions", entry.file.path, None, "")
                self._suggestions[entry.id] = None

    def shown(self, entry: Entry, work: Document) -> Document:
        kept = self._kept(entry)
        if not kept or is_blind(work) or kept.text != digest(work.text):
            return work
        return kept.over(work)

    def _kept(self, entry: Entry) -> Suggestions | None:
        if entry.id not in self._suggestions:
            kept = self._index.find("suggestions", entry.file.path, Suggestions, self._grounds)
            self._suggestions.setdefault(entry.id, kept)
        return self._suggestions[entry.id]

    def _read_on(self, entry: Entry, work: str) -> bool:
        """Whether the model has now read all of it."""
        was_loaded = entry.file.is_loaded
        document = entry.file.state().document
        if not has_nothing_to_add(document):
            if not self._assistant.read_on(entry):
                self._corpus.keep_loaded(entry)
                return False
            document = self._assistant.completed(entry)
        self._suggestions[entry.id] = made = Suggestions.of(document, digest(document.text), work)
        self._index.put("suggestions", entry.file.path, made, self._grounds)
        if not was_loaded:
            entry.file.unload()
        return True

    def _document(
        self,
        entry: Entry,
        file_version: str,
        is_parsed: bool,
        characters: dict[str, str] | None,
        deadline: float,
    ) -> IndexedDocument | None:
        kind = "review" + "-parsed" * is_parsed + "-characters" * (characters is not None)
        kept = self._kept(entry)
        grounds = file_version, self._grounds, kept and kept.token, characters
        version = version_of([], grounds)
        known, document = self._indexed.get((entry.id, kind), ("", None))
        if known != version:
            document = self._index.find(kind, entry.file.path, IndexedDocument, version)
        if document is None:
            if time.monotonic() > deadline:
                return None
            work = entry.file.peek().document
            if kept and kept.text != digest(work.text):  # she has corrected the text
                while not self._read_on(entry, kept.made_after):
                    pass
            shown = replace(self.shown(entry, work), id=entry.id)
            document = indexed(
                shown, partial(self._parse, entry) if is_parsed else None, characters
            )
            self._index.put(kind, entry.file.path, document, version)
        self._indexed[entry.id, kind] = version, document
        return document

    def _parse(self, entry: Entry, document: Document) -> None:
        """After an edit, only the mentions that are new are parsed."""
        version = version_of([], document.text)
        known = self._index.find("syntax", entry.file.path, _Syntax, version) or {}
        for m in document.mentions:
            if not m.is_parsed and (syntax := known.get(str(m.spans))):
                m.head, m.category, m.function, m.dislocated = syntax
        fill_in_syntax(document)
        found = {
            str(m.spans): (m.head, m.category, m.function, m.dislocated) for m in document.mentions
        }
        self._index.put("syntax", entry.file.path, known | found, version)

    def _all_characters(self, work: str) -> Characters:
        grounds = work, [own and own.token for own in self._suggestions.values()]
        if self._characters[0] != grounds:
            documents = []
            for entry in self._corpus.entries.values():
                with suppress(FormatError):
                    shown = self.shown(entry, entry.file.peek().document)
                    documents.append(replace(shown, id=entry.id))
            self._characters = grounds, Identities(documents, None).by_mention
        return self._characters[1]

    def _metadata_of(
        self, documents: list[IndexedDocument]
    ) -> tuple[Metadata, list[MaillonError | Diagnostic]]:
        paths = self._metadata_files()
        version = version_of(paths, [(own.id, own.speakers, own.metadata) for own in documents])
        if not self._metadata or self._metadata[0] != version:
            try:
                tables = [Source.open(path, self._corpus.options) for path in paths]
                metadata = metadata_of(documents, tables, self._corpus.input_of)
                self._metadata = version, metadata, [d for t in tables for d in t.diagnostics]
            except FormatError as error:
                self._metadata = version, metadata_of(documents, [], {}), [error]
        return self._metadata[1:]

    def _metadata_files(self) -> list[Path]:
        """The folder's own has taken in those of the inputs, unless they have changed since."""
        own = self._corpus.path / FILE
        given = [folder / FILE for folder in self._corpus.input_folders]
        given = [path for path in given if path.is_file() and path.resolve() != own.resolve()]
        if not own.is_file():
            return given
        return [own, *(path for path in given if path.stat().st_mtime > own.stat().st_mtime)]
