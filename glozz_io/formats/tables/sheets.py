"""The cells of a table, however a spreadsheet has saved it: as CSV, with tabs, or as a workbook."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from glozz_io.disk.archive import ZIP_SIGNATURE
from glozz_io.disk.source import Source
from glozz_io.formats.tables.workbooks import Rows, sheets_in
from glozz_io.messages import N_

FIRST_ROWS = 20
"""A header stands among them, under a title or some notes."""
_DELIMITERS = "\t;,|"
_DECLARED = re.compile(r'\s*"?sep=(.)"?[\s;,]*', re.IGNORECASE)
"""Excel's first line."""
_TOTAL = re.compile(r"(?:grand |sous-|sub)?(?:total|totaux|somme|sum)(?: général)? ?:?", re.I)
_AMOUNT = re.compile(r"\d[\d\s.,:%]*")
_SAMPLE_LINES = 200
_REGULAR_SHARE = 0.6
csv.field_size_limit(2**31 - 1)  # a cell can hold a whole text, and our own limits apply


def is_workbook(source: Source) -> bool:
    return source.data.startswith(ZIP_SIGNATURE)


def sheets_of(source: Source, is_title: Callable[[str], object]) -> dict[str, Rows]:
    """By name, the rows that are not empty. A title that is known shows how cells are parted."""
    sheets = sheets_in(source) if is_workbook(source) else {"": _delimited(source, is_title)}
    filled = {name: [row for row in rows if any(row[1])] for name, rows in sheets.items()}
    for rows in filter(None, filled.values()):
        width = max(len(cells) for _, cells in rows)
        source.options.limits.check_parts(source.name, len(rows) * width)
    return {name: rows for name, rows in filled.items() if rows}


def is_total(cells: list[str]) -> bool:
    """The row of sums that a spreadsheet adds. A firm called Total has more than figures."""
    first, *others = list(filter(None, cells)) or [""]
    return bool(others and _TOTAL.fullmatch(first)) and all(map(_AMOUNT.fullmatch, others))


def too_many_cells(cells: int, columns: int) -> str:
    return N_(
        "has {cells} cells, for {columns} columns. If a cell holds the sign that parts the "
        "columns, put it in quotes.",
        cells=cells,
        columns=columns,
    )


def _delimited(source: Source, is_title: Callable[[str], object]) -> Rows:
    source.options.limits.check_parts(source.name, sum(map(source.data.count, b" \t;,|")))
    lines = source.lines()
    first = next((number for number, line in enumerate(lines) if line.strip()), 0)
    if declared := _DECLARED.fullmatch(lines[first]):
        lines[first] = ""
    delimiter = declared[1] if declared else _delimiter(lines[first:][:_SAMPLE_LINES], is_title)
    if delimiter == "\t":
        with suppress(csv.Error):
            rows = list(_numbered(_reader(lines, delimiter, strict=True)))
            if not any("\t" in cell and "\n" in cell for _, cells in rows for cell in cells):
                return rows
        # ELAN quotes nothing, so a quotation mark is one of the words.
        return list(_numbered(line.split("\t") for line in lines))
    rows = []
    try:
        rows.extend(_numbered(_reader(lines, delimiter, strict=True)))
    except csv.Error as error:
        line = rows[-1][0] + 1 + sum(cell.count("\n") for cell in rows[-1][1]) if rows else 1
        message = N_(
            "is cut short, or no CSV ({cause}). Check its quotes, or save it again as CSV.",
            cause=error,
        )
        raise source.error(line, message) from error
    return rows


def _reader(lines: list[str], delimiter: str, strict: bool) -> Iterator[list[str]]:
    text = io.StringIO("\n".join(lines))
    return csv.reader(text, delimiter=delimiter, strict=strict, skipinitialspace=True)


def _numbered(rows: Iterator[list[str]]) -> Iterator[tuple[int, list[str]]]:
    line = 1
    for cells in rows:
        yield line, [cell.strip() for cell in cells]
        line += 1 + sum(cell.count("\n") for cell in cells)


def _delimiter(lines: list[str], is_title: Callable[[str], object]) -> str:
    """That of the header. Without one, that which gives most rows the same number of cells."""
    parsed = {mark: [r for r in _reader(lines, mark, strict=False) if r] for mark in _DELIMITERS}

    def most_titles(mark: str) -> int:
        rows = (row for row in islice(parsed[mark], FIRST_ROWS) if row[1:])
        return max((sum(bool(is_title(cell.strip())) for cell in row) for row in rows), default=0)

    def is_regular(mark: str) -> bool:
        widths = Counter(len(row) for row in parsed[mark] if row[1:])
        # A space follows the commas of prose, and none follows those of a spreadsheet.
        is_spaced = mark == "," and all(re.search(r",\S", line) is None for line in lines)
        is_prose = is_spaced and 3 * len({row[0] for row in parsed[mark]}) > 2 * len(parsed[mark])
        share = max(widths.values(), default=0) / max(1, len(parsed[mark]))
        return share >= _REGULAR_SHARE and not is_prose

    regular = list(filter(is_regular, _DELIMITERS))
    best = max([*regular, *_DELIMITERS], key=most_titles)
    if most_titles(best) > 1:
        return best
    is_one_column = all(len(row) == 1 for rows in parsed.values() for row in rows[:1])
    if is_one_column and is_title(lines[0].strip(' "')):
        return "\t"
    return regular[0] if regular else best
