"""CSV as a French Excel and R's `read.csv2` expect it: semicolons, decimal commas, and a BOM."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

from glozz_io.disk.source import Source

Cell = str | int | float | None
Row = dict[str, Cell]
"""By column. A cell that it lacks is empty."""
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
"""What a spreadsheet would compute. An apostrophe before it keeps it text."""
_MONTH = r"(?:jan|f[eé][bv]|mar|a[pv]r|ma[iy]|ju[iln]|a[ou][uûg]|sep|oct|nov|d[eé]c)[a-zéû]{0,7}"
NUMBER_OR_DATE = re.compile(
    rf"'*(?:(?=.*\d)(?:[\d\s.,:/%€$()+eTh-]|{_MONTH})+|true|false|vrai|faux)", re.IGNORECASE
)
"""What a spreadsheet would rewrite: 007, 2021-03-04, 1E5, mars-21."""
_TWO_CELLS = re.compile(r'\w"?[;,\t]"?\w')
_ID_COLUMNS = ("document", "id", "entity", "antecedent")
"""Their values have to come back letter for letter."""


def csv_bytes(header: Sequence[str], rows: Iterable[Mapping[str, Cell]]) -> bytes:
    cells = ([spelt(row.get(name), name in _ID_COLUMNS) for name in header] for row in rows)
    return _encoded([list(map(spelt, header)), *cells])


def join(files: list[bytes]) -> bytes:
    """Under one header, which has the columns of them all."""
    tables = [csv.DictReader(io.StringIO(f.decode("utf-8-sig"), ""), delimiter=";") for f in files]
    header = list(dict.fromkeys(name for table in tables for name in table.fieldnames or ()))
    rows = ([row.get(name, "") for name in header] for table in tables for row in table)
    return _encoded([header, *rows])


def _encoded(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows(rows)
    return codecs.BOM_UTF8 + text.getvalue().encode("utf-8", "replace")


def csv_rows(source: Source, heading: str) -> list[tuple[int, list[str]]]:
    """Each row that is not empty, with its line, from the header on: the row with that heading."""
    lines = source.lines()
    is_header = re.compile(rf'(?:^|[;,\t])[\s"]*{heading}[\s"]*(?:[;,\t]|$)', re.IGNORECASE).search
    first = next((number for number, line in enumerate(lines) if is_header(line)), 0)
    delimiter = max(";,\t", key=lines[first].count)
    reader = csv.reader(io.StringIO("\n".join(lines[first:])), delimiter=delimiter, strict=True)
    try:
        rows = [(first + reader.line_num, list(map(meant, row))) for row in reader]
    except csv.Error as error:
        raise source.error(
            first + reader.line_num, f"is cut short, or no CSV ({error}). Save it again as CSV."
        ) from error
    return [(line, cells) for line, cells in rows if any(cells)]


def refuse_rows_above(source: Source, header_line: int) -> None:
    """A sort can move the header down."""
    for above, text in enumerate(source.lines()[: header_line - 1], 1):
        if _TWO_CELLS.search(text):
            raise source.error(above, "stands above the header. Move it below, or delete it.")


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
    is_quoted = cell.startswith("'") and (_FORMULA.match(cell) or NUMBER_OR_DATE.fullmatch(cell))
    return cell[1:] if is_quoted else cell
