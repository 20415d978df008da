"""A tier of ELAN or Praat, and how its cues lie beside those of another."""

from __future__ import annotations

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

from glozz_io.formats.speech.cues import Cue

_MOSTLY = 0.8
_HAS_WORD = re.compile(r"(?<![\w.])[^\W\d_]{2,}(?![\w]|\.\d)")
_NUMBERED = re.compile(r"\S*\d\S*|[^\W\d]+ \d+")


@dataclass(eq=False)
class Tier:
    """A named row of cues. ELAN's have a type, and can have a parent, or a list of values."""

    name: str
    cues: list[Cue]
    participant: str | None = None
    parent: str | None = None
    type: str = ""
    is_coded: bool = False

    @cached_property
    def words_per_cue(self) -> float:
        return sum(len(cue.text.split()) for cue in self.cues) / len(self.cues)

    @cached_property
    def has_words(self) -> bool:
        return any(_HAS_WORD.search(cue.text) for cue in self.cues) and not self.only_numbers

    @cached_property
    def is_wordy(self) -> bool:
        return 3 * sum(bool(_HAS_WORD.search(cue.text)) for cue in self.cues) > len(self.cues)

    @cached_property
    def only_numbers(self) -> bool:
        """Such as the references of utterances, or the lengths of pauses."""
        values = [cue.text.strip() for cue in self.cues]
        numbered = {value for value in values if _NUMBERED.fullmatch(value)}
        return len(numbered) > _MOSTLY * len(set(values)) and numbered != {"0"}

    def cue_at(self, cue: Cue) -> Cue | None:
        """Its own, at the middle of that one."""
        middle = ((cue.start or 0) + (cue.end or 0)) / 2
        rank = bisect_left(self.cues, middle, key=lambda own: own.end or 0)
        return next((own for own in self.cues[rank : rank + 1] if (own.start or 0) <= middle), None)

    def lies_within(self, other: Tier) -> bool:
        return sum(other.cue_at(cue) is not None for cue in self.cues) > _MOSTLY * len(self.cues)

    def doubles(self, other: Tier) -> bool:
        """Two speakers overlap now and then. Two accounts of one speech do so all along."""
        return self.lies_within(other) and 2 * self._duration() > other._duration()

    def divides(self, other: Tier) -> bool:
        """Whether it cuts the same speech into words, syllables or phones."""
        is_finer = self.words_per_cue < 1.2 and len(self.cues) > len(other.cues)
        return is_finer and self.doubles(other)

    def _duration(self) -> float:
        return sum((cue.end or 0) - (cue.start or 0) for cue in self.cues)
