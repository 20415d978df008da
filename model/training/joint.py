"""Training the default network: every task together, a few windows a step."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random

import torch
from torch import Tensor
from torch.nn import functional

from glozz_io.document import Document
from model.engines.eager import EagerEngine
from model.evaluation import run_evaluation
from model.network.base import span_tensor
from model.network.default import DefaultNetwork
from model.prediction import Predictor
from model.training.augmentation import retype
from model.training.examples import Example, Target
from model.training.losses import ChainMemory, attribute_loss, interleave
from model.training.stage import Stage
from model.windows import Window

ATTRIBUTE_WEIGHT = 0.25
COARSE_WEIGHT = 0.3
TYPICAL_MENTIONS = 40
NARROW = 512
FIRST_TO_SETTLE, LAST_TO_SETTLE, SETTLING = 0.45, 0.8, 0.12
"""Shares of the run: when the lowest and highest trunk layers stop learning, and how gently."""


@dataclass(frozen=True)
class JointSettings:
    epochs: int = 4
    encoder_rate: float = 8e-5
    """For a wide encoder. A narrow one gets twice that."""
    head_rate: float = 7e-4
    warm_up: int = 100
    windows: int = 2
    augment: bool = True
    frozen_trunk: bool = False
    settle_trunk: bool = False
    """Stop tuning the trunk's layers one by one, lowest first, which spares their gradients."""


@dataclass(eq=False)
class Passage:
    example: Example
    memory: ChainMemory
    window: Window
    targets: list[Target]
    chained_before: int
    trunk: Tensor | None = None


class JointStage(Stage):
    name = "training"
    clipping = 1.0

    def __init__(
        self,
        network: DefaultNetwork,
        examples: list[Example],
        dev: list[Document],
        settings: JointSettings,
    ) -> None:
        self.network, self.examples, self.dev, self.settings = network, examples, dev, settings
        self.epochs = settings.epochs
        self._passages: list[list[Passage]] = []
        transformer = network.encoder.transformer
        if settings.frozen_trunk:
            transformer.freeze_trunk()
        self._settled = 0
        pretrained = set(transformer.parameters())
        rate = settings.encoder_rate * (2 if transformer.settings.width <= NARROW else 1)
        groups = [
            {"params": [w for w in level if w.requires_grad], "lr": rate}
            for level in transformer.levels()
        ]
        heads = [w for w in network.parameters() if w.requires_grad and w not in pretrained]
        groups.append({"params": heads, "lr": settings.head_rate})
        self.optimizer = torch.optim.AdamW(groups, fused=True)

    def plan(self, random: Random) -> list[list[Passage]]:
        if self.settings.augment:
            self._passages = [self._cut(retype(example, random)) for example in self.examples]
        elif not self._passages:
            self._passages = [self._cut(example) for example in self.examples]
        mixed, size = interleave(self._passages, random), self.settings.windows
        return [mixed[start : start + size] for start in range(0, len(mixed), size)]

    def rate(self, step: int, epochs_done: float) -> float:
        return min(1.0, (step + 1) / self.settings.warm_up) * (1 - epochs_done / self.epochs)

    def schedule(self, step: int, epochs_done: float) -> None:
        super().schedule(step, epochs_done)
        if self.settings.settle_trunk:
            count = self.network.encoder.transformer.trunk_layers
            ends = torch.linspace(FIRST_TO_SETTLE, LAST_TO_SETTLE, count)
            factors = ((ends - epochs_done / self.epochs) / SETTLING).clamp(0, 1).tolist()
            for group, factor in zip(self.optimizer.param_groups, factors, strict=False):
                group["lr"] *= factor
            self._settled = factors.count(0.0)

    def loss(self, batch: list[Passage]) -> Tensor:
        encoder = self.network.encoder
        windows = [passage.window for passage in batch]
        if self.settings.frozen_trunk:
            hidden = torch.cat([self._kept_trunk(passage) for passage in batch])
        else:
            hidden = encoder.trunk(windows, self._settled)
        losses = [
            self._detection_loss(passage, states) + self._mention_loss(passage, states)
            for passage, states in zip(batch, encoder.top(hidden, windows), strict=True)
        ]
        return torch.stack(losses).sum() / (TYPICAL_MENTIONS * self.settings.windows)

    def validate(self) -> dict[str, float]:
        if not self.dev:
            return {}
        result = run_evaluation(Predictor(EagerEngine(self.network)), self.dev)
        return {
            "CoNLL end to end": result.end_to_end.conll,
            "CoNLL with gold mentions": result.gold_mentions.conll,
            "mention F1": result.mentions.f1,
        }

    def _cut(self, example: Example) -> list[Passage]:
        memory = ChainMemory(example)
        passages, chained, remaining = [], 0, example.targets[::-1]
        for window in self.network.encoder.windows(example.view):
            targets = []
            while remaining and remaining[-1].words[0] in window.core:
                targets.append(remaining.pop())
            if targets or any(example.worked[window.core.start : window.core.stop]):
                passages.append(Passage(example, memory, window, targets, chained))
            chained += sum(target.entity is not None for target in targets)
        return passages

    @torch.no_grad()
    def _kept_trunk(self, passage: Passage) -> Tensor:
        if passage.trunk is None:
            self.network.eval()
            passage.trunk = self.network.encoder.trunk([passage.window]).half()
            self.network.train()
        return passage.trunk.float()

    def _detection_loss(self, passage: Passage, states: Tensor) -> Tensor:
        core, words = passage.window.core, passage.window.words
        spans = torch.from_numpy(passage.example.view.candidates(core.start, core.stop, words.stop))
        worked = torch.tensor(passage.example.worked[words.start : words.stop])
        spans = spans - words.start
        spans = spans[worked[spans].all(dim=1)]
        gold = span_tensor([target.words for target in passage.targets]) - words.start
        gold = gold[gold[:, 1] < len(words)]
        is_mention = torch.zeros(len(words), len(words))
        is_mention[gold[:, 0], gold[:, 1]] = 1
        return functional.binary_cross_entropy_with_logits(
            self.network.detector(states, spans),
            is_mention[spans[:, 0], spans[:, 1]].to(states.device),
            reduction="sum",
        )

    def _mention_loss(self, passage: Passage, states: Tensor) -> Tensor:
        if not passage.targets:
            return states.new_zeros(())
        network, words = self.network, passage.window.words
        spans = span_tensor([target.words for target in passage.targets]) - words.start
        vectors = network.encoder(states, spans.clamp(max=len(words) - 1))
        loss = ATTRIBUTE_WEIGHT * attribute_loss(network.attributes, vectors, passage.targets)
        chained = [n for n, target in enumerate(passage.targets) if target.entity is not None]
        if not chained:
            return loss

        def recall(targets: list[Target]) -> Tensor:
            everything = network.encoder.word_states(passage.example.view)
            vectors: Tensor = network.encoder(everything, span_tensor([t.words for t in targets]))
            return vectors

        return loss + passage.memory.loss(
            network.scorer, passage.chained_before, vectors[chained], recall, COARSE_WEIGHT
        )
