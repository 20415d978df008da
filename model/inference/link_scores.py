"""Antecedent probabilities for a text's mentions, redone only where the mentions changed."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain, takewhile

import numpy as np

from model.arrays import IMPOSSIBLE, Floats, Integers, softmax
from model.calibration import Calibration
from model.inference.decoding import Links
from model.inference.span_scores import SpanScores
from model.inputs.distant import at_edge_of_reach, distant_antecedents
from model.inputs.pair_features import MentionRows
from model.inputs.view import WordSpan

NEGLIGIBLE = 1e-3
MENTIONS_AT_ONCE = 96


@dataclass
class _Mentions:
    """The mentions that one request is about."""

    spans: list[WordSpan]
    distant: dict[int, list[int]]
    """By position, the candidates that are out of reach."""

    def distant_spans(self, position: int) -> list[WordSpan]:
        return [self.spans[n] for n in self.distant.get(position, ())]


class LinkScores:
    """For one text: the links of the mentions that it was last asked about."""

    def __init__(self, span_scores: SpanScores, calibration: Calibration) -> None:
        self.span_scores, self.calibration = span_scores, calibration
        self._engine, self._rows = span_scores.engine, MentionRows(span_scores.view)
        self._mentions = _Mentions([], {})
        self._links: list[Links] = []

    def links(
        self, spans: list[WordSpan], labelled: Collection[int] = (), in_full: Sequence[int] = ()
    ) -> list[Links]:
        """`labelled` mentions stay within reach. Those `in_full` keep their negligible links."""
        mentions = self._with_distant(spans, labelled)
        if mentions != self._mentions:
            found = self._still_valid(mentions)
            missing = [n for n in range(len(spans)) if n not in found]
            found |= self._score(mentions, missing, NEGLIGIBLE)
            self._mentions, self._links = mentions, [found[n] for n in range(len(spans))]
        links = list(self._links)
        for position, every_link in self._score(mentions, in_full, least=0.0).items():
            links[position] = every_link
        return links

    def take_over(self, earlier: LinkScores) -> None:
        """From the text before a correction: the links of the mentions that come before it."""
        limit, was = self.span_scores.same_words, earlier._mentions
        spans = list(takewhile(lambda span: span[1] < limit, was.spans))
        distant = {n: found for n, found in was.distant.items() if n < len(spans)}
        self._mentions = _Mentions(spans, distant)
        self._links = earlier._links[: len(spans)]
        self._rows.take_over(earlier._rows, limit)

    def links_of(self, spans: list[WordSpan], position: int, labelled: Collection[int]) -> Links:
        """Every link of one mention. What is kept for the other requests stays as it is."""
        return self._score(self._with_distant(spans, labelled), [position], least=0.0)[position]

    def _with_distant(self, spans: list[WordSpan], labelled: Collection[int]) -> _Mentions:
        reach = self._engine.reach
        if len(spans) > reach and not self._engine.is_paper_preset:
            return _Mentions(spans, distant_antecedents(self._rows(spans), labelled, reach))
        return _Mentions(spans, {})

    def _still_valid(self, now: _Mentions) -> dict[int, Links]:
        """A mention's links hold as long as its candidates are the same."""
        was, reach = self._mentions, self._engine.reach
        was_at = {span: position for position, span in enumerate(was.spans)}
        valid, unchanged, expected = {}, -1, 0
        for position, span in enumerate(now.spans):
            if (old := was_at.get(span)) is None:
                unchanged, expected = -1, -1
                continue
            unchanged, expected = unchanged + 1 if old == expected else 0, old + 1
            if unchanged < min(reach, max(position, old)):
                continue
            moved = {}
            if position in now.distant or old in was.distant:
                if now.distant_spans(position) != was.distant_spans(old):
                    continue
                moved = dict(zip(was.distant[old], now.distant[position], strict=True))
            links = self._links[old]
            if (shift := position - old) or moved:
                links = Links(
                    links.new, [(moved.get(n, n + shift), p) for n, p in links.antecedents]
                )
            valid[position] = links
        return valid

    def _score(
        self, mentions: _Mentions, positions: Sequence[int], least: float
    ) -> dict[int, Links]:
        """The links of the mentions at these positions, down to the probability `least`."""
        if not positions:
            return {}
        vectors = [profile.vector for profile in self.span_scores.describe(mentions.spans)]
        rows, reach = self._rows(mentions.spans), self._engine.reach

        def score(run: range) -> list[Links]:
            pool = slice(max(0, run.start - reach), run.stop)
            candidates, scores = self._engine.link(np.array(vectors[pool]), rows[pool], len(run))
            candidates = candidates + pool.start
            if any(distant := [mentions.distant.get(position, []) for position in run]):
                others, their_scores = self._score_distant(vectors, rows, run, distant)
                candidates = np.hstack([candidates, others])
                scores = np.hstack([scores, scores[:, :1] + their_scores])
            scores = scores / self.calibration.link_temperature
            scores[:, 0] += self.calibration.new_entity_shift
            return _ranked(candidates, softmax(scores), least)

        scored = self._engine.map(score, _runs(positions))
        return dict(zip(positions, chain.from_iterable(scored), strict=True))

    def _score_distant(
        self, vectors: list[Floats], rows: Integers, run: range, distant: list[list[int]]
    ) -> tuple[Integers, Floats]:
        """Candidates and scores, a row for each mention of the run."""
        counts = np.array([len(found) for found in distant])
        is_used = np.arange(counts.max()) < counts[:, None]
        sides = np.repeat(run, counts), np.array(list(chain(*distant)))
        candidates = np.zeros(is_used.shape, np.int64)
        scores = np.full(is_used.shape, IMPOSSIBLE, np.float32)
        own, theirs = (np.array([vectors[n] for n in side]) for side in sides)
        pairs = at_edge_of_reach(rows[sides[0]], rows[sides[1]], self._engine.reach)
        candidates[is_used], scores[is_used] = sides[1], self._engine.link_pairs(own, theirs, pairs)
        return candidates, scores


def _ranked(candidates: Integers, probabilities: Floats, least: float) -> list[Links]:
    order = np.argsort(-probabilities[:, 1:], axis=1, kind="stable")
    ranked = np.take_along_axis(probabilities[:, 1:], order, axis=1)
    return [
        Links(new, list(zip(numbers[:count], weights[:count], strict=True)))
        for new, numbers, weights, count in zip(
            probabilities[:, 0].tolist(),
            np.take_along_axis(candidates, order, axis=1).tolist(),
            ranked.tolist(),
            (ranked > least).sum(axis=1).tolist(),
            strict=True,
        )
    ]


def _runs(positions: Sequence[int]) -> list[range]:
    runs: list[range] = []
    for position in positions:
        joins = runs and runs[-1].stop == position and len(runs[-1]) < MENTIONS_AT_ONCE
        runs.append(range(runs.pop().start if joins else position, position + 1))
    return runs
