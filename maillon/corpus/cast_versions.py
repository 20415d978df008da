"""Bringing together the versions of a cast: the folder's, its files', and a table's."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import count

from glozz_io.cast.rows import Cast, joined
from glozz_io.cast.wordings import Wording, wording_of
from glozz_io.document import CastRow

Rows = Sequence[CastRow]


def with_files_rows(recorded: Rows, carried: Rows, incoming: Rows) -> list[CastRow]:
    """The folder's files have the last word on a wording, unless one agrees with the record.

    The inputs only add wordings.
    """
    characters, own = Cast(recorded).numbers, _characters(recorded)
    # A file that names a character without any of its wordings has a row for the name alone.
    carried = [
        row
        for row in carried
        if wording_of(row.wording) in own
        or row.wording != row.character
        or row.character not in characters
    ]
    agreed = {key for row in carried if own.get(key := wording_of(row.wording)) == row.character}
    upheld = [row for row in recorded if wording_of(row.wording) in agreed]
    return joined([*upheld, *carried, *recorded, *incoming])


def with_table(rows: Rows, table: Rows, earlier_tables: Iterable[Rows]) -> list[CastRow]:
    """It takes what she has changed in the table, and keeps what she has changed elsewhere."""
    given, present = _characters(table), _characters(rows)
    versions = map(_characters, earlier_tables)
    base = min(versions, key=lambda version: len(version.items() ^ given.items()), default={})
    edited = [
        row
        for row in table
        if (key := wording_of(row.wording)) not in present or base.get(key) != row.character
    ]
    deleted = base.keys() - given.keys()
    kept = [row for row in rows if wording_of(row.wording) not in deleted]
    pairs = [(row.wording, row.character) for row in joined([*edited, *kept])]
    return renumbered(pairs, [*table, *rows] if edited else rows)


def renumbered(pairs: Sequence[tuple[str, str]], earlier: Rows) -> list[CastRow]:
    """From each wording and its character. A character keeps its number, even under a new name."""
    names = dict.fromkeys(name for _, name in pairs)
    name_now = {wording_of(words): name for words, name in pairs}
    claims = [(row.character, row.number) for row in earlier if row.character in names]
    claims += [
        (name_now[key], row.number)
        for row in earlier
        if row.character not in names and (key := wording_of(row.wording)) in name_now
    ]
    numbers, taken = {"": 0}, {0}
    for name, number in claims:
        if name not in numbers and number not in taken:
            numbers[name] = number
            taken.add(number)
    free = (number for number in count(1) if number not in taken)
    numbers |= {name: next(free) for name in names if name not in numbers}
    return joined(CastRow(words, name, numbers[name]) for words, name in pairs)


def differences(rows: Rows, others: Rows) -> list[CastRow]:
    """The rows that the others lack, or give to another character."""
    theirs = _characters(others)
    return [row for row in rows if theirs.get(wording_of(row.wording)) != row.character]


def _characters(rows: Rows) -> dict[Wording, str]:
    return {wording_of(row.wording): row.character for row in rows}
