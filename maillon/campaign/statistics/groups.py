"""`stats --by`: which group each document is in."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from glozz_io import UsageError
from glozz_io.disk.partners import PARTNER_FOLDERS
from glozz_io.disk.source import Source
from glozz_io.files.document_ids import folded
from glozz_io.formats.tables.csv_files import csv_rows
from glozz_io.text.plurals import counted
from maillon.batch.inputs import Batch, say

Groups = dict[str, dict[str, str]]
"""By criterion, such as a column of metadata, the group of each document."""
FOLDER, NO_GROUP = "folder", "(none)"


def groups_of(batch: Batch, criteria: Sequence[str]) -> Groups:
    """For the documents that the batch has read."""
    groups: Groups = {}
    for criterion in criteria:
        if Path(criterion).is_file():
            groups |= _from_table(batch, Source.open(Path(criterion), batch.options))
        elif criterion.removeprefix("sub").removesuffix("s") == FOLDER:
            groups[FOLDER] = {name: _folder(batch, file) for name, file in batch.file_of.items()}
        else:
            raise UsageError(
                f'--by {criterion}: no such file. Give "{FOLDER}", or a CSV table with a column '
                '"document", and one for each criterion.'
            )
    return groups


def _folder(batch: Batch, file: Path) -> str:
    below = [
        name for name in batch.inputs.files.get(file, Path()).parts if name not in PARTNER_FOLDERS
    ]
    above = (
        folder.name for folder in file.absolute().parents if folder.name not in PARTNER_FOLDERS
    )
    return below[0] if below else next(above)


def _from_table(batch: Batch, table: Source) -> Groups:
    (line, header), *rows = csv_rows(table, heading="document") or [(1, [])]
    if len(header) < 2 or not rows:
        raise table.error(line, "needs a column of documents, one of groups, and their headings.")
    key = next((rank for rank, name in enumerate(header) if name.lower() == "document"), 0)
    by_name: dict[str, dict[str, str]] = {}
    for line, cells in rows:
        row = dict(zip(header, cells, strict=False))
        if by_name.setdefault(folded(name := row.pop(header[key], "")), row) != row:
            raise table.error(line, f'"{name}" has two rows that differ. Keep one.')
    found = {
        name: by_name[known[0]]
        for name, file in batch.file_of.items()
        if (known := [x for x in map(folded, (name, file.name, file.stem)) if x in by_name])
    }
    if not found:
        example = next(iter(batch.file_of))
        raise table.error(None, f'names none of the documents. Use their ids, such as "{example}".')
    if missing := [name for name in batch.file_of if name not in found]:
        lack = counted(len(missing), "document")
        say(f'warning: {table.name}: has no row for {lack}, such as "{missing[0]}"')
    return {
        column: {name: found.get(name, {}).get(column) or NO_GROUP for name in batch.file_of}
        for column in header
        if column and column != header[key]
    }
