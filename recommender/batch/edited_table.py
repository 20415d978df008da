"""`convert --apply`: giving documents the entities of an edited table."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from glozz_io import Document, FormatError
from glozz_io.formats.tables.edits import TableOfEdits
from recommender.batch.inputs import Batch, say


def with_edits(documents: Iterator[Document], table: Path, batch: Batch) -> Iterator[Document]:
    edits = TableOfEdits(table, batch.options)
    for document in documents:
        try:
            yield edits.apply(document)
        except FormatError as error:
            batch.fail(error)
    if edits.unused:
        names = ", ".join(list(edits.unused)[:5])
        say(f"warning: {table}: has rows of documents that were not given, such as {names}")
