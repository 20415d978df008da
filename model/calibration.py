"""Where a model draws the line for a mention, and how its scores become probabilities."""

from __future__ import annotations

import math
from dataclasses import dataclass

SUGGESTION_MARGIN = 0.5
"""In log-odds. A false suggestion costs a glance, and a missing one has to be drawn."""
NEAR_MISS = 0.3
"""The probability from which a span that is under the threshold is worth a look."""


@dataclass(frozen=True)
class Calibration:
    """What training fits on dev once the weights are final. The manifest records it."""

    threshold: float = -0.4
    """The detector's log-odds above which a span is a mention."""
    mention_scale: float = 1.0
    mention_shift: float = 0.0
    link_temperature: float = 1.0
    new_entity_shift: float = 0.0
    """Added to the tempered score for "new entity"."""
    overruled: tuple[str, ...] = ("reflexives", "swapped_persons")
    """The rules of grammar that its corpus does not keep. These two need a corpus that does."""

    @property
    def suggestion_floor(self) -> float:
        """The threshold for mentions that stand only once someone accepts them."""
        return self.threshold - SUGGESTION_MARGIN

    @property
    def near_miss_floor(self) -> float:
        """The threshold for mentions that a pre-annotation may have missed."""
        return min(self.threshold, self.log_odds(NEAR_MISS))

    def log_odds(self, probability: float) -> float:
        """The detector's score for a span that has this probability of being a mention."""
        shifted = math.log(probability / (1 - probability)) - self.mention_shift
        return shifted / self.mention_scale if self.mention_scale > 0 else self.threshold

    def mention_probability(self, log_odds: float) -> float:
        return (1 + math.tanh((self.mention_scale * log_odds + self.mention_shift) / 2)) / 2
