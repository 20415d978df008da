"""Reading documents piece by piece in training, and remembering their earlier mentions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random
from typing import TypeVar

import torch
from torch import Tensor

from model.architectures.interface import Network, span_array
from model.arrays import batched
from model.inference.span_scores import SPANS_AT_ONCE
from model.inputs import pair_features
from model.training.examples import Example

Item = TypeVar("Item")
OPEN_DOCUMENTS = 8


def interleave(documents: Sequence[Sequence[Item]], random: Random) -> list[Item]:
    """The pieces of shuffled documents, each in its own order, a few documents at a time."""
    waiting = [iter(pieces) for pieces in random.sample(documents, len(documents))]
    reading: list[Iterator[Item]] = []
    mixed = []
    while waiting or reading:
        while waiting and len(reading) < OPEN_DOCUMENTS:
            reading.append(waiting.pop())
        stream = reading.pop(0)
        if (piece := next(stream, None)) is not None:
            mixed.append(piece)
            reading.append(stream)
    return mixed


class ChainMemory:
    """A document's chained mentions, with the detached vectors of those already read."""

    def __init__(self, example: Example) -> None:
        self.view = example.view
        self.targets = [target for target in example.targets if target.entity is not None]
        self.entities = torch.tensor([target.entity for target in self.targets], dtype=torch.long)
        self.pair_inputs = pair_features.describe(
            example.view, [target.words for target in self.targets]
        )
        self.vectors = torch.empty(0)

    def loss(
        self, network: Network, start: int, vectors: Tensor, coarse_weight: float = 0.0
    ) -> Tensor:
        """Marginal log-likelihood of the right antecedents, for the mentions from `start` on."""
        device, scorer = vectors.device, network.scorer
        earlier = self.vectors[:start].to(device)
        if len(earlier) < start:  # only in a resumed run
            batches = batched([target.words for target in self.targets[:start]], SPANS_AT_ONCE)
            with torch.no_grad():
                states = network.encoder.word_states(self.view)
                earlier = torch.cat([network.encoder(states, span_array(b)) for b in batches])
        known = torch.cat([earlier, vectors])
        self.vectors = known.detach()
        pool = slice(max(0, start - scorer.settings.reach), len(known))
        scores = scorer(known[pool], self.pair_inputs[pool], len(vectors))
        losses: Tensor = scorer.loss(scores, self.entities[pool].to(device), coarse_weight)
        is_judged = [
            not target.has_unseen_antecedent for target in self.targets[start : len(known)]
        ]
        return losses[torch.tensor(is_judged, device=device)].sum()
