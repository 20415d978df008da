"""Reading files and folders into documents, one file at a time."""

from __future__ import annotations

import gc
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from glozz_io.chains.labels import names_left_in_labels
from glozz_io.chains.relations import consistent_relations
from glozz_io.disk.source import Options, Source
from glozz_io.document import Document
from glozz_io.editing.recasting import recast
from glozz_io.errors import Diagnostic, FormatError
from glozz_io.files.discovery import STANDARD_INPUT, discover
from glozz_io.files.document_ids import assign_ids
from glozz_io.files.mending import fitting_its_words
from glozz_io.files.originals import Originals
from glozz_io.files.registry import FORMATS, ZIP, detect
from glozz_io.files.source_limits import check_source
from glozz_io.files.unsealed import sealed
from glozz_io.formats.inception.export import read_export
from glozz_io.formats.migrations import take_votes_in_words
from glozz_io.limits import Limits
from glozz_io.messages import N_
from glozz_io.privacy.seal import checksums, seal_of, without_values_quoting

_FROM_INCEPTION = (ZIP, "xmi", "tsv", "cas-json")
_WITH_A_SOURCE = ("json", "jsonl", *_FROM_INCEPTION)
"""The formats that carry a document's `source`, and do not make it."""


@dataclass
class LoadedFile:
    """What one file gave: documents and diagnostics, or an error."""

    name: str
    documents: list[Document] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    error: FormatError | None = None


def read(
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    layer: str | None = None,
    annotator: str | None = None,
    limits: Limits | None = None,
    on_diagnostic: Callable[[Diagnostic], None] | None = None,
    tiers: Sequence[str] = (),
    mention_types: Sequence[str] = (),
    unwrap: bool | None = None,
    speakers: bool = True,
    originals: str | os.PathLike[str] | None = None,
) -> list[Document]:
    """The documents of a file or a folder. Raises `FormatError` at the first unreadable file.

    Each repair goes to `on_diagnostic`, or else becomes a Python warning.
    """
    inputs = discover([Path(path)])
    for error in inputs.errors:
        raise error
    documents: list[Document] = []
    diagnostics = list(inputs.notes)
    choices = tuple(tiers), tuple(mention_types), unwrap, speakers
    given = () if originals is None else (Path(originals),)
    options = Options(format, layer, limits or Limits(), annotator, *choices, originals=given)
    for loaded in load_all(inputs.files, options):
        if loaded.error:
            raise loaded.error
        documents += loaded.documents
        diagnostics += loaded.diagnostics
    for diagnostic in diagnostics:
        if on_diagnostic:
            on_diagnostic(diagnostic)
        else:
            warnings.warn(str(diagnostic), stacklevel=2)
    return documents


def load_all(files: dict[Path, Path], options: Options) -> Iterator[LoadedFile]:
    originals = Originals(partial(_read_originals, options))
    for path, subfolder in files.items():
        loaded = _load(path, options, originals)
        assign_ids(loaded.documents, subfolder)
        yield loaded


def read_source(source: Source) -> list[Document]:
    """Its documents, sealed."""
    is_folder = source.path and source.path.is_dir()
    is_empty = not source.data.strip(b" \t\r\n\0\xef\xbb\xbf\xff\xfe")
    if is_empty and not is_folder and source.suffix != ".ann":
        raise source.error(None, N_("is empty. Copy or export it again."))
    name = ZIP if is_folder else detect(source)
    try:
        documents = read_export(source, read_source) if name == ZIP else _read_file(source, name)
        for document in documents if name in _WITH_A_SOURCE else ():
            check_source(document, source)
        return [_without_masked_words(document, source, name) for document in documents]
    except MemoryError:
        # Many documents in one file, each of them under the limits, can still come to this.
        raise source.error(None, N_("is too large for this machine's memory. Split it.")) from None


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """A reader keeps most of what it makes, so collecting only slows it, the more on long files."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _read_file(source: Source, format: str) -> list[Document]:
    reader = FORMATS[format].read
    assert reader is not None
    with _without_garbage_collection():
        documents = reader(source)
    for document in documents:
        source.options.limits.check_words(source.name, document.text)
        if stale := len(document.relations) - len(consistent_relations(document)):
            source.warn(
                None,
                N_("{stale} of its relations contradict its chains; the chains win", stale=stale),
            )
    return documents


def _without_masked_words(document: Document, source: Source, format: str) -> Document:
    """Only JSON holds a seal. In other files that people edit, a label can still show an edit."""
    read = document
    may_be_edited = not document.seal and format not in _FROM_INCEPTION
    if may_be_edited and (names := names_left_in_labels(document)):
        document = without_values_quoting(document, checksums(" ".join(names)))
    if format in _WITH_A_SOURCE:
        document = fitting_its_words(sealed(document))
    if document is not read and (document, document.cast) != (read, read.cast):
        markup = N_("the original's markup, ") * (document.source.keys() != read.source.keys())
        source.note(
            N_(
                "the words or speakers of {document} have changed, so whatever repeats the old "
                "ones is left out: {markup}rejections, and some labels, features and rows of the "
                "cast",
                document=document.id,
                markup=markup,
            )
        )
    take_votes_in_words(document)
    document.seal = seal_of(document)
    return document


def _read_originals(options: Options) -> list[Document]:
    inputs = discover(options.originals)
    plain = replace(options, format=None, annotator=None, every_annotator=False, originals=())
    loaded = list(load_all(inputs.files, plain))
    if not any(file.documents for file in loaded):
        for error in filter(None, (*inputs.errors, *(file.error for file in loaded))):
            raise FormatError(N_("--originals {error}", error=error))
    return [document for file in loaded for document in file.documents]


def _load(path: Path, options: Options, originals: Originals) -> LoadedFile:
    loaded = LoadedFile("stdin" if path == STANDARD_INPUT else str(path))
    try:
        if path == STANDARD_INPUT:
            data = options.limits.read(loaded.name, sys.stdin.buffer)
            source = Source(loaded.name, data, None, options)
        elif path.is_dir():
            source = Source(loaded.name, b"", path, options)
        else:
            source = Source.open(path, options)
        loaded.diagnostics = source.diagnostics
        documents = read_source(source)
        for document in documents:
            originals.complete(document, source)
            document.scheme = options.scheme or document.scheme
        if options.cast is not None:
            documents = [recast(document, options.cast) for document in documents]
        loaded.documents = documents
    except FormatError as error:
        loaded.error = error
    return loaded
