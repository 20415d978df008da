"""Coarse-to-fine antecedent scoring, against a learned score for "new entity"."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from model.arrays import IMPOSSIBLE, Integers
from model.inputs import pair_features
from model.network.operations import Array, Operations
from model.network.parts import (
    Dropout,
    Embedding,
    LeakyRelu,
    Linear,
    Part,
    PartList,
    Sequential,
    feedforward,
)
from model.storage import Size

FEATURE_SIZE = 20
LAST_HIDDEN = 150
COARSE_GAIN, FLAG_GAIN = 5.0, 3.0
"""Feature weights must reach several units in few steps, hence these factors."""
Pairs = tuple[Integers, Integers]
"""The pair inputs of mentions and of their candidates, which broadcast against each other."""


@dataclass(frozen=True)
class ScorerSettings:
    """The scorer's sizes and options, as a model's manifest records them."""

    reach: Size = 2048
    """How many earlier mentions get a coarse score."""
    keep: Size = 32
    """How many of those get a fine score."""
    hidden: Size = 256
    dropout: float = 0.2
    buckets: Size = 16
    flags: Size = pair_features.ALL_FLAGS
    coarse_features: bool = True
    second_order: bool = False
    cues: bool = False
    """Whether it counts sentences and not utterances, and reads `pair_features.cues`."""


@dataclass
class AntecedentScores:
    """For each mention. In both arrays of scores, column 0 is "new entity"."""

    candidates: Integers  # (mentions, keep), positions in the pool
    fine: Array  # (mentions, 1 + keep)
    coarse: Array  # (mentions, 1 + pool)
    allowed: NDArray[np.bool_]  # (mentions, pool)


class AntecedentScorer(Part):
    """Scores all earlier mentions cheaply, and then the best few with a feedforward network."""

    def __init__(self, ops: Operations, size: int, settings: ScorerSettings) -> None:
        super().__init__(ops)
        self.settings = settings
        hidden, buckets, distances = settings.hidden, settings.buckets, pair_features.DISTANCES
        self.dropout = Dropout(ops, settings.dropout)
        self.bilinear = Linear(ops, size, size, bias=False)
        if settings.coarse_features:
            self.coarse_distances = ops.weight(distances, buckets)
            self.coarse_flags = ops.weight(settings.flags)
        self.distances = PartList(
            ops, (Embedding(ops, buckets, FEATURE_SIZE) for _ in range(distances))
        )
        # One layer over [mention, antecedent, product, features], split so that the first
        # two terms are computed once per mention.
        self.from_mention = Linear(ops, size, hidden)
        self.from_antecedent = Linear(ops, size, hidden, bias=False)
        self.from_product = Linear(ops, size, hidden, bias=False)
        self.from_features = Linear(
            ops, distances * FEATURE_SIZE + settings.flags, hidden, bias=False
        )
        if settings.cues:
            self.from_cues = Linear(ops, pair_features.CUES, hidden, bias=False, at_zero=True)
        last_layers = feedforward(ops, hidden, LAST_HIDDEN, 1, settings.dropout)
        self.fine = Sequential(ops, LeakyRelu(ops), self.dropout, *last_layers)
        self.mention_new = feedforward(ops, size, hidden, 1, settings.dropout)
        if settings.second_order:
            self.gate = Linear(ops, 2 * size, size)

    def __call__(self, pool: Array, pair_inputs: Integers, count: int) -> AntecedentScores:
        """Score the last `count` mentions of the pool against those before them."""
        ops, mentions, pairs = self.ops, pool[-count:], pair_features.every_pair(pair_inputs, count)
        allowed = pair_features.within_reach(*pairs, self.settings.reach)
        products = ops.linear(self._queries(mentions), pool)
        coarse = ops.only(self._coarse(products, pairs), allowed)  # (mentions, pool)
        candidates = ops.best(coarse, min(self.settings.keep, len(pool)))
        kept = coarse[np.arange(count)[:, None], candidates]
        antecedents = ops.rows(pool, candidates)  # (mentions, keep, size)
        used, places = np.unique(candidates, return_inverse=True)
        fixed = ops.rows(self.from_antecedent(ops.rows(pool, used)), places.reshape(count, -1))
        fixed += self._from_pairs((pairs[0], pair_inputs[candidates]))
        fine = self._fine(mentions, antecedents, fixed, kept)
        new = fine[:, :1]
        if self.settings.second_order:
            fine = self._fine(self._refine(mentions, antecedents, fine), antecedents, fixed, kept)
        return AntecedentScores(candidates, fine, ops.join([new, coarse]), allowed)

    def loss(self, scores: AntecedentScores, entities: Array, coarse_weight: float) -> Array:
        """For each scored mention, the marginal log-likelihood of its right antecedents.

        `entities` has a number for each mention of the pool.
        """
        ops = self.ops
        right = ops.array(scores.allowed) & (entities[-len(scores.fine) :, None] == entities)
        right = ops.join([~right.any(dim=1, keepdim=True), right])  # "new entity" comes first

        def marginal(values: Array) -> Array:
            return values.logsumexp(1) - values.masked_fill(~right, IMPOSSIBLE).logsumexp(1)

        # A pruned candidate keeps its coarse score. Left out, it would teach "new entity".
        antecedents = scores.coarse[:, 1:].scatter(
            1, ops.array(scores.candidates), scores.fine[:, 1:]
        )
        losses = marginal(ops.join([scores.fine[:, :1], antecedents]))
        return losses + coarse_weight * marginal(scores.coarse) if coarse_weight else losses

    def paired(self, mentions: Array, antecedents: Array, rows: Pairs) -> Array:
        """How far the antecedent beside each mention outscores "new entity", at any distance."""
        pairs, antecedents = (rows[0][:, None], rows[1][:, None]), antecedents[:, None]
        products = (self._queries(mentions)[:, None] * antecedents).sum(-1)
        fixed = self.from_antecedent(antecedents) + self._from_pairs(pairs)
        scores = self._fine(mentions, antecedents, fixed, self._coarse(products, pairs))
        return scores[:, 1] - scores[:, 0]

    def _queries(self, mentions: Array) -> Array:
        return self.dropout(self.bilinear(mentions)) / mentions.shape[1] ** 0.5

    def _coarse(self, scores: Array, pairs: Pairs) -> Array:
        ops = self.ops
        if self.settings.coarse_features:
            buckets = pair_features.distances(*pairs, self.settings.buckets, self.settings.cues)
            for table, found in zip(COARSE_GAIN * self.coarse_distances, buckets, strict=True):
                scores += ops.rows(table, found)
            flags = pair_features.flags(*pairs)
            for weight, flag in zip(COARSE_GAIN * self.coarse_flags, flags, strict=False):
                scores += weight * ops.array(flag)
        return scores

    def _from_pairs(self, pairs: Pairs) -> Array:
        buckets = pair_features.distances(*pairs, self.settings.buckets, self.settings.cues)
        embedded = [table(found) for table, found in zip(self.distances, buckets, strict=True)]
        flags = np.stack(pair_features.flags(*pairs)[: self.settings.flags], axis=-1)
        inputs, weight = [*embedded, self._gained(flags)], self.from_features.weight
        if self.settings.cues:
            inputs.append(self._gained(np.stack(pair_features.cues(*pairs), axis=-1)))
            weight = self.ops.join([weight, self.from_cues.weight])
        return self.ops.linear(self.ops.join(inputs), weight)

    def _gained(self, flags: NDArray[np.bool_]) -> Array:
        return self.ops.array(np.float32(FLAG_GAIN) * flags)

    def _fine(self, mentions: Array, antecedents: Array, fixed: Array, coarse: Array) -> Array:
        hidden = self.from_product(mentions[:, None] * antecedents) + fixed
        hidden += self.from_mention(mentions)[:, None]  # (mentions, keep, hidden)
        return self.ops.join([self.mention_new(mentions), coarse + self.fine(hidden)[..., 0]])

    def _refine(self, mentions: Array, antecedents: Array, scores: Array) -> Array:
        """Second-order inference: move each mention towards its expected antecedent."""
        weights = self.ops.softmax(scores)
        expected = weights[:, :1] * mentions + (weights[:, 1:, None] * antecedents).sum(1)
        gate = self.ops.sigmoid(self.gate(self.ops.join([mentions, expected])))
        return gate * mentions + (1 - gate) * expected
