"""The sizes and thresholds that a model's manifest records."""

from __future__ import annotations

import math
from dataclasses import dataclass

from model.inputs.pair_features import ALL_FLAGS

SPEAKERS = 5
"""Speaker embeddings: unknown, the first three speakers, and all others."""
FOREIGN = "foreign_encoder"
"""The key for the configuration of an encoder that only transformers can run."""
SURROUNDINGS = "detector_surroundings"
"""The key that says whether the detector also reads the words inside and next to a span."""
DETECTOR_HIDDEN, DETECTOR_RANK = 192, 96
DETECTOR_PARTS = [DETECTOR_HIDDEN, DETECTOR_HIDDEN, DETECTOR_RANK, DETECTOR_RANK]
"""What a word gives a span that it opens, and one that it closes: to the MLP, then the product."""
COARSE_GAIN, FLAG_GAIN = 5.0, 3.0
"""Feature weights must reach several units in few steps, hence these factors."""


@dataclass(frozen=True)
class TransformerSettings:
    vocabulary: int
    positions: int
    width: int
    heads: int
    inner: int
    layers: int
    epsilon: float
    start_token: int
    separator_token: int
    unknown_token: int
    dropout: float = 0.1


@dataclass(frozen=True)
class ScorerSettings:
    reach: int = 2048
    """How many earlier mentions get a coarse score."""
    keep: int = 32
    """How many of those get a fine score."""
    hidden: int = 256
    dropout: float = 0.2
    buckets: int = 16
    flags: int = ALL_FLAGS
    coarse_features: bool = True
    second_order: bool = False


@dataclass(frozen=True)
class Calibration:
    threshold: float = -0.4
    """The detector's log-odds above which a span is a mention."""
    mention_scale: float = 1.0
    mention_shift: float = 0.0
    link_temperature: float = 1.0

    def log_odds(self, probability: float) -> float:
        """The detector's score for a span that has this probability of being a mention."""
        shifted = math.log(probability / (1 - probability)) - self.mention_shift
        return shifted / self.mention_scale if self.mention_scale > 0 else self.threshold

    def mention_probability(self, log_odds: float) -> float:
        return (1 + math.tanh((self.mention_scale * log_odds + self.mention_shift) / 2)) / 2
