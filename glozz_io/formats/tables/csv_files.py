"""CSV as a French Excel and R's `read.csv2` expect it: semicolons, decimal commas, and a BOM."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence

from glozz_io.files.source import Source

Cell = str | int | float | None
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
"""What a spreadsheet would compute. An apostrophe before it keeps it text."""


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows([list(map(_spelt, row)) for row in (header, *rows)])
    return codecs.BOM_UTF8 + text.getvalue().encode("utf-8", "replace")


def join(files: list[bytes]) -> bytes:
    return b"".join([*files[:1], *(file.partition(b"\n")[2] for file in files[1:])])


def csv_rows(source: Source) -> list[tuple[int, dict[str, str]]]:
    """Each row with its line, however a spreadsheet has saved them."""
    delimiter = max(";,\t", key=source.lines()[0].count)
    reader = csv.DictReader(io.StringIO(source.text, newline=""), delimiter=delimiter, restval="")
    try:
        return [(reader.line_num, {k: _meant(x) for k, x in row.items() if k}) for row in reader]
    except csv.Error as error:
        raise source.error(
            reader.line_num, f"is no CSV ({error}). Save it again as CSV."
        ) from error


def _spelt(cell: Cell) -> str | int | None:
    if isinstance(cell, float):
        return f"{cell:.3f}".replace(".", ",")
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _meant(cell: str) -> str:
    return (cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell).strip()
