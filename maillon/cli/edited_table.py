"""`convert --apply`: giving documents the edits of a table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from glozz_io import Document, FormatError
from glozz_io.disk.guard import Guard
from glozz_io.disk.source import Source
from glozz_io.files.writing import Output
from glozz_io.formats.tables.edits import apply_table
from glozz_io.text.plurals import counted
from maillon.batch.inputs import Batch, say
from maillon.batch.warning_summary import WarningSummary

_CHANGES = {
    "deleted": ("mention", "deleted"),
    "moved": ("mention", "moved to another entity"),
    "confirmed": ("suggestion", "confirmed"),
    "values": ("value", "changed"),
    "names": ("name", "changed"),
}


def write_with_edits(batch: Batch, path: Path, output: Output) -> None:
    """If the table has an error anywhere, no document is written."""
    table = Source.open(path, batch.options)
    if output.path:
        Guard([path], overwrite=True).check(output.path)
    changes: dict[str, Counter[str]] = {}

    def edited(unedited: Iterator[Document]) -> list[Document]:
        results = apply_table(table, list(unedited))
        changes.update((document.id, own) for document, own in results)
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
        return [document for document, _ in results]

    if written := batch.write(output, edited, table=path):
        total = sum((changes[name] for name in written), Counter())
        parts = [
            f"{counted(total[k], noun)} {how}" for k, (noun, how) in _CHANGES.items() if total[k]
        ]
        say(f"{path}: {', '.join(parts) or 'changes nothing'}.")
