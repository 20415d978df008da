"""Maillon's own tiers, and how a mention is placed in time.

A transcript times its utterances only, so times inside one are spread evenly over its letters.
"""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass

from glozz_io.document import Document

MENTIONS, ENTITIES, FEATURES = "Maillon mentions", "Maillon entities", "Maillon features"
"""The linguistic types, and how the names of their tiers begin."""
GAP = " … "


@dataclass
class Clock:
    """The start and end of each of a document's utterances, in milliseconds."""

    document: Document
    times: list[tuple[int, int]]

    def utterance_at(self, offset: int) -> int:
        return max(0, bisect_right(self.document.utterances, offset, key=lambda u: u.start) - 1)

    def time_at(self, offset: int) -> int:
        rank = self.utterance_at(offset)
        utterance, (start, end) = self.document.utterances[rank], self.times[rank]
        share = (offset - utterance.start) / max(1, utterance.end - utterance.start)
        return round(start + (end - start) * min(max(share, 0), 1))
