"""`convert --apply`: giving documents the edits of a table."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from glozz_io import Document, FormatError
from glozz_io.disk.guard import Guard
from glozz_io.disk.source import Source
from glozz_io.files.writing import Output
from glozz_io.formats.tables.edits import apply_table
from maillon.batch.inputs import Batch, say
from maillon.batch.warning_summary import WarningSummary


def write_with_edits(batch: Batch, path: Path, output: Output) -> None:
    """If the table has an error anywhere, no document is written."""
    table = Source.open(path, batch.options)
    if output.path:
        Guard([path], overwrite=True).check(output.path)

    def edited(unedited: Iterator[Document]) -> list[Document]:
        apply_table(table, documents := list(unedited))
        warnings = WarningSummary(remedy="")
        for diagnostic in table.diagnostics:
            if not diagnostic.is_loss:
                say(f"note: {diagnostic}")
            elif output.strict:
                raise FormatError(f"{diagnostic}. Leave out --strict to apply the rest.")
            else:
                warnings.add(diagnostic)
        for line in warnings.lines():
            say(line)
        return documents

    batch.write(output, edited, table=path)
