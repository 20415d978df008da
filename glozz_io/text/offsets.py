"""Java programs count UTF-16 units, and Maillon counts code points."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from typing import Literal

from glozz_io.document import Span
from glozz_io.errors import FormatError
from glozz_io.messages import N_

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_INSIDE_A_WORD = re.compile(r"(?<=[\w\u0300-\u036f])(?<!_)(?!_)[\w\u0300-\u036f]")
"""An underscore is a token of its own."""
_FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")
_SAMPLE = 200
_RUN, _FEWEST_MISFITS = 8, 3
"""Of so many spans that follow each other, so many have to miss their words to show a shift."""
_MOST_RUNS = 50
_SHIFTS = [way * distance for distance in range(1, 200) for way in (1, -1)]


class Utf16:
    """Converts one text's offsets between UTF-16 units and code points."""

    def __init__(self, text: str) -> None:
        self._points = [match.start() for match in _ASTRAL.finditer(text)]
        self._units = [point + rank for rank, point in enumerate(self._points)]
        self.length = len(text) + len(self._points)

    def to_units(self, point: int) -> int:
        return point + bisect_left(self._points, point)

    def to_points(self, unit: int) -> int:
        return unit - bisect_left(self._units, unit)

    def spans_to_units(self, spans: list[Span]) -> list[Span]:
        return [(self.to_units(a), self.to_units(b)) for a, b in spans] if self._points else spans

    def spans_to_points(self, spans: list[Span]) -> list[Span]:
        return [(self.to_points(a), self.to_points(b)) for a, b in spans] if self._points else spans


def integer(value: str | None) -> int | None:
    """A non-negative whole number as a file writes it, or None."""
    digits = (value or "").strip()
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 19 else None


def require_same_accents(name: str, text: str, spans: Sequence[tuple[int, int]]) -> None:
    """Composing or decomposing a text's accents moves its words from under their offsets."""
    sample = spans[-_SAMPLE:]  # a shift shows most at the end
    count = 0 if text.isascii() else misfits(text, sample)
    for form in _FORMS if count else ():
        if 4 * misfits(unicodedata.normalize(form, text), sample) < count:
            raise FormatError(
                N_(
                    "{name}: its offsets do not fit its text, whose accents were re-encoded "
                    "after they were set. Use the file as it was exported, or save it in Unicode "
                    "{form}.",
                    name=name,
                    form=form,
                )
            )


def first_shift(text: str, spans: Sequence[Span], are_tokens: bool) -> tuple[int, int] | None:
    """From which offset on the words stand beside these spans, and by how many characters.

    A few spans may well cut words. It is a shift where a run of them would fit somewhere else.
    """
    ranks = [rank for rank, span in enumerate(spans) if _misses(text, *span)]
    at_the_end = len(text.rstrip()) - spans[-1][1] if spans else 0
    for rank in (*ranks[:_MOST_RUNS], *ranks[-_RUN:]):
        run = spans[rank : rank + _RUN]
        missed = misfits(text, run)
        shifts = [at_the_end] if are_tokens and at_the_end and len(run) < _RUN else []
        if missed >= max(_FEWEST_MISFITS, len(run) / 2):
            shifts = [*shifts, *_SHIFTS, at_the_end]
        # The first may be the very word that was changed.
        moved = run[1:] if len(run) > (1 if are_tokens else _FEWEST_MISFITS) else run
        for shift in filter(None, shifts):
            if not any(_misses(text, start + shift, end + shift) for start, end in moved):
                return run[0][0], shift
    return None


def misfits(text: str, spans: Sequence[tuple[int, int]]) -> int:
    return sum(_misses(text, start, end) for start, end in spans)


def _misses(text: str, start: int, end: int) -> bool:
    if not 0 <= start < end <= len(text) or text[start].isspace() or text[end - 1].isspace():
        return True
    return bool(_INSIDE_A_WORD.match(text, start) or _INSIDE_A_WORD.match(text, end))
