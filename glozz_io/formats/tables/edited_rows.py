"""Reading a table of mentions that a person has edited, however a spreadsheet has saved it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest

from glozz_io.disk.source import Source
from glozz_io.formats.tables.csv_files import csv_rows
from glozz_io.formats.tables.rows import DELETE, FIXED_COLUMNS

_NEEDED = ("document", "id", "entity")
_REMEDY = 'Start from the mentions.csv that "maillon stats" writes.'


@dataclass
class EditedRow:
    """One mention's cells, by column."""

    line: int
    cells: dict[str, str]
    added: dict[str, str]
    """The cells of the columns that the person added."""


def edited_rows(source: Source, features: Iterable[str]) -> list[EditedRow]:
    """`features` are the columns that Maillon gives the scheme's features."""
    known = {_plain(name): name for name in (*features, *FIXED_COLUMNS, DELETE)}
    rows = csv_rows(source, heading="entity")
    if len(rows) < 2:
        raise source.error(None, f"has no row of a mention. {_REMEDY}")
    (header_line, headings), *body = rows
    columns = [known.get(_plain(name), name) for name in headings]
    for name in _NEEDED:
        if name not in columns:
            raise source.error(header_line, f'has no column "{name}". {_REMEDY}')
    for name in filter(None, columns):
        if columns.count(name) > 1:
            raise source.error(header_line, f'has two columns "{name}". Rename or remove one.')
    # Excel may leave out the empty cells of added columns.
    fewest_cells = 1 + max(n for n, name in enumerate(columns) if name in FIXED_COLUMNS)
    found = []
    for line, cells in body:
        if len(cells) < fewest_cells:
            raise source.error(
                line,
                f"has {len(cells)} cells, for {len(columns)} columns. If the table was cut short, "
                "save it again.",
            )
        found.append(row := EditedRow(line, {}, {}))
        for name, cell in zip_longest(columns, cells, fillvalue=""):
            if name:
                (row.cells if name in known.values() else row.added)[name] = cell
            elif cell:
                raise source.error(line, f'"{cell[:40]}" is in a column with no heading. Name it.')
    return found


def _plain(heading: str) -> str:
    return "_".join(heading.casefold().split())
