"""Writing documents to a file, a folder or standard output, without overwriting what matters."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from glozz_io.document import Document, set_chains
from glozz_io.errors import FormatError, UsageError
from glozz_io.files.atomic import write_whole
from glozz_io.files.omissions import Losses, WrittenFiles, summary
from glozz_io.files.reading import safe_id
from glozz_io.files.registry import FORMATS, WRITABLE, by_extension, known_format
from glozz_io.scheme.relations import consistent_relations

_OTHER_FILES = ".pdf .doc .odt .rtf .xls .xlsx .ods .zip .gz .md .tex .png .urs .orfeo".split()


def write(
    documents: Document | Iterable[Document],
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    strict: bool = False,
) -> dict[str, int]:
    """Write to a file, if `path` has a format's extension, or else into a folder.

    Returns how many of each thing the format could not hold. With `strict`, that is an error.
    """
    destination = Destination(Path(path), format, strict=strict)
    for document in [documents] if isinstance(documents, Document) else documents:
        destination.add(document)
    destination.close()
    return dict(destination.losses)


class Guard:
    """Writes files whole, and never over an input or over an earlier output."""

    def __init__(self, inputs: Iterable[Path] = ()) -> None:
        self._inputs = {identity for path in inputs if (identity := _identity(path))}
        self._outputs: set[tuple[int, int] | None] = set()

    def is_input(self, path: Path) -> bool:
        return _identity(path) in self._inputs

    def check(self, path: Path) -> None:
        if self.is_input(path):
            raise FormatError(f"{path}: is an input, and is never overwritten. Choose another -o.")
        if _identity(path) in self._outputs:
            raise FormatError(f"{path}: two documents would go here. Rename one.")

    def write(self, files: dict[Path, bytes]) -> None:
        try:
            # Annotating talk.ac in its own folder writes talk.aa, and the very same talk.ac.
            files = {
                path: content
                for path, content in files.items()
                if path.suffix != ".ac" or not self.is_input(path) or path.read_bytes() != content
            }
            for path in files:
                self.check(path)
            for path, content in reversed(files.items()):
                write_whole(path, content)
                self._outputs.add(_identity(path))
        except OSError as error:
            raise FormatError(
                f"{path}: cannot be written: {error.strerror}. "
                "Put that right, or choose another -o."
            ) from error


class Destination:
    """Where a command's documents go, and in which format."""

    def __init__(
        self,
        path: Path | None,
        format: str | None,
        inputs: Iterable[Path] = (),
        strict: bool = False,
    ) -> None:
        self.path, self.strict, self.guard = path, strict, Guard(inputs)
        self.losses: Losses = Counter()
        implied = by_extension(path.suffix) if path and not os.path.isdir(path) else None
        if path and path.suffix.lower() in _OTHER_FILES and not os.path.isdir(path):
            raise UsageError(
                f"{path}: Maillon writes no {path.suffix} file. Give -o a folder, or a file in "
                f"one of these formats: {', '.join(WRITABLE)}."
            )
        self.name = known_format(format or implied or "json", WRITABLE, "output")
        self.format = FORMATS[self.name]
        self.is_folder = path is not None and implied is None
        if implied and implied != self.name and not (implied in ("tei", "text") and format):
            raise UsageError(f"{path}: its extension means {implied}, not {self.name}. Change one.")
        if path is None and self.name in ("glozz", "txm"):
            raise UsageError(f"{self.name} needs several files for a document. Give -o a folder.")
        if path and self.is_folder and os.path.isfile(path):
            raise UsageError(f"{path}: is a file with no format's extension. Give -o a folder.")
        self._held: list[WrittenFiles] = []

    def holds(self, document: Document) -> bool:
        """Whether the folder has this document. Its main file is written last, and whole."""
        assert self.path is not None
        main = self.path / (safe_id(document.id) + self.format.extensions[0])
        return main.is_file() and not self.guard.is_input(main)

    def add(self, document: Document) -> None:
        if self._held and not self.format.join:
            raise UsageError(f"A {self.name} file holds one document. Give -o a folder.")
        assert self.format.write is not None
        ordered = _in_order(document)
        if self.name != "json":
            ordered.relations = consistent_relations(ordered)
        written = self.format.write(ordered)
        if stale := len(document.relations) - len(ordered.relations):
            written.losses["relations that the chains contradict"] = stale
        if self.strict and written.losses:
            raise FormatError(
                f"{document.id}: {self.name} cannot hold {summary(written.losses)}. "
                "Write JSON, which holds everything, or leave out --strict."
            )
        if self.path and self.is_folder:
            name = safe_id(document.id)
            self.guard.write(
                {self.path / (name + end): data for end, data in written.files.items()}
            )
        elif self.path is None and self.format.join:
            _print(*written.files.values())
        else:
            self._held.append(written)
        self.losses += written.losses

    def close(self) -> None:
        if not self._held:
            return
        contents = [next(iter(written.files.values())) for written in self._held]
        content = self.format.join(contents) if self.format.join else contents[0]
        if self.path is None:
            _print(content)
        elif len(files := self._held[0].files) > 1:
            folder, stem = self.path.parent, self.path.stem
            self.guard.write({folder / (stem + end): data for end, data in files.items()})
        else:
            self.guard.write({self.path: content})


def _in_order(document: Document) -> Document:
    """Writers rely on sorted mentions and listed singletons, which a caller may not have."""
    ordered = replace(document, mentions=list(document.mentions))
    set_chains(ordered, document.chains)
    return ordered


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _print(content: bytes) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()
