"""A change of a text, and where each of its spans goes."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import NamedTuple

from glozz_io.document import Span
from glozz_io.errors import EditError
from glozz_io.messages import N_


class Replacement(NamedTuple):
    """The words that take the place of a stretch. Either may be empty."""

    start: int
    end: int
    words: str


class TextChange:
    """Replacements that do not overlap, in the offsets of the text before."""

    def __init__(self, replacements: Iterable[Replacement] = ()) -> None:
        self.replacements = sorted(replacements, key=lambda replacement: replacement[:2])
        for before, after in pairwise(self.replacements):
            if after.start < before.end:
                raise EditError(
                    N_("Two changes of the text overlap at {start}. Keep one.", start=after.start)
                )
        self._starts = [replacement.start for replacement in self.replacements]
        self._ends = [replacement.end for replacement in self.replacements]
        growths = (len(words) - (end - start) for start, end, words in self.replacements)
        self._shifts = [0, *accumulate(growths)]

    def __bool__(self) -> bool:
        return bool(self.replacements)

    def apply(self, text: str) -> str:
        pieces = []
        position = 0
        for start, end, words in self.replacements:
            pieces += [text[position:start], words]
            position = end
        return "".join(pieces) + text[position:]

    def inverted(self, text: str) -> TextChange:
        """The change that gives back this text, which is the one before."""
        old_words = (text[start:end] for start, end, _ in self.replacements)
        return TextChange(
            Replacement(*place, words)
            for place, words in zip(self.new_places(), old_words, strict=True)
        )

    def new_places(self) -> list[Span]:
        """Where the words of each replacement stand in the text after."""
        shifted = zip(self.replacements, self._shifts, strict=False)
        return [(start + shift, start + shift + len(words)) for (start, _, words), shift in shifted]

    def carry(self, span: Span) -> Span:
        """It grows or shrinks with a replacement inside it, and is empty once its words have gone.

        Words that are added at its edge stay outside. It takes in a replacement that cuts it.
        """
        start, end = span
        touched = self._touching(span)
        if touched:
            start = min(start, self._starts[touched[0]])
            end = max(end, self._ends[touched[-1]])
        return start + self._shifts[touched.start], end + self._shifts[touched.stop]

    def place(self, span: Span) -> Span:
        """As `carry`, for the words of a mention. Only these follow a passage that has moved."""
        return self.carry(span)

    def touching(self, span: Span) -> list[Replacement]:
        return [self.replacements[rank] for rank in self._touching(span)]

    def touches(self, span: Span) -> bool:
        return bool(self._touching(span))

    def cuts(self, span: Span) -> bool:
        """Whether a replacement lies across one of its ends."""
        touched = self._touching(span)
        if not touched:
            return False
        return self._starts[touched[0]] < span[0] or span[1] < self._ends[touched[-1]]

    def _touching(self, span: Span) -> range:
        first = bisect_right(self._ends, span[0])
        return range(first, max(first, bisect_left(self._starts, span[1])))
