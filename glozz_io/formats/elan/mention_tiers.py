"""How a mention is placed in time, and found again from its time and its words.

A transcript times its utterances only, so times inside one are spread evenly over its letters.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass

from glozz_io.document import Document, Span

MENTIONS, ENTITIES, FEATURES = "Maillon mentions", "Maillon entities", "Maillon features"
"""The linguistic types, and how the names of their tiers begin."""
EXPLETIVE, GAP = "expletive", " … "


@dataclass
class Clock:
    """The start and end of each of a document's utterances, in milliseconds."""

    document: Document
    times: list[tuple[int, int]]

    def __post_init__(self) -> None:
        self.flat_text = self.document.text.replace("\n", " ")

    def utterance_at(self, offset: int) -> int:
        return max(0, bisect_right(self.document.utterances, offset, key=lambda u: u.start) - 1)

    def time_at(self, offset: int) -> int:
        rank = self.utterance_at(offset)
        utterance, (start, end) = self.document.utterances[rank], self.times[rank]
        share = (offset - utterance.start) / max(1, utterance.end - utterance.start)
        return round(start + (end - start) * min(max(share, 0), 1))

    def find(self, words: str, time: int, speakers: set[str]) -> list[Span] | None:
        """The nearest place in time where one of the speakers, if any is given, says this."""
        for pieces in ([words], words.split(GAP)):
            pattern = re.compile(f"(?=({').*?('.join(map(re.escape, pieces))}))")
            found = [
                match
                for utterance, (start, end) in zip(
                    self.document.utterances, self.times, strict=True
                )
                if start <= time <= end and (not speakers or utterance.speaker in speakers)
                for match in pattern.finditer(self.flat_text, utterance.start, utterance.end + 999)
                if match.start() < utterance.end
            ]
            if best := min(found, key=lambda m: abs(self.time_at(m.start()) - time), default=None):
                return [best.span(rank + 1) for rank in range(len(pieces))]
        return None
