"""Rows that make no sense, or that contradict each other."""

from __future__ import annotations

from collections.abc import Iterable

from glozz_io.cast.wordings import Wording, wording_of
from glozz_io.document import CastRow
from glozz_io.messages import N_


def has_words(cell: str) -> bool:
    return any(map(str.isalnum, cell))


def fault_of(row: CastRow) -> str | None:
    if not has_words(row.wording):
        return N_("has no wording. Write the words as the text has them, or remove it.")
    if row.character and not has_words(row.character):
        return N_(
            'has "{character}" for a character. Write a name, or leave it empty.',
            character=row.character,
        )
    if row.character and not row.number:
        return N_('has no "number". Give each character its own, from 1.')
    return None


class SeenRows:
    """The rows so far, each with the place where it first stood."""

    def __init__(self) -> None:
        self._by_wording: dict[Wording, tuple[str, str]] = {}
        self._by_character: dict[str, tuple[int, str]] = {}

    def contradiction(self, rows: Iterable[CastRow], place: str) -> str | None:
        """Adds them. Says how the first that contradicts an earlier row does so."""
        return next(filter(None, [self._add(row, place) for row in rows]), None)

    def _add(self, row: CastRow, place: str) -> str | None:
        name, where = self._by_wording.setdefault(wording_of(row.wording), (row.character, place))
        if name != row.character:
            here, there = (f'"{own}"' if own else N_("nobody") for own in (row.character, name))
            return N_(
                '"{wording}" is {here} here, and {there} in {where}',
                wording=row.wording,
                here=here,
                there=there,
                where=where,
            )
        number, where = self._by_character.setdefault(name, (row.number, place))
        if name and number != row.number:
            return N_(
                '"{name}" is number {number} here, and number {earlier} in {where}',
                name=name,
                number=row.number,
                earlier=number,
                where=where,
            )
        return None
