"""Reading files and folders into documents, one file at a time."""

from __future__ import annotations

import os
import re
import sys
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from glozz_io.document import Document
from glozz_io.errors import Diagnostic, FormatError
from glozz_io.files.discovery import STANDARD_INPUT, discover
from glozz_io.files.registry import FORMATS, ZIP, detect
from glozz_io.files.source import Options, Source
from glozz_io.formats.inception.export import read_export
from glozz_io.limits import Limits
from glozz_io.scheme.relations import consistent_relations

_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\ud800-\udfff]')
_LONGEST_ID = 200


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
    unwrap: bool = False,
    speakers: bool = True,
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
    options = Options(format, layer, limits or Limits(), annotator, *choices)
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


def load_all(files: list[Path], options: Options) -> Iterator[LoadedFile]:
    """Gives every document an id of its own that is safe as a file name."""
    names: defaultdict[str | None, dict[str, int]] = defaultdict(dict)
    for path in files:
        loaded = _load(path, options)
        for document in loaded.documents:
            taken = names[document.annotator if options.every_annotator else None]
            document.id = first = safe_id(document.id)
            while (key := _folded(document.id)) in taken:
                taken[_folded(first)] += 1
                document.id = f"{first}-{taken[_folded(first)]}"
            taken[key] = 1
            if document.id != first:
                message = f'another document is called "{first}", so this one is "{document.id}"'
                loaded.diagnostics.append(Diagnostic(loaded.name, None, message, is_defect=False))
        yield loaded


def safe_id(name: str) -> str:
    safe = _UNSAFE.sub("_", name).strip(" .").encode()[:_LONGEST_ID].decode(errors="ignore")
    return safe or "document"


def read_source(source: Source) -> list[Document]:
    if source.path and source.path.is_dir():
        return read_export(source, read_source)
    if source.suffix != ".ann" and not source.data.strip(b" \t\r\n\0\xef\xbb\xbf\xff\xfe"):
        raise source.error(None, "is empty. Copy or export it again.")
    name = detect(source)
    if name == ZIP:
        return read_export(source, read_source)
    reader = FORMATS[name].read
    assert reader is not None
    documents = reader(source)
    for document in documents:
        source.options.limits.check_words(source.name, document.text)
        if stale := len(document.relations) - len(consistent_relations(document)):
            source.warn(None, f"{stale} of its relations contradict its chains; the chains win")
    return documents


def _folded(name: str) -> str:
    """As a file system that ignores case and composition would see it."""
    return unicodedata.normalize("NFC", name).casefold()


def _load(path: Path, options: Options) -> LoadedFile:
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
        loaded.documents = read_source(source)
    except FormatError as error:
        loaded.error = error
    return loaded
