"""The default network's training material, a window at a time, and its loss on every task."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from model.architectures.default.network import DefaultNetwork
from model.architectures.default.torch_transformer import TorchEncoder
from model.architectures.interface import span_array
from model.arrays import Integers
from model.heads.head import Mentions, Target
from model.inputs.windows import Window
from model.training.chain_memory import ChainMemory
from model.training.examples import Example

COARSE_WEIGHT = 0.3
TYPICAL_MENTIONS = 40
TorchNetwork = DefaultNetwork[TorchEncoder]


@dataclass(eq=False)
class Passage:
    """One window of an example, with the mentions that start in it."""

    example: Example
    memory: ChainMemory
    window: Window
    targets: list[Target]
    chained_before: int

    def loss(self, network: TorchNetwork, states: Tensor, attribute_weight: float) -> Tensor:
        """`states` has a row for each word of the window."""
        total = self._detection_loss(network, states)
        if any(target.labels or target.entity is not None for target in self.targets):
            total = total + self._mention_loss(network, states, attribute_weight)
        return total / TYPICAL_MENTIONS

    def _detection_loss(self, network: TorchNetwork, states: Tensor) -> Tensor:
        core, words = self.window.core, self.window.words
        spans = self.example.view.candidates(core.start, core.stop, words.stop)
        worked = np.array(self.example.worked[words.start : words.stop])
        spans = spans - words.start
        spans = spans[worked[spans].all(axis=1)]
        gold = self._spans()
        loss: Tensor = network.detector.loss(states, spans, gold[gold[:, 1] < len(words)])
        return loss

    def _mention_loss(
        self, network: TorchNetwork, states: Tensor, attribute_weight: float
    ) -> Tensor:
        spans = self._spans().clip(max=len(states) - 1)
        vectors = network.encoder(states, spans)
        heads = network.mention_heads().values()
        mentions = Mentions(states, spans, vectors)
        loss = (
            attribute_weight
            * torch.stack([head.loss(mentions, self.targets) for head in heads]).sum()
        )
        chained = [n for n, target in enumerate(self.targets) if target.entity is not None]
        if not chained:
            return loss
        start = self.chained_before
        return loss + self.memory.loss(network, start, vectors[chained], COARSE_WEIGHT)

    def _spans(self) -> Integers:
        return span_array([target.words for target in self.targets]) - self.window.words.start


def cut_passages(network: TorchNetwork, example: Example) -> list[Passage]:
    memory = ChainMemory(example)
    passages, chained, remaining = [], 0, example.targets[::-1]
    for window in network.encoder.windows(example.view):
        targets = []
        while remaining and remaining[-1].words[0] in window.core:
            targets.append(remaining.pop())
        if targets or any(example.worked[window.core.start : window.core.stop]):
            passages.append(Passage(example, memory, window, targets, chained))
        chained += sum(target.entity is not None for target in targets)
    return passages
