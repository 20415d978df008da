"""Two networks as one: the mean of their log-odds for spans, and of their probabilities for links.

Types, features, syntax and the words' states are the first one's.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from model.arrays import IMPOSSIBLE, Floats, Integers, softmax
from model.engines.engine import Engine, Item, Result, WordStates
from model.engines.state_cache import KeptStates
from model.heads.antecedents import Pairs
from model.inputs.view import View

_SMALLEST = 1e-30


class AveragedEngine(Engine):
    """A mention's vector is the two networks', end to end."""

    def __init__(self, engines: tuple[Engine, Engine], temperatures: tuple[float, float]) -> None:
        super().__init__(engines[0].network, engines[0].threads)
        self.engines, self._temperatures = engines, temperatures
        self.vector_key = engines[0].vector_key

    def open(self, view: View, kept: KeptStates | None = None) -> WordStates:
        return _AveragedStates(*(engine.open(view, kept) for engine in self.engines))

    def link(self, vectors: Floats, pair_inputs: Integers, count: int) -> tuple[Integers, Floats]:
        each, shares = np.arange(count)[:, None], np.zeros((count, 1 + len(vectors)), np.float32)
        for engine, temperature, own in zip(
            self.engines, self._temperatures, self._apart(vectors), strict=True
        ):
            candidates, scores = engine.link(own, pair_inputs, count)
            columns = np.hstack([np.zeros_like(each), 1 + candidates])  # "new entity" comes first
            shares[each, columns] += softmax(scores / temperature) / 2
        kept = min(2 * candidates.shape[1], len(vectors))
        candidates = np.argpartition(shares[:, 1:], -kept, axis=1)[:, -kept:]
        chosen = np.hstack([shares[:, :1] + _SMALLEST, shares[each, 1 + candidates]])
        return candidates, np.log(chosen, where=chosen > 0, out=np.full_like(chosen, IMPOSSIBLE))

    def link_pairs(self, mentions: Floats, antecedents: Floats, rows: Pairs) -> Floats:
        sides = self._apart(mentions), self._apart(antecedents)
        first, second = (
            engine.link_pairs(own, theirs, rows) / temperature
            for engine, temperature, own, theirs in zip(
                self.engines, self._temperatures, *sides, strict=True
            )
        )
        return (first + second) / 2

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return self.engines[0].map(work, items)

    def _apart(self, vectors: Floats) -> list[Floats]:
        halves = np.split(vectors, [self.network.encoder.size], axis=1)
        return [np.ascontiguousarray(half) for half in halves]


class _AveragedStates(WordStates):
    def __init__(self, first: WordStates, second: WordStates) -> None:
        self._first, self._second, self.parse = first, second, first.parse

    def prepare(self, stretches: Sequence[range]) -> None:
        self._first.prepare(stretches)
        self._second.prepare(stretches)

    def of_words(self, words: range) -> Floats:
        return self._first.of_words(words)

    def detect(self, spans: Integers) -> Floats:
        return (self._first.detect(spans) + self._second.detect(spans)) / 2

    def describe(self, spans: Integers) -> tuple[Floats, Floats]:
        vectors, scores = self._first.describe(spans)
        return np.hstack([vectors, self._second.describe(spans)[0]]), scores
