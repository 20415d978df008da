"""Reading an Excel workbook's sheets, with each cell as text."""

from __future__ import annotations

import datetime
import io
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any

from glozz_io.disk.archive import Archive
from glozz_io.disk.source import Source
from glozz_io.errors import FormatError
from glozz_io.messages import N_

Rows = list[tuple[int, list[str]]]
"""The cells of each, after its line."""
_EXCELS_ROWS = 1 << 20
_FIRST_YEAR = 1905
"""An earlier date is a time of day, or a duration."""


def sheets_in(source: Source) -> dict[str, Rows]:
    """Those that are not hidden. A formula gives the value that was last computed."""
    import openpyxl

    archive = Archive(source)
    for path in archive.paths:
        if path.suffix.lower() in (".xml", ".rels"):
            archive.open(path).xml()  # openpyxl knows nothing of our limits
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            data = io.BytesIO(source.data)
            book = openpyxl.load_workbook(data, read_only=True, data_only=True, keep_links=False)
            shown = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            return {sheet.title: _padded(list(_rows(sheet, source))) for sheet in shown}
    except (FormatError, MemoryError):
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        message = N_("is not a whole Excel workbook. Save it again as .xlsx or as CSV.")
        raise source.error(None, message) from error


def _rows(sheet: Any, source: Source) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # many programs state them wrongly
    rows = widest = 0
    for number, values in enumerate(islice(sheet.iter_rows(values_only=True), _EXCELS_ROWS), 1):
        if values:
            rows, widest = rows + 1, max(widest, len(values))
            source.options.limits.check_parts(source.name, rows * widest)
            yield number, list(map(_as_text, values))


def _padded(rows: Rows) -> Rows:
    width = max((len(cells) for _, cells in rows), default=0)
    return [(line, cells + [""] * (width - len(cells))) for line, cells in rows]


def _as_text(value: object) -> str:
    if isinstance(value, datetime.datetime):
        if value.year >= _FIRST_YEAR:
            return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        value = value.time()
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    if isinstance(value, float):
        return f"{value:.15g}"
    # Excel writes a carriage return so.
    return "" if value is None else str(value).replace("_x000D_", "").strip()
