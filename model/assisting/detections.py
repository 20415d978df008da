"""What the detector makes of each span, before and after a person's corrections."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from model.inputs.view import MAX_WIDTH, WordSpan

_NARROWLY = 1.5
"""In log-odds. A wider margin lists several spans in every passage."""


@dataclass(frozen=True)
class Detections:
    """The log-odds of the plausible spans."""

    untaught: Mapping[WordSpan, float]
    taught: Mapping[WordSpan, float]
    threshold: float
    first_taught: int
    """All before this word is confirmed, and keeps the model's own scores."""

    def log_odds(self, words: WordSpan) -> float | None:
        return (self.taught if words[0] >= self.first_taught else self.untaught).get(words)

    def was_found(self, words: WordSpan | None) -> bool:
        """By the model alone."""
        return words is not None and self.untaught.get(words, self.threshold) > self.threshold

    def is_unlearned(self, words: WordSpan) -> bool:
        """Whether the model finds it, and corrections have taught it not to."""
        return self.was_found(words) and self.taught.get(words, self.threshold) <= self.threshold

    def narrowly_unlearned(self) -> list[WordSpan]:
        """Those that are still plausible, likeliest first."""
        near = (words for words, odds in self.taught.items() if odds > self.threshold - _NARROWLY)
        return list(filter(self.is_unlearned, near))

    def near_miss(self, words: WordSpan) -> WordSpan | None:
        """The likeliest span that is not found, and begins or ends on the same word."""
        first, last = words
        sharing = [
            *((first, n) for n in range(first, first + MAX_WIDTH)),
            *((n, last) for n in range(last - MAX_WIDTH + 1, last + 1)),
        ]
        scores = self.taught if first >= self.first_taught else self.untaught
        missed = (s for s in sharing if s in scores and s != words and scores[s] <= self.threshold)
        return max(missed, key=scores.__getitem__, default=None)
