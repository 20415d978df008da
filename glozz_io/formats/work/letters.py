"""Places in a text, counted in letters, since formats space the same words differently."""

from __future__ import annotations

import re
from bisect import bisect_left
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from glozz_io.document import Document, Span
from glozz_io.text.text_change import Replacement, TextChange

LETTER = re.compile(r"[^\s\0-\x1f\u0300-\u036f]")
"""Any character that shows. An accent does not count, since some formats join it to its letter."""
_STRETCH = re.compile(r"(\d{1,9})(?:\+(\d{1,9}))?-(\d{1,9})(?:\+(\d{1,9}))?")


class Letters:
    """It spells a place as "12+1": after twelve letters, and then one space."""

    def __init__(self, document: Document, held: list[Span] | None = None) -> None:
        """`held` is what a file has of the text, if that is not all of it."""
        text = document.text
        parts = [(0, len(text))] if held is None else held
        self._offsets = [found.start() for part in parts for found in LETTER.finditer(text, *part)]
        self._length = len(text)
        starts = {bisect_left(self._offsets, turn.start) for turn in document.utterances}
        edges = sorted({0, *starts, len(self._offsets)})
        self.by_utterance = [end - start for start, end in pairwise(edges)]

    def spelt(self, spans: list[Span]) -> str:
        return ",".join(f"{self._spelt(start)}-{self._spelt(end)}" for start, end in spans)

    def spans(self, spelt: str, change: TextChange) -> list[Span]:
        spans = []
        for found in _STRETCH.finditer(spelt):
            first, spaces_before, last, spaces_after = map(int, found.groups("0"))
            first, last = change.carry((first, last))
            spans.append((self._offset(first, spaces_before), self._offset(last, spaces_after)))
        return [(start, end) for start, end in spans if start < end]

    def change_since(self, earlier: list[int]) -> TextChange:
        """In letters, from the length that each utterance had. A file keeps no old words."""
        present = self.by_utterance
        if not earlier or sum(earlier) == sum(present):
            return TextChange()
        starts = [0, *accumulate(earlier)]
        return TextChange(
            Replacement(starts[first], starts[last], "?" * sum(present[new_first:new_last]))
            for kind, first, last, new_first, new_last in SequenceMatcher(
                None, earlier, present
            ).get_opcodes()
            if kind != "equal"
        )

    def _spelt(self, offset: int) -> str:
        letters = bisect_left(self._offsets, offset)
        spaces = offset - self._after(letters)
        return f"{letters}+{spaces}" if spaces else str(letters)

    def _offset(self, letters: int, spaces: int) -> int:
        if letters >= len(self._offsets):
            return min(self._after(len(self._offsets)) + spaces, self._length)
        return min(self._after(letters) + spaces, self._offsets[letters])

    def _after(self, letters: int) -> int:
        return self._offsets[letters - 1] + 1 if letters else 0
