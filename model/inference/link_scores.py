"""Antecedent probabilities for a text's mentions, redone only where the mentions changed."""

from __future__ import annotations

from itertools import chain

import numpy as np

from model.arrays import Floats, Integers, softmax
from model.inference.decoding import Links
from model.inference.span_scores import SpanScores
from model.inference.thresholds import Calibration
from model.inputs import pair_features
from model.inputs.view import WordSpan

NEGLIGIBLE = 1e-3
MENTIONS_AT_ONCE = 96


class LinkScores:
    """For one text: the links of the mentions that it was last asked about."""

    def __init__(self, span_scores: SpanScores, calibration: Calibration) -> None:
        self.span_scores, self.calibration = span_scores, calibration
        self._spans: list[WordSpan] = []
        self._links: list[Links] = []

    def links(self, spans: list[WordSpan]) -> list[Links]:
        if spans != self._spans:
            found = self._still_valid(spans)
            found |= self.score(spans, [n for n in range(len(spans)) if n not in found], NEGLIGIBLE)
            self._spans, self._links = spans, [found[n] for n in range(len(spans))]
        return self._links

    def score(self, spans: list[WordSpan], positions: list[int], least: float) -> dict[int, Links]:
        """The links of the mentions at these positions, down to the probability `least`."""
        if not positions:
            return {}
        vectors = [description.vector for description in self.span_scores.describe(spans)]
        pair_inputs = pair_features.describe(self.span_scores.view, spans)
        scored = self.span_scores.engine.map(
            lambda rows: self._score(vectors, pair_inputs, rows, least), _runs(positions)
        )
        return dict(zip(positions, chain.from_iterable(scored), strict=True))

    def _still_valid(self, spans: list[WordSpan]) -> dict[int, Links]:
        """A mention's links hold as long as the mentions within its reach are the same."""
        was_at = {span: position for position, span in enumerate(self._spans)}
        valid, unchanged, expected = {}, -1, 0
        for position, span in enumerate(spans):
            if (old := was_at.get(span)) is None:
                unchanged, expected = -1, -1
                continue
            unchanged, expected = unchanged + 1 if old == expected else 0, old + 1
            if unchanged >= min(self.span_scores.engine.reach, max(position, old)):
                links = self._links[old]
                if shift := position - old:
                    links = Links(links.new, [(n + shift, p) for n, p in links.antecedents])
                valid[position] = links
        return valid

    def _score(
        self, vectors: list[Floats], pair_inputs: Integers, rows: range, least: float
    ) -> list[Links]:
        engine = self.span_scores.engine
        pool = slice(max(0, rows.start - engine.reach), rows.stop)
        candidates, scores = engine.link(np.array(vectors[pool]), pair_inputs[pool], len(rows))
        probabilities = softmax(scores / self.calibration.link_temperature)
        order = np.argsort(-probabilities[:, 1:], axis=1, kind="stable")
        ranked = np.take_along_axis(probabilities[:, 1:], order, axis=1)
        antecedents = np.take_along_axis(candidates, order, axis=1) + pool.start
        return [
            Links(new, list(zip(numbers[:count], weights[:count], strict=True)))
            for new, numbers, weights, count in zip(
                probabilities[:, 0].tolist(),
                antecedents.tolist(),
                ranked.tolist(),
                (ranked > least).sum(axis=1).tolist(),
                strict=True,
            )
        ]


def _runs(positions: list[int]) -> list[range]:
    runs: list[range] = []
    for position in positions:
        joins = runs and runs[-1].stop == position and len(runs[-1]) < MENTIONS_AT_ONCE
        runs.append(range(runs.pop().start if joins else position, position + 1))
    return runs
