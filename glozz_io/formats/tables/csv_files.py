"""CSV as a French Excel and R's `read.csv2` expect it: semicolons, decimal commas, and a BOM."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain

from glozz_io.disk.foreign import what_it_is
from glozz_io.disk.source import Source
from glozz_io.formats.tables.sheets import sheets_of
from glozz_io.formats.tables.workbooks import Rows
from glozz_io.messages import N_

Cell = str | int | float | None
Row = dict[str, Cell]
"""By column. A cell that it lacks is empty."""
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
"""What a spreadsheet would compute. An apostrophe before it keeps it text."""
_MONTH = r"(?:jan|f[eé][bv]|mar|a[pv]r|ma[iy]|ju[iln]|a[ou][uûg]|sep|oct|nov|d[eé]c)[a-zéû]{0,7}"
NUMBER_OR_DATE = re.compile(
    rf"'*(?![eTh])(?:(?=.*\d)(?:[\d\s.,:/%€$()+eTh-]|{_MONTH})+)|'*(?:true|false|vrai|faux)",
    re.IGNORECASE,
)
"""What a spreadsheet would rewrite: 007, 2021-03-04, 1E5, mars-21, and not E01."""
_CODE = re.compile(r"'+[eTh][\d\s.,:/eTh-]*\d", re.IGNORECASE)
"""Earlier releases put an apostrophe before these too."""
_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)|(\d\d?)[-/.](\d\d?)[-/.](\d\d|\d{4})")
NO_VALUE = "NA", "N/A", "n/a", "#N/A"
"""As R and spreadsheets write an empty cell."""
_ID_COLUMNS = ("document", "id", "entity", "antecedent")
"""Their values have to come back letter for letter."""


def csv_bytes(header: Sequence[str], rows: Iterable[Mapping[str, Cell]]) -> bytes:
    listed = list(rows)
    return csv_of_columns(header, ([row.get(name) for row in listed] for name in header))


def csv_of_columns(header: Sequence[str], columns: Iterable[Iterable[Cell]]) -> bytes:
    def spelling(name: str) -> Callable[[Cell], str]:
        """Most cells come back many times."""
        return lru_cache(None, typed=True)(partial(spelt, is_id=name in _ID_COLUMNS))

    cells = (map(spelling(name), own) for name, own in zip(header, columns, strict=True))
    return _encoded(chain([map(spelt, header)], zip(*cells, strict=True)))


def join(files: list[bytes]) -> bytes:
    """Under one header, which has the columns of them all."""
    tables = [csv.DictReader(io.StringIO(f.decode("utf-8-sig"), ""), delimiter=";") for f in files]
    header = list(dict.fromkeys(name for table in tables for name in table.fieldnames or ()))
    rows = ([row.get(name, "") for name in header] for table in tables for row in table)
    return _encoded([header, *rows])


def _encoded(rows: Iterable[Iterable[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows(rows)
    return codecs.BOM_UTF8 + text.getvalue().encode("utf-8", "replace")


def csv_rows(source: Source, heading: str) -> Rows:
    """Each row that is not empty, with its line, from the header on: the row with that heading."""
    rows, first = _rows_and_header(source, heading)
    return [(line, list(map(meant, cells))) for line, cells in rows[first:]]


def refuse_rows_above(source: Source, heading: str) -> None:
    """A sort can move the header down."""
    rows, first = _rows_and_header(source, heading)
    for line, cells in rows[:first]:
        if sum(map(bool, cells)) > 1:
            raise source.error(line, N_("stands above the header. Move it below, or delete it."))


def _rows_and_header(source: Source, heading: str) -> tuple[Rows, int]:
    """Of the sheet that has the heading. Failing that, the header is the first with two cells."""
    if description := what_it_is(source.data):
        raise source.error(None, description)
    is_title = re.compile(heading, re.IGNORECASE).fullmatch
    sheets = list(sheets_of(source, is_title).values())
    for rows in sheets:
        for rank, (_, cells) in enumerate(rows):
            if cells[1:] and any(map(is_title, cells)):
                return rows, rank
    rows = sheets[0] if sheets else []
    return rows, next((n for n, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1), 0)


def spelt(cell: Cell, is_id: bool = False) -> str:
    if isinstance(cell, float):
        return f"{cell:.3f}".replace(".", ",")
    if isinstance(cell, str) and (
        _FORMULA.match(cell) or (is_id and NUMBER_OR_DATE.fullmatch(cell))
    ):
        return f"'{cell}"
    return "" if cell is None else str(cell)


def meant(cell: str) -> str:
    cell = cell.strip()
    is_guarded = cell.startswith("'") and any(
        (_FORMULA.match(cell), NUMBER_OR_DATE.fullmatch(cell), _CODE.fullmatch(cell))
    )
    return cell[1:] if is_guarded else cell


def as_a_value(cell: str) -> str:
    """The same for 007 and 7,00, and for 2021-03-15 and 15/03/21: a spreadsheet rewrites them."""
    if date := _DATE.fullmatch(cell.removesuffix(" 00:00:00").removesuffix(" 00:00")):
        year, month, day = map(int, date.group(1, 2, 3) if date[1] else date.group(6, 5, 4))
        return f"{year % 100}-{min(month, day)}-{max(month, day)}"  # either may come first
    number = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", cell)
    return number[1] if number else cell.casefold()
