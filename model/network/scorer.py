"""Coarse-to-fine antecedent scoring, against a learned mention-new score."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from model.inputs import pair_features as features
from model.arrays import IMPOSSIBLE, Integers
from model.network.dropout import Dropout
from model.settings import COARSE_GAIN, FLAG_GAIN, ScorerSettings

FEATURE_SIZE = 20


@dataclass
class AntecedentScores:
    """For each mention. In both score tensors, column 0 is "new entity"."""

    candidates: Tensor  # (mentions, keep), positions in the pool
    fine: Tensor  # (mentions, 1 + keep)
    coarse: Tensor  # (mentions, 1 + pool)
    allowed: Tensor  # (mentions, pool)


class AntecedentScorer(nn.Module):
    def __init__(self, size: int, settings: ScorerSettings) -> None:
        super().__init__()
        self.settings = settings
        hidden, buckets = settings.hidden, settings.buckets
        self.dropout = Dropout(settings.dropout)
        self.bilinear = nn.Linear(size, size, bias=False)
        if settings.coarse_features:
            self.coarse_distances = nn.Parameter(torch.zeros(features.DISTANCES, buckets))
            self.coarse_flags = nn.Parameter(torch.zeros(settings.flags))
        self.distances = nn.ModuleList(
            nn.Embedding(buckets, FEATURE_SIZE) for _ in range(features.DISTANCES)
        )
        # One layer over [mention, antecedent, product, features], split so that the first
        # two terms are computed once per mention.
        self.from_mention = nn.Linear(size, hidden)
        self.from_antecedent = nn.Linear(size, hidden, bias=False)
        self.from_product = nn.Linear(size, hidden, bias=False)
        self.from_features = nn.Linear(
            features.DISTANCES * FEATURE_SIZE + settings.flags, hidden, bias=False
        )
        self.fine = nn.Sequential(
            nn.LeakyReLU(), self.dropout, *self._hidden_then_score(hidden, hidden=150)
        )
        self.mention_new = nn.Sequential(*self._hidden_then_score(size, hidden))
        if settings.second_order:
            self.gate = nn.Linear(2 * size, size)

    def _hidden_then_score(self, size: int, hidden: int) -> list[nn.Module]:
        return [nn.Linear(size, hidden), nn.LeakyReLU(), self.dropout, nn.Linear(hidden, 1)]

    def forward(self, pool: Tensor, facts: Integers, count: int) -> AntecedentScores:
        """Score the last `count` mentions of the pool. Facts are rows of `features.describe`."""
        mentions, pair = pool[-count:], features.every_pair(facts, count)
        allowed = self._tensor(features.within_reach(*pair, self.settings.reach))
        coarse = self._coarse(mentions, pool, pair).masked_fill(~allowed, IMPOSSIBLE)
        kept, candidates = coarse.topk(min(self.settings.keep, len(pool)), dim=1)
        antecedents = pool[candidates]  # (mentions, keep, size)
        described = self._pair_features(pair[0], facts[candidates.cpu().numpy()])
        fixed = self.from_antecedent(pool)[candidates] + described
        fine = self._fine(mentions, antecedents, fixed, kept)
        new = fine[:, :1]
        if self.settings.second_order:
            fine = self._fine(self._refine(mentions, antecedents, fine), antecedents, fixed, kept)
        return AntecedentScores(candidates, fine, torch.cat([new, coarse], dim=1), allowed)

    def _tensor(self, values: NDArray[Any]) -> Tensor:
        return torch.from_numpy(values).to(self.bilinear.weight.device)

    def _coarse(self, mentions: Tensor, pool: Tensor, pair: tuple[Integers, Integers]) -> Tensor:
        products = (self.dropout(self.bilinear(mentions)) @ pool.T).float()
        scores: Tensor = products / mentions.shape[1] ** 0.5  # (mentions, pool)
        if not self.settings.coarse_features:
            return scores
        buckets = features.distances(*pair, self.settings.buckets)
        for table, found in zip(COARSE_GAIN * self.coarse_distances, buckets, strict=True):
            scores = scores + table[self._tensor(found)]
        flags = features.flags(*pair)
        for weight, flag in zip(COARSE_GAIN * self.coarse_flags, flags, strict=False):
            scores = scores + weight * self._tensor(flag)
        return scores

    def _pair_features(self, facts: Integers, antecedent_facts: Integers) -> Tensor:
        buckets = map(
            self._tensor, features.distances(facts, antecedent_facts, self.settings.buckets)
        )
        embedded = [table(found) for table, found in zip(self.distances, buckets, strict=True)]
        flags = np.stack(features.flags(facts, antecedent_facts)[: self.settings.flags], axis=-1)
        joined = torch.cat([*embedded, FLAG_GAIN * self._tensor(flags)], dim=-1)
        projected: Tensor = self.from_features(joined)
        return projected

    def _fine(self, mentions: Tensor, antecedents: Tensor, fixed: Tensor, coarse: Tensor) -> Tensor:
        hidden = self.from_mention(mentions)[:, None] + fixed
        hidden = hidden + self.from_product(mentions[:, None] * antecedents)
        scores = coarse + self.fine(hidden).squeeze(-1).float()
        return torch.cat([self.mention_new(mentions).float(), scores], dim=1)

    def _refine(self, mentions: Tensor, antecedents: Tensor, scores: Tensor) -> Tensor:
        """Second-order inference: move each mention towards its expected antecedent."""
        choices = torch.cat([mentions[:, None], antecedents], dim=1)
        expected = (scores.softmax(dim=1)[..., None] * choices).sum(dim=1)
        gate = torch.sigmoid(self.gate(torch.cat([mentions, expected], dim=1)))
        return gate * mentions + (1 - gate) * expected
