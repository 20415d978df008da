"""Writing documents to a file, a folder or standard output."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from glozz_io.chains.relations import consistent_relations
from glozz_io.comparison.votes_in_words import with_votes_in_words
from glozz_io.disk.guard import BY_A_COMMAND, BY_A_PROGRAM, NO_WORK, Guard, short_hash
from glozz_io.document import Document, set_chains
from glozz_io.editing.authorship import holds_work
from glozz_io.errors import FormatError, UsageError
from glozz_io.files.document_ids import safe_id
from glozz_io.files.mending import fitting_its_words
from glozz_io.files.reading import read
from glozz_io.files.registry import FORMATS, WRITABLE, by_extension, known_format
from glozz_io.files.unsealed import sealed
from glozz_io.formats.omissions import OUTDATED_SOURCE, Losses, WrittenFiles, summary
from glozz_io.messages import N_

_OTHER_FILES = (
    ".pdf .doc .odt .rtf .xls .xlsx .epub .ods .zip .gz .md .tex .png .urs .orfeo".split()
)
_LOOSE = "tei", "text", "jsonl"
"""Their extensions serve for other formats too."""


def write(
    documents: Document | Iterable[Document],
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    strict: bool = False,
    overwrite: bool = False,
) -> dict[str, int]:
    """Write to a file, if `path` has a format's extension, or else into a folder.

    Returns how many of each thing the format could not hold. With `strict`, that is an error.
    A file that may hold somebody's work is replaced only with `overwrite`, and a copy is kept.
    """
    destination = Destination(Output(Path(path), format, strict, overwrite), origin=BY_A_PROGRAM)
    for document in [documents] if isinstance(documents, Document) else documents:
        destination.add(document)
    destination.close()
    return dict(destination.losses)


@dataclass(frozen=True)
class Output:
    """What was asked of a command's output. Without a path, it is printed."""

    path: Path | None = None
    format: str | None = None
    strict: bool = False
    overwrite: bool = False


class Destination:
    """Where a command's documents go, and in which format."""

    def __init__(
        self, output: Output, inputs: Iterable[Path] = (), origin: str = BY_A_COMMAND
    ) -> None:
        self.path = path = output.path
        format = output.format
        self.strict = output.strict
        inputs = list(inputs)
        self.guard = Guard(inputs, output.overwrite, is_json_with_work)
        self._input_folders = {place.parent for place in inputs}
        self._origin = origin
        self.losses: Losses = Counter()
        implied = by_extension(path.suffix) if path and not os.path.isdir(path) else None
        if path and path.suffix.lower() in _OTHER_FILES and not os.path.isdir(path):
            raise UsageError(
                N_(
                    "{path}: Maillon writes no {suffix} file. Give -o a folder, or a file in one "
                    "of these formats: {writable}.",
                    path=path,
                    suffix=path.suffix,
                    writable=", ".join(WRITABLE),
                )
            )
        self.name = known_format(format or implied or "json", WRITABLE, "output")
        self.format = FORMATS[self.name]
        self.is_folder = path is not None and implied is None
        if implied and implied != self.name and not (implied in _LOOSE and format):
            raise UsageError(
                N_(
                    "{path}: its extension means {implied}, not {name}. Change one.",
                    path=path,
                    implied=implied,
                    name=self.name,
                )
            )
        if path is None and self.name in ("glozz", "txm"):
            raise UsageError(
                N_("{name} needs several files for a document. Give -o a folder.", name=self.name)
            )
        if path and self.is_folder and os.path.isfile(path):
            raise UsageError(
                N_("{path}: is a file with no format's extension. Give -o a folder.", path=path)
            )
        self._held: list[WrittenFiles] = []
        self._held_work: set[str] = set()

    def origin_of(self, document: Document) -> str | None:
        """What the folder's copy of it was made from. Its main file is written last, and whole."""
        assert self.path is not None
        return self.guard.origin_of(self.path / (safe_id(document.id) + self.format.extensions[0]))

    def add(
        self, document: Document, origin: str | None = None, made_from: Iterable[Path] = ()
    ) -> None:
        """`made_from` has the files that gave it, if those are fewer than all the inputs."""
        if self._held and not self.format.join:
            raise UsageError(
                N_("A {name} file holds one document. Give -o a folder.", name=self.name)
            )
        written = self._written(document)
        if self.path and self.is_folder:
            files = {self.path / name: data for name, data in _named(document, written).items()}
            self.guard.write(files, origin or self._origin, self._work_in(document, made_from))
        elif self.path is None and self.format.join and self.name != "csv":  # which has a header
            _print(*written.files.values())
        else:
            self._held.append(written)
            self._held_work.add(self._work_in(document, ()))
        self.losses += written.losses

    def files_of(self, document: Document) -> dict[str, bytes]:
        """By name, what a folder would get. Nothing is written."""
        written = self._written(document)
        self.losses += written.losses
        return _named(document, written)

    def close(self) -> None:
        if not self._held:
            return
        contents = [next(iter(written.files.values())) for written in self._held]
        content = self.format.join(contents) if self.format.join else contents[0]
        if self.path is None:
            _print(content)
            return
        files = {self.path: content}
        if len(parts := self._held[0].files) > 1:
            files = {self.path.parent / (self.path.stem + end): data for end, data in parts.items()}
        self.guard.write(files, self._origin, min(self._held_work - {NO_WORK}, default=NO_WORK))

    def _work_in(self, document: Document, made_from: Iterable[Path]) -> str:
        if not self.path or self.format.is_report or not holds_work(document):
            return NO_WORK
        return provenance(made_from or self._input_folders, self.path, document.annotator)

    def _written(self, document: Document) -> WrittenFiles:
        assert self.format.write is not None
        unedited = sealed(document)
        ordered = _in_order(fitting_its_words(unedited))
        if self.name != "json":
            ordered = with_votes_in_words(ordered)
            ordered.relations = consistent_relations(ordered)
        written = self.format.write(ordered)
        if stale := len(document.relations) - len(ordered.relations):
            written.losses[N_("relations that the chains contradict")] = stale
        if self.strict and written.losses:
            raise FormatError(
                N_(
                    "{document}: {name} cannot hold {summary}. Write JSON, which holds "
                    "everything, or leave out --strict.",
                    document=document.id,
                    name=self.name,
                    summary=summary(written.losses),
                )
            )
        if ordered.source.keys() != unedited.source.keys():
            written.losses[OUTDATED_SOURCE] = 1
        return written


def provenance(inputs: Iterable[Path], output: Path, annotator: str | None) -> str:
    """A word for where some work came from. Places are relative, since folders move together."""
    places = sorted(_relative(place, output) for place in inputs)
    return short_hash(ascii([places, annotator]).encode())


def is_json_with_work(path: Path) -> bool:
    return path.suffix == ".json" and any(map(holds_work, read(path, on_diagnostic=lambda _: None)))


def _relative(place: Path, output: Path) -> str:
    place, output = place.resolve(), output.resolve()
    return os.path.relpath(place, output) if place.anchor == output.anchor else str(place)


def _named(document: Document, written: WrittenFiles) -> dict[str, bytes]:
    return {safe_id(document.id) + end: data for end, data in written.files.items()}


def _in_order(document: Document) -> Document:
    """A caller may not have sorted the mentions, listed singletons or marked predictions."""
    mentions = [
        replace(m, suggested=True) if m.score is not None and not m.suggested else m
        for m in document.mentions
    ]
    ordered = replace(document, mentions=mentions)
    set_chains(ordered, document.chains)
    return ordered


def _print(content: bytes) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()
