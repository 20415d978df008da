"""`stats --by`: which group each document is in."""

from __future__ import annotations

from pathlib import Path

from glozz_io.disk.partners import PARTNER_FOLDERS
from glozz_io.disk.source import Source
from glozz_io.files.document_ids import folded
from glozz_io.formats.tables.csv_files import csv_rows
from glozz_io.text.plurals import counted

Groups = dict[str, dict[str, str]]
"""By criterion, such as a column of metadata, the group of each document."""
NO_GROUP = "(none)"


def folder_of(file: Path, subfolder: Path) -> str:
    """The first folder on its way down from the input, or else the one that it lies in."""
    below = subfolder.parts
    above = (folder.name for folder in file.absolute().parents)
    return next(name for name in (*below, *above) if name not in PARTNER_FOLDERS)


def groups_in_table(table: Source, file_of: dict[str, Path]) -> Groups:
    """For these documents. Those that it lacks are in the table's diagnostics."""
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
        for name, file in file_of.items()
        if (known := [x for x in map(folded, (name, file.name, file.stem)) if x in by_name])
    }
    if not found:
        example = next(iter(file_of))
        raise table.error(None, f'names none of the documents. Use their ids, such as "{example}".')
    if missing := [name for name in file_of if name not in found]:
        lack = counted(len(missing), "document")
        table.leave_out(None, f'has no row for {lack}, such as "{missing[0]}"')
    return {
        column: {name: found.get(name, {}).get(column) or NO_GROUP for name in file_of}
        for column in header
        if column and column != header[key]
    }
