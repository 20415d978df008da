"""A command's inputs, ready to be searched. Only those that changed since last time are read."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec

from glozz_io import Document, FormatError
from glozz_io.disk.source import Source
from glozz_io.files.discovery import STANDARD_INPUT
from glozz_io.files.document_ids import folded
from glozz_io.files.reading import load_all
from glozz_io.files.registry import partner_of
from maillon.batch.index import Index, version_of
from maillon.batch.inputs import Batch, same_id, say, with_progress
from maillon.campaign.statistics.metadata import FILE, Metadata, read_metadata
from maillon.concordance.columns import needs_characters, needs_parser
from maillon.concordance.hits import Concordance
from maillon.concordance.indexed import IndexedDocument, indexed

Characters = dict[str, dict[str, str]]
"""By the ids of a document and of a mention."""


class _File(msgspec.Struct):
    """What one input gave."""

    documents: list[IndexedDocument]
    losses: list[str]
    """What was left out of it, in which nothing can be found."""


def concordance_of(
    batch: Batch, columns: Sequence[str], tables: Sequence[Path], use_model: bool
) -> Concordance:
    """The parser runs, and characters are sought, only if one of `columns` needs it."""
    for error in batch.inputs.errors:
        batch.fail(error)
    reader = _Reader(batch, use_model and needs_parser(columns), needs_characters(columns))
    documents: dict[str, IndexedDocument] = {}
    for path, document in reader.documents():
        first = documents.setdefault(folded(document.id), document)
        if first is document:
            batch.file_of[document.id] = path
        elif document.size or document.text != first.text:
            batch.fail(same_id(str(path), document.id, str(batch.file_of[first.id])))
    beside = [path / FILE for path in batch.paths if (path / FILE).is_file()]
    sources = [Source.open(path, batch.options) for path in (*beside, *tables)]
    metadata = metadata_of(list(documents.values()), sources if documents else [], batch.file_of)
    for diagnostic in (found for source in sources for found in source.diagnostics):
        say(f"warning: {diagnostic}")
    return Concordance(list(documents.values()), metadata)


def metadata_of(
    documents: Sequence[IndexedDocument], tables: Sequence[Source], file_of: dict[str, Path]
) -> Metadata:
    """What the documents say of themselves, and then the tables."""
    metadata = Metadata({(own.id, ""): dict(own.metadata) for own in documents if own.metadata})
    speakers = {own.id: own.speakers for own in documents}
    for table in tables:
        metadata.add(read_metadata(table, file_of, speakers))
    return metadata


class _Reader:
    """Of one batch's files, through the index."""

    def __init__(self, batch: Batch, is_parsed: bool, has_characters: bool) -> None:
        self._batch = batch
        self._index = Index(batch.options.data_folder)
        self._options = replace(batch.options, output=None)
        self._is_parsed = is_parsed
        self._kind = "search" + "-parsed" * is_parsed + "-characters" * has_characters
        self._characters = self._all_characters() if has_characters else None

    def documents(self) -> Iterator[tuple[Path, IndexedDocument]]:
        grounds = version_of([], (self._options, self._characters))
        files = self._batch.inputs.files
        for path, subfolder in with_progress(files.items(), len(files)):
            read = partial(self._read, path, subfolder)
            try:
                if path == STANDARD_INPUT:
                    file = read()
                else:
                    paths = [path, *filter(None, [partner_of(path)]), *self._options.originals]
                    file = self._index.get(self._kind, paths, _File, read, (grounds, subfolder))
            except FormatError as error:
                self._batch.fail(error)
                continue
            for loss in file.losses:
                say(f"warning: {loss}")
            yield from ((path, document) for document in file.documents)

    def _read(self, path: Path, subfolder: Path) -> _File:
        (loaded,) = load_all({path: subfolder}, self._options)
        if loaded.error:
            raise loaded.error
        losses = [str(found) for found in loaded.diagnostics if found.is_loss]
        return _File([self._indexed(document) for document in loaded.documents], losses)

    def _indexed(self, document: Document) -> IndexedDocument:
        known = self._characters
        characters: Mapping[str, str] | None = None if known is None else known.get(document.id, {})
        if not self._is_parsed:
            return indexed(document, None, characters)
        from model.engines.parsing import fill_in_syntax

        return indexed(document, fill_in_syntax, characters)

    def _all_characters(self) -> Characters | None:
        """Who is who depends on all of the documents."""
        from maillon.campaign.statistics.identities import Identities

        def find() -> Characters:
            documents = [own for file in load_all(files, self._options) for own in file.documents]
            return Identities(documents, self._options.cast).by_mention

        files = self._batch.inputs.files
        if not files or STANDARD_INPUT in files:  # it cannot be read twice
            return None
        paths = self._batch.inputs.protected
        return self._index.get("characters", paths, Characters, find, self._options)
