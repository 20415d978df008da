"""All that one state of the work says on some claims, for one text's spans."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from model.arrays import Floats, Integers
from model.memory import learning
from model.memory.examples import Correction, Examples
from model.memory.learning import KINDS, LONE, Remembered
from model.memory.stages import Effects, Stage

_MARGIN = 3.0
"""A lone gesture is learned as if the model were this much further off, to reach like spans."""
_BORNE_OUT = 0.1
"""As a reason, an example on which the model was right counts this much."""


class Learned:
    """A row of stages, each kind as far as it is trusted, and the lone gestures on top."""

    def __init__(self, effects: Effects, row: list[Stage], lone: Examples) -> None:
        self._effects, self._row, self._lone = effects, row, lone
        self.claims = effects.claims
        self.trust: Floats = np.zeros((len(KINDS), len(self.claims)), np.float32)
        """(kinds, claims)"""
        if row:
            self.trust = learning.trust_from(row[-1].record)

    def __bool__(self) -> bool:
        return bool(self._row or self._lone)

    def shifts(self, spans: Integers, log_odds: Floats) -> Floats:
        """(spans, claims): what to add to the model's log-odds."""
        shifts = self._trusted(log_odds, self._effects.of(self._row, spans))
        if self._from_lone:
            for batch, vectors in self._effects.vectors_of(spans):
                shifts[batch] += self._from_lone.effects([LONE], vectors)[0]
        return shifts

    def strongest(
        self, spans: Integers, columns: Integers, signs: Floats
    ) -> Iterator[Correction | None]:
        """For each span, the correction that pushed its column furthest in that direction."""
        for batch, vectors in self._effects.vectors_of(spans):
            corrections: list[Correction | None] = [None]
            pushes: list[Floats] = [np.zeros((len(vectors), 1))]  # (spans, corrections)
            for examples, push in self._pushes(vectors, columns[batch]):
                model_said = self.claims.log_odds(examples.log_odds)[:, columns[batch]].T
                was_wrong = model_said * signs[batch, None] <= 0
                corrections += examples.corrections
                pushes.append(push * signs[batch, None] * np.where(was_wrong, 1, _BORNE_OUT))
            yield from (corrections[rank] for rank in np.hstack(pushes).argmax(axis=1).tolist())

    def _pushes(self, vectors: Floats, columns: Integers) -> Iterator[tuple[Examples, Floats]]:
        sources = [(stage.remembered, KINDS, self.trust) for stage in self._row]
        if self._from_lone:
            sources.append((self._from_lone, (LONE,), np.ones_like(self.trust[:1])))
        for remembered, kinds, trust in sources:
            alike = learning.cosines(vectors, remembered.vectors)
            weights = (remembered.weights * trust[:, None])[..., columns]
            pushes = [k.likeness(alike) * own.T for k, own in zip(kinds, weights, strict=True)]
            yield remembered.examples, np.sum(pushes, axis=0)

    def _trusted(self, log_odds: Floats, effects: Floats) -> Floats:
        shifts: Floats = (self.trust[:, None] * learning.shifts(KINDS, log_odds, effects)).sum(0)
        return shifts

    @cached_property
    def _from_lone(self) -> Remembered | None:
        """People pick out errors, so these are no fair sample: they teach narrowly, unweighed."""
        lone = self._lone
        if not lone:
            return None
        log_odds = self.claims.log_odds(lone.log_odds)
        effects = self._effects.of_examples(self._row, lone)
        before = self._trusted(log_odds, effects)[None]
        truths = self.claims.truths(lone)
        log_odds += _MARGIN * np.nan_to_num(1 - 2 * truths)
        return learning.learn([LONE], lone, log_odds, truths, before)[0]
