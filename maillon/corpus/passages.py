"""A text as the editor lays it out, and which of its passages are confirmed."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Container, Iterable

from glozz_io import Document, Mention
from glozz_io.document import Span, is_within
from glozz_io.editing.authorship import worked_stretches
from glozz_io.pages.layout import layout_of
from glozz_io.text.offsets import Utf16


class Passages:
    """They follow from the text alone, so they serve every state of the work on it."""

    def __init__(self, document: Document) -> None:
        self.units = Utf16(document.text)
        self.layout = layout_of(document)
        places = [(passage["start"], passage["end"]) for passage in self.layout["passages"]]
        self.spans = self.units.spans_to_points(places)
        self._starts = [start for start, _ in self.spans]
        self._length = len(document.text)

    def __len__(self) -> int:
        return len(self.spans)

    def number_at(self, offset: int) -> int:
        return max(0, bisect_right(self._starts, offset) - 1)

    def confirmed(self, document: Document) -> set[int]:
        """Those that were worked through, and in which every mention has a person's chain."""
        worked = worked_stretches(document)
        unchained = self._holding(m for m in document.mentions if m.lacks_a_persons_chain)
        return {n for n, span in enumerate(self.spans) if is_within(span, worked)} - unchained

    def progress(self, document: Document) -> tuple[int, int]:
        """How many passages need no more work, of how many."""
        doubts = self._holding(mention for mention in document.mentions if mention.doubtful)
        return len(self.confirmed(document) - doubts), len(self)

    def stretch_of(self, number: int, neighbours: Container[int] | None) -> Span:
        """With the text between it and these passages. None is all that lies around it."""
        start, end = self.spans[number]
        if neighbours is None or number - 1 in neighbours:
            start = self.spans[number - 1][1] if number else 0
        if neighbours is None or number + 1 in neighbours:
            end = self._starts[number + 1] if number + 1 < len(self) else self._length
        return start, end

    def _holding(self, mentions: Iterable[Mention]) -> set[int]:
        return {self.number_at(mention.start) for mention in mentions}
