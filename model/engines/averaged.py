"""Two networks as one: the mean of their log-odds for spans, and of their probabilities for links.

Types, features, syntax and the words' states are the small one's. So is the scale of the scores:
one calibration serves both, and what corrections have taught the one holds for the two.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from model.arrays import IMPOSSIBLE, Floats, Integers, softmax
from model.calibration import Calibration
from model.engines.engine import Engine, Item, Result, WordStates
from model.engines.state_cache import KeptStates
from model.heads.antecedents import Pairs
from model.inputs.corrected import in_common
from model.inputs.view import View

_SMALLEST = 1e-30


@dataclass(frozen=True)
class Scales:
    """How each side's scores, and then their mean, become probabilities."""

    small: Calibration
    large_temperature: float
    mean: Calibration

    def of_spans(self, mean: Floats) -> Floats:
        shift = self.mean.mention_shift - self.small.mention_shift
        return (self.mean.mention_scale * mean + shift) / self.small.mention_scale

    def of_links(self, mean: Floats) -> Floats:
        """Log-odds against "new entity", from those of the mean."""
        own = self.small.link_temperature
        bonus = self.mean.new_entity_shift - self.small.new_entity_shift
        return own * (mean * own / self.mean.link_temperature - bonus)


class AveragedEngine(Engine):
    """A mention's vector is the two networks', and then 1 if the large one has a say on it."""

    def __init__(self, small: Engine, large: Engine, scales: Scales) -> None:
        super().__init__(small.network, small.threads)
        self.small, self.large, self.scales = small, large, scales
        self.vector_key = small.vector_key
        self._first: int | None = None

    def from_word(self, first: int) -> AveragedEngine:
        """For one text, in which spans that begin before that word are the small network's."""
        engine = AveragedEngine(self.small, self.large, self.scales)
        engine._first = first
        return engine

    def open(self, view: View, kept: KeptStates | None = None) -> AveragedStates:
        sides = self.small.open(view, kept), self.large.open(view, kept)
        return AveragedStates(*sides, self.scales, self._first or 0)

    def reopen(self, view: View, kept: KeptStates | None, earlier: WordStates) -> WordStates:
        assert isinstance(earlier, AveragedStates)
        small = self.small.reopen(view, kept, earlier.small)
        large = self.large.reopen(view, kept, earlier.large)
        first = earlier.first if self._first is None else self._first
        states = AveragedStates(small, large, self.scales, first)
        if first == earlier.first:
            states.unchanged = in_common(small.unchanged, large.unchanged)
        return states

    def link(self, vectors: Floats, pair_inputs: Integers, count: int) -> tuple[Integers, Floats]:
        small, large, has_say = self._apart(vectors)
        has_say, own = has_say[-count:, None], self.scales.small.link_temperature
        each, shares = np.arange(count)[:, None], np.zeros((count, 1 + len(vectors)), np.float32)
        for engine, side, temperature, weight in (
            (self.small, small, own, 1 - has_say / 2),
            (self.large, large, self.scales.large_temperature, has_say / 2),
        ):
            candidates, scores = engine.link(side, pair_inputs, count)
            columns = np.hstack([np.zeros_like(each), 1 + candidates])  # "new entity" comes first
            shares[each, columns] += weight * softmax(scores / temperature)
        kept = min(2 * candidates.shape[1], len(vectors))
        candidates = np.argpartition(-shares[:, 1:], kept - 1, axis=1)[:, :kept]
        chosen = shares[each, 1 + candidates]
        odds = np.log(chosen + _SMALLEST) - np.log(shares[:, :1] + _SMALLEST)
        scores = np.where(has_say, self.scales.of_links(odds), odds * own)
        scores[chosen == 0] = IMPOSSIBLE
        return candidates, np.pad(scores, ((0, 0), (1, 0)))

    def link_pairs(self, mentions: Floats, antecedents: Floats, rows: Pairs) -> Floats:
        (small, large, has_say), theirs = self._apart(mentions), self._apart(antecedents)
        alone = self.small.link_pairs(small, theirs[0], rows)
        other = self.large.link_pairs(large, theirs[1], rows) / self.scales.large_temperature
        mean = (alone / self.scales.small.link_temperature + other) / 2
        return np.where(has_say, self.scales.of_links(mean), alone)

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return self.small.map(work, items)

    def _apart(self, vectors: Floats) -> tuple[Floats, Floats, Floats]:
        small, large = np.split(vectors[:, :-1], [self.network.encoder.size], axis=1)
        return np.ascontiguousarray(small), np.ascontiguousarray(large), vectors[:, -1]


@dataclass
class AveragedStates(WordStates):
    """Both networks' states for one text."""

    small: WordStates
    large: WordStates
    scales: Scales
    first: int
    """Spans that begin before this word are the small network's alone."""

    def __post_init__(self) -> None:
        self.parse = self.small.parse

    def prepare(self, stretches: Sequence[range]) -> None:
        self.small.prepare(stretches)
        self.large.prepare(stretches)

    def of_words(self, words: range) -> Floats:
        return self.small.of_words(words)

    def detect(self, spans: Integers) -> Floats:
        alone = self.small.detect(spans)
        mean = self.scales.of_spans((alone + self.large.detect(spans)) / 2)
        return np.where(spans[:, 0] >= self.first, mean, alone)

    def describe(self, spans: Integers) -> tuple[Floats, Floats]:
        vectors, scores = self.small.describe(spans)
        has_say = (spans[:, :1] >= self.first).astype(np.float32)
        return np.hstack([vectors, self.large.describe(spans)[0], has_say]), scores
