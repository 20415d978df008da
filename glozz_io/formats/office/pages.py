"""What Word's files and OpenDocument's share: paragraphs and tables, in a ZIP."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import PurePosixPath

from glozz_io.disk.archive import Archive
from glozz_io.disk.safe_xml import Element, local_name
from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.formats import plain_text
from glozz_io.formats.office.tables import lines_of
from glozz_io.messages import N_


class Pages(ABC):
    """Only the parts that hold text are unpacked. Elements go by their local names."""

    paragraphs: tuple[str, ...]
    table: str
    row: str
    cell: str

    def __init__(self, source: Source) -> None:
        self.source, self.archive = source, Archive(source)
        self.has_asides = False
        """Whether it has footnotes or text boxes."""
        self._count = 0
        self._speakers: set[str] = set()

    @abstractmethod
    def text_of(self, paragraph: Element) -> str:
        """With the line break that ends it, unless that has been deleted."""

    @abstractmethod
    def is_unseen(self, element: Element) -> bool:
        """Whether it is deleted or hidden, with all that it holds."""

    def part(self, name: str) -> Element | None:
        path = PurePosixPath(name.lstrip("/"))
        return self.archive.open(path).xml() if path in self.archive.paths else None

    def document(self, body: Element) -> Document:
        text = "".join(self._blocks(body, in_cell=False)).removesuffix("\n")
        if self.has_asides:
            self.source.leave_out(None, N_("its footnotes and text boxes are left out"))
        if not text.strip():
            raise self.source.error(None, N_("holds no text. Is this the right file?"))
        return plain_text.document_of(text, self.source, self._speakers)

    def _blocks(self, parent: Element, in_cell: bool) -> Iterator[str]:
        for block in self._outermost(parent, (*self.paragraphs, *[self.table] * (not in_cell))):
            if local_name(block) == self.table:
                rows = [
                    [
                        "".join(self._blocks(cell, True)).strip()
                        for cell in self._outermost(row, (self.cell,))
                    ]
                    for row in self._outermost(block, (self.row,))
                ]
                yield from (f"{line}\n" for line in lines_of(rows, self.source, self._speakers))
            else:
                yield (text := self.text_of(block))
                self._count += len(text.split())
                self.source.options.limits.check_count(self.source.name, self._count // 2)

    def _outermost(self, parent: Element, names: tuple[str, ...]) -> Iterator[Element]:
        """Through whatever wraps them, such as a content control, a list or a section."""
        for child in parent.iterchildren("*"):
            if not self.is_unseen(child):
                yield from [child] if local_name(child) in names else self._outermost(child, names)


def value_of(element: Element | None, name: str) -> str | None:
    """Whatever its namespace, which Word's strict form changes."""
    attributes = () if element is None else element.items()
    return next(
        (str(value) for key, value in attributes if str(key).rpartition("}")[2] == name), None
    )
