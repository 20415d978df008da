"""A cast's own file: a table that a person can edit."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from glozz_io.cast.faults import has_words
from glozz_io.cast.proposal import ProposedRow
from glozz_io.cast.rows import numbered
from glozz_io.cast.wordings import Wording, wording_of
from glozz_io.disk.source import Options, Source
from glozz_io.document import CastRow
from glozz_io.formats.tables.csv_files import NO_VALUE, Row, csv_bytes, csv_rows, refuse_rows_above
from glozz_io.formats.tables.sheets import is_total
from glozz_io.messages import N_

WORDING, CHARACTER = "wording", "character"
_COLUMNS = WORDING, CHARACTER, "count", "documents", "contexts"


def cast_table(proposed: Iterable[ProposedRow]) -> bytes:
    def cells(row: ProposedRow) -> Row:
        counts = row.count or None, len(row.documents) or None
        values = row.wording, row.character, *counts, " | ".join(row.contexts)
        return dict(zip(_COLUMNS, values, strict=True))

    return csv_bytes(_COLUMNS, map(cells, proposed))


def read_cast(path: Path) -> list[CastRow]:
    source = Source.open(path, Options())
    (line, header), *rows = csv_rows(source, heading=WORDING) or [(1, [])]
    columns = [name.lower() for name in header]
    if (columns.count(WORDING), columns.count(CHARACTER)) != (1, 1):
        raise source.error(
            line,
            N_(
                'needs the columns "{wording}" and "{character}", once each. Start from the '
                'table that "maillon cast" writes.',
                wording=WORDING,
                character=CHARACTER,
            ),
        )
    refuse_rows_above(source, WORDING)
    spellings: dict[Wording, str] = {}
    listed: dict[Wording, tuple[str, str, int]] = {}
    for line, cells in rows:
        if is_total(cells):
            continue
        if fault := _fault(columns, cells):
            raise source.error(line, fault)
        row = {key: " ".join(cell.split()) for key, cell in zip(columns, cells, strict=False)}
        words, name = row[WORDING], row.get(CHARACTER, "")
        is_nobody = not has_words(name) or name in NO_VALUE
        name = "" if is_nobody else spellings.setdefault(wording_of(name), name)
        _, earlier, its_line = listed.setdefault(wording_of(words), (words, name, line))
        if earlier != name:
            raise source.error(
                line,
                N_(
                    '"{words}" is {earlier} on line {its_line}. Keep one row for it. If it can '
                    "mean several people, leave its character empty.",
                    words=words,
                    earlier=earlier or N_("nobody"),
                    its_line=its_line,
                ),
            )
    return numbered((words, name) for words, name, _ in listed.values())


def _fault(columns: list[str], cells: list[str]) -> str | None:
    row = dict(zip(columns, cells, strict=False))
    words = row.get(WORDING, "")
    if not has_words(words):
        return N_("has no wording. Write the words as the text has them, or delete the row.")
    if "\n" in words + row.get(CHARACTER, ""):
        return N_(
            "a cell runs over several lines. Give each wording one line, and close its quotes."
        )
    if not row.get(CHARACTER) and any(mark in words for mark in ",;\t"):
        return N_(
            '"{words}" is not a wording and a character in two cells. Separate them as the '
            "header does.",
            words=words,
        )
    if strays := [cell for cell in cells[len(columns) :] if cell]:
        return N_(
            '"{cell}" has no column. If it is part of a wording, put that in quotes.',
            cell=strays[0],
        )
    return None
