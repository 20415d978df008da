"""A memory as a row of stages, each built on those before, so that a gesture redoes few of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from weakref import WeakValueDictionary

import numpy as np
from cachetools import LRUCache

from model.arrays import Floats, Integers
from model.inputs.view import MAX_WIDTH
from model.memory import learning
from model.memory.examples import Claims, Examples, Vectors, digest
from model.memory.learning import KINDS, Remembered, as_floats

KEPT_EXAMPLES = 12_000
_STAGE_OVERHEAD = 20
_SPANS_AT_ONCE = 1024
_BLANK = 0


@dataclass(frozen=True)
class Stage:
    """What one batch of examples taught, after those before it."""

    key: int
    """It stands for all that has been learned up to here."""
    previous: int
    remembered: Remembered
    record: Floats
    """How well each mixture of the kinds has predicted the examples so far."""


class Stages:
    """Learns stages, and keeps those that were needed last."""

    def __init__(self) -> None:
        self.alive: WeakValueDictionary[int, Stage] = WeakValueDictionary()
        self._kept: LRUCache[int, Stage] = LRUCache(KEPT_EXAMPLES, _room_for)

    def after(
        self,
        row: list[Stage],
        claims: Claims,
        examples: Examples,
        effects: Callable[[], Floats] | None = None,
    ) -> Stage:
        """`effects` gives those of `row` on the examples, if there is a quicker way to get them."""
        previous = row[-1].key if row else _BLANK
        sources = previous.to_bytes(8, signed=True), claims.key, examples.key
        key = int.from_bytes(digest(*sources)[:8], signed=True)
        if (stage := self.alive.get(key)) is None:
            before = effects() if effects else summed(row, claims, as_floats(examples.vectors))
            log_odds, truths = claims.log_odds(examples.log_odds), claims.truths(examples)
            remembered, said = learning.learn(KINDS, examples, log_odds, truths, before)
            record = row[-1].record if row else learning.blank_record(len(claims))
            record = learning.with_losses(record, log_odds, said, truths)
            stage = Stage(key, previous, remembered, record)
        self.alive[key] = self._kept[key] = stage
        return stage


def summed(stages: list[Stage], claims: Claims, vectors: Floats) -> Floats:
    """Their effects on these spans: (kinds, spans, claims)."""
    total: Floats = np.zeros((len(KINDS), len(vectors), len(claims)), np.float32)
    for stage in stages:
        total += stage.remembered.effects(KINDS, vectors)
    return total


class Effects:
    """For one text: what a row of stages adds to each span, as of the last time it was asked.

    The sums are exact, so taking a stage out and putting another in leaves no trace.
    """

    def __init__(
        self, stages: Stages, claims: Claims, words: int, vectors: Callable[[Integers], Vectors]
    ) -> None:
        self.claims, self.stages, self._vectors = claims, stages, vectors
        self._slots = np.zeros((words, MAX_WIDTH), np.int32)
        """By a span's first word and width: its place in the next two, from 1."""
        self._count = 1
        self._reached = np.zeros(1, np.int64)
        self._sums = np.zeros((len(KINDS), 1, len(claims)), np.float32)
        self._of_examples: tuple[bytes, int, Floats] = b"", _BLANK, self._sums

    def of(self, row: list[Stage], spans: Integers) -> Floats:
        """(kinds, spans, claims)"""
        slots, goal = self._slots_of(spans), row[-1].key if row else _BLANK
        reached = self._reached[slots]
        for key in set(np.unique(reached).tolist()) - {goal}:
            undone, added = self._way(key, row)
            ranks = np.flatnonzero(reached == key)
            for batch, vectors in self.vectors_of(spans[ranks]):
                own = ranks[batch]
                sums = summed(added, self.claims, vectors)
                if undone is not None:
                    sums += self._sums[:, slots[own]] - summed(undone, self.claims, vectors)
                self._sums[:, slots[own]] = sums
                self._reached[slots[own]] = goal
        return self._sums[:, slots]

    def of_examples(self, row: list[Stage], examples: Examples) -> Floats:
        """These may be of any text. Only the last ones that were asked about are kept."""
        vectors = as_floats(examples.vectors)
        asked, reached, sums = self._of_examples
        undone, added = self._way(reached if asked == examples.key else _BLANK, row)
        total = summed(added, self.claims, vectors)
        if undone is not None:
            total += sums - summed(undone, self.claims, vectors)
        self._of_examples = examples.key, row[-1].key if row else _BLANK, total
        return total

    def vectors_of(self, spans: Integers) -> Iterator[tuple[slice, Floats]]:
        for start in range(0, len(spans), _SPANS_AT_ONCE):
            batch = slice(start, start + _SPANS_AT_ONCE)
            yield batch, as_floats(self._vectors(spans[batch]))

    def _way(self, key: int, row: list[Stage]) -> tuple[list[Stage] | None, list[Stage]]:
        """The stages to take out, or None to start afresh, and those to add."""
        lengths = {stage.key: length for length, stage in enumerate(row, 1)}
        undone = []
        while key not in lengths:
            if (stage := self.stages.alive.get(key)) is None:
                return None, row
            undone.append(stage)
            key = stage.previous
        if _size(undone) > _size(row[: lengths[key]]):
            return None, row
        return undone, row[lengths[key] :]

    def _slots_of(self, spans: Integers) -> Integers:
        first, last = spans.T
        widths = np.minimum(last - first, MAX_WIDTH - 1)
        is_new = self._slots[first, widths] == 0
        count = self._count + int(is_new.sum())
        self._slots[first[is_new], widths[is_new]] = np.arange(self._count, count)
        self._count = count
        if count > len(self._reached):
            self._reached = np.pad(self._reached, (0, count))
            self._sums = np.pad(self._sums, ((0, 0), (0, count), (0, 0)))
        slots: Integers = self._slots[first, widths]
        return slots


def _room_for(stage: Stage) -> int:
    return min(KEPT_EXAMPLES, _size([stage]) + _STAGE_OVERHEAD)


def _size(stages: list[Stage]) -> int:
    return sum(len(stage.remembered.examples) for stage in stages)
