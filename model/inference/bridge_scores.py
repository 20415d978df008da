"""The likeliest anchors of a text's mentions, should they be bridging."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from model.arrays import Floats, batched, softmax
from model.engines.parsing import bridging_network
from model.heads.bridging import CATEGORIES, REACH, Shapes, candidates_of
from model.inference.span_scores import SpanScores
from model.inputs.pair_features import MentionRows
from model.inputs.view import WordSpan
from model.syntax.phrases import Phrase, words_read_for

MOST_ANCHORS = 3
SUGGESTED_FROM = 0.55
"""The probability from which a link is suggested unasked."""
_AT_ONCE = 64


class Anchor(NamedTuple):
    """An entity, by its likeliest mention."""

    position: int
    probability: float


def shapes_of(phrases: Sequence[Phrase]) -> Shapes:
    return Shapes(
        np.array([phrase.words for phrase in phrases]),
        np.array([phrase.head for phrase in phrases]),
        np.array([CATEGORIES.index(phrase.category) for phrase in phrases]),
    )


class BridgeScores:
    """For one text. A mention is scored again only when those just before it have changed."""

    def __init__(self, span_scores: SpanScores) -> None:
        self._span_scores = span_scores
        self._rows = MentionRows(span_scores.view)
        self._scores: dict[WordSpan, tuple[list[WordSpan], Floats]] = {}
        """By mention: the mentions within its reach, and its scores."""

    def take_over(self, earlier: BridgeScores) -> None:
        """From the text before a correction: the scores of the mentions that come before it."""
        limit = self._span_scores.same_words
        self._scores = {
            span: known
            for span, known in earlier._scores.items()
            if words_read_for(max([span, *known[0]], key=itemgetter(1))).stop <= limit
        }

    def sure(self, spans: list[WordSpan], entities: Sequence[Hashable]) -> dict[int, Anchor]:
        """By position. Nearly every bridging mention is the first of its entity."""
        firsts = sorted({entity: n for n, entity in reversed(list(enumerate(entities)))}.values())
        ranked = self.anchors(spans, entities, firsts, least=SUGGESTED_FROM)
        found = zip(firsts, ranked, strict=True)
        return {position: anchors[0] for position, anchors in found if anchors}

    def anchors(
        self,
        spans: list[WordSpan],
        entities: Sequence[Hashable],
        positions: list[int],
        least: float = 0.0,
    ) -> list[list[Anchor]]:
        """For each of these mentions, the likeliest entities other than its own."""
        if not positions:
            return []
        numbers: dict[Hashable, int] = {}
        entity_at = np.array([numbers.setdefault(entity, len(numbers)) for entity in entities])
        candidates = candidates_of(np.array(positions))
        theirs = entity_at[candidates.clip(0)]
        is_other = (candidates >= 0) & (theirs != entity_at[positions, None])
        shares = softmax(self._scored(spans, positions))[:, 1:] * is_other
        found: list[list[Anchor]] = [[] for _ in positions]
        rows = np.flatnonzero(shares.sum(1) > least)
        shares, theirs, candidates = shares[rows], theirs[rows], candidates[rows]
        totals = np.einsum("mab,mb->ma", theirs[:, :, None] == theirs[:, None, :], shares)
        each = np.arange(len(rows))
        for _ in range(MOST_ANCHORS):
            is_best = theirs == theirs[each, totals.argmax(1)][:, None]
            best = candidates[each, (shares * is_best).argmax(1)]
            for row, position, total in zip(
                *(x.tolist() for x in (rows, best, totals.max(1))), strict=True
            ):
                if total > least:
                    found[row].append(Anchor(position, total))
            totals[is_best] = 0
        return found

    def _scored(self, spans: list[WordSpan], positions: list[int]) -> Floats:
        before = {position: spans[max(0, position - REACH) : position] for position in positions}
        known = self._scores
        missing = [n for n in positions if spans[n] not in known or known[spans[n]][0] != before[n]]
        scores = {n: known[spans[n]][1] for n in positions if spans[n] in known}
        for batch in batched(missing, _AT_ONCE):
            scores.update(zip(batch, self._score(spans, batch), strict=True))
        known |= {spans[n]: (before[n], scores[n]) for n in missing}
        return np.array([scores[position] for position in positions])

    def _score(self, spans: list[WordSpan], positions: list[int]) -> Floats:
        needed = sorted({n for last in positions for n in range(max(0, last - REACH), last + 1)})
        pool, span_scores = [spans[n] for n in needed], self._span_scores
        network, vector_key = bridging_network()
        shapes, described = shapes_of(span_scores.phrases(pool)), None
        if span_scores.engine.vector_key == vector_key:
            described = np.array([profile.vector for profile in span_scores.describe(pool)])
            described = described[:, : span_scores.engine.network.encoder.size]
        vectors = network.vectors(span_scores.parse.sketches, shapes, described)
        scores: Floats = network(vectors, self._rows(pool), np.searchsorted(needed, positions))
        return scores
