"""Giving the documents of an export back what stayed out of their project."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from glozz_io.disk.data_home import default_folder
from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.formats.inception.withheld import Receipt, Safe, Withheld
from glozz_io.messages import N_
from glozz_io.privacy.seal import digest


class Originals:
    """Looks in the data folder, and then among the files of `--originals`."""

    def __init__(self, read_given: Callable[[], list[Document]]) -> None:
        self._read_given = read_given

    def complete(self, document: Document, source: Source) -> None:
        if (receipt := Receipt.of(document)) is None:
            return
        safe = Safe(source.options.data_folder or default_folder())
        if withheld := safe.find(receipt) or self._among_given(document):
            withheld.give_back(document)
        elif receipt.parts:
            remedy = (
                N_("No file of --originals has its words and speakers")
                if source.options.originals
                else N_("Read it where the project was made, or give its files to --originals")
            )
            missing = ", ".join(receipt.parts)
            source.leave_out(
                None,
                N_(
                    '"{document}" lacks what stayed out of its project: {missing}. {remedy}',
                    document=document.id,
                    missing=missing,
                    remedy=remedy,
                ),
            )

    def _among_given(self, document: Document) -> Withheld | None:
        alike = self._given.get(digest(document), [])
        best = max(alike, key=lambda original: original.id == document.id, default=None)
        return Withheld.of(best) if best else None

    @cached_property
    def _given(self) -> dict[str, list[Document]]:
        found: dict[str, list[Document]] = {}
        for document in self._read_given():
            found.setdefault(digest(document), []).append(document)
        return found
