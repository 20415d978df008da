"""A table of turns as lines of text. Its columns are told apart by what all their cells hold."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from glozz_io.disk.source import Source
from glozz_io.text.tokeniser import normalise
from glozz_io.text.turns.names import LONGEST, Likeness, likeness
from glozz_io.text.turns.times import stamp_at

_TITLES = re.compile(r"locut\w+|intervenante?s?|speakers?|noms?|qui|participante?s?", re.IGNORECASE)


def lines_of(rows: list[list[str]], source: Source, speakers: set[str]) -> Iterator[str]:
    """Each cell is its text, without space at either end. Its speakers are added to `speakers`."""
    width = max(map(len, rows), default=0)
    whole = [row for row in rows if len(row) == width]
    titles = whole.pop(0) if whole[1:] and any(map(_TITLES.fullmatch, whole[0])) else None
    columns = [[cell for cell in column if cell] for column in zip(*whole, strict=True)]
    times = [n for n, cells in enumerate(columns) if _mostly(cells, _is_time)]
    numbers = [n for n, cells in enumerate(columns) if _mostly(cells, str.isdecimal)]
    others = [n for n in range(width) if columns[n] and n not in (*times, *numbers)]
    speaker = next((n for n in others[:-1] if _mostly(columns[n], _is_name)), None)
    if speaker is None and not (times and len(others) == 1):
        yield from (cell for row in rows for cell in row if cell)
        return
    later = [n for n in others if speaker is None or n > speaker]
    said = max(later, key=lambda n: sum(map(len, columns[n])))
    for column in (n for n in others if n not in (speaker, said)):
        example = " ".join(columns[column][0].split())[:30]
        source.leave_out(
            None,
            f'column {column + 1} of a table of turns is no speech, and is left out: "{example}"',
        )
    for row in (row for row in rows if row is not titles):
        if len(row) < width:
            yield from filter(None, row)
        elif row[said]:
            stamps = [row[n].strip("[]()") for n in times[:2] if _is_time(row[n])]
            name = "" if speaker is None else " ".join(row[speaker].split()).rstrip(" :")
            speakers.add(normalise(name))
            heading = [f"[{' - '.join(stamps)}]" * bool(stamps), name and f"{name} :"]
            yield " ".join(filter(None, [*heading, row[said]]))


def _mostly(cells: list[str], holds: Callable[[str], bool]) -> bool:
    return 2 * sum(map(holds, cells)) > len(cells)


def _is_time(cell: str) -> bool:
    return bool((stamp := stamp_at(cell)) and stamp.stop == len(cell))


def _is_name(cell: str) -> bool:
    is_sentence = cell[-1] in ".?!" and len(cell) > len("J.-P.")
    return (
        len(cell) <= LONGEST
        and not is_sentence
        and likeness(cell.rstrip(" :\xa0")) >= Likeness.SHORT
    )
