"""Training the default network: every task together, a few windows a step."""

from __future__ import annotations

from random import Random

import torch
from torch import Tensor

from glozz_io.document import Document
from model.arrays import batched
from model.engines.eager import EagerEngine
from model.inference.prediction import Predictor
from model.network.torch_operations import trainable
from model.presets.default.passages import Passage, TorchNetwork, cut_passages
from model.presets.default.retyping import retype
from model.scoring.evaluation import run_evaluation
from model.training.examples import Example
from model.training.losses import interleave
from model.training.stage import Stage

WINDOWS = 2
ENCODER_RATE, HEAD_RATE = 8e-5, 7e-4
WARM_UP = 100
ATTRIBUTE_WEIGHT = 0.25
NARROW = 512
FIRST_TO_SETTLE, LAST_TO_SETTLE, SETTLING = 0.45, 0.8, 0.12
"""Shares of the run: when the lowest and highest trunk layers stop learning, and how gently."""


def encoder_rate(network: TorchNetwork, rate: float) -> float:
    """`rate` is for a wide encoder. A narrow one gets twice that."""
    return rate * (2 if network.encoder.transformer.settings.width <= NARROW else 1)


class JointStage(Stage):
    """Detection, attributes and links at once, on documents that are read in order."""

    name = "training"
    clipping = 1.0

    def __init__(
        self, network: TorchNetwork, examples: list[Example], dev: list[Document], epochs: int
    ) -> None:
        self.network, self.examples, self.dev, self.epochs = network, examples, dev, epochs
        self._settled = 0
        transformer = network.encoder.transformer
        pretrained, rate = set(trainable(transformer)), encoder_rate(network, ENCODER_RATE)
        groups = [{"params": level, "lr": rate} for level in transformer.levels()]
        heads = [w for w in trainable(network) if w not in pretrained]
        groups.append({"params": heads, "lr": HEAD_RATE})
        self.optimizer = torch.optim.AdamW(groups, fused=True)

    def plan(self, random: Random) -> list[list[Passage]]:
        passages = [cut_passages(self.network, retype(e, random)) for e in self.examples]
        return batched(interleave(passages, random), WINDOWS)

    def rate(self, step: int, epochs_done: float) -> float:
        return min(1.0, (step + 1) / WARM_UP) * (1 - epochs_done / self.epochs)

    def schedule(self, step: int, epochs_done: float) -> None:
        """The trunk's layers stop learning one by one, which spares their gradients."""
        super().schedule(step, epochs_done)
        count = self.network.encoder.transformer.trunk_layers
        ends = torch.linspace(FIRST_TO_SETTLE, LAST_TO_SETTLE, count)
        factors = ((ends - epochs_done / self.epochs) / SETTLING).clamp(0, 1).tolist()
        for group, factor in zip(self.optimizer.param_groups, factors, strict=False):
            group["lr"] *= factor
        self._settled = factors.count(0.0)

    def loss(self, batch: list[Passage]) -> Tensor:
        encoder, windows = self.network.encoder.transformer, [passage.window for passage in batch]
        states = encoder.top(encoder.trunk(windows, self._settled), windows)
        losses = [
            passage.loss(self.network, words, ATTRIBUTE_WEIGHT)
            for passage, words in zip(batch, states, strict=True)
        ]
        return torch.stack(losses).sum() / WINDOWS

    def validate(self) -> dict[str, float]:
        result = run_evaluation(Predictor(EagerEngine(self.network)), self.dev)
        return {
            "CoNLL end to end": result.end_to_end.conll,
            "CoNLL with gold mentions": result.gold_mentions.conll,
            "mention F1": result.mentions.f1,
        }
