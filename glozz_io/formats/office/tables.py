"""A word processor's table as lines of text, each with its speaker if it is a table of turns."""

from __future__ import annotations

from collections.abc import Iterator

from glozz_io.disk.source import Source
from glozz_io.formats.tables.columns import Table, speaker_in
from glozz_io.messages import N_
from glozz_io.text.tokeniser import normalise


def lines_of(rows: list[list[str]], source: Source, speakers: set[str]) -> Iterator[str]:
    """Each cell is its text, without space at either end. Its speakers are added to `speakers`."""
    width = max(map(len, rows), default=0)
    table = Table([(rank, row) for rank, row in enumerate(rows) if len(row) == width and any(row)])
    clocks = [column for column in table.time_columns if column.is_clock]
    others = [c for c in table.columns if c.is_text and c is not table.speakers]
    if not table.words or not (table.speakers or (clocks and len(others) == 1)):
        yield from (cell for row in rows for cell in row if cell)
        return
    said = table.words[0]
    for column in (column for column in others if column is not said):
        example = " ".join(column.filled[0].split())[:30]
        source.leave_out(
            None,
            N_(
                'column {rank} of a table of turns is no speech, and is left out: "{example}"',
                rank=column.rank + 1,
                example=example,
            ),
        )
    turns = {rank: n for n, (rank, _) in enumerate(table.rows)}
    for rank, row in enumerate(rows):
        if rank not in turns:
            yield from filter(None, row if row != table.header or not table.is_header_sure else ())
        elif row[said.rank]:
            timed = (column for column in clocks if column.times[turns[rank]] is not None)
            stamps = [row[column.rank].strip("[]()") for column in timed]
            name = speaker_in(row[table.speakers.rank]) if table.speakers else ""
            speakers.add(normalise(name))
            heading = [f"[{' - '.join(stamps)}]" * bool(stamps), name and f"{name} :"]
            yield " ".join(filter(None, [*heading, row[said.rank]]))
