"""Tuning a trained default network on little data, where the danger is learning it by heart."""

from __future__ import annotations

from itertools import chain
from random import Random
from typing import Any

import torch
from torch import Tensor
from torch.nn import ParameterList
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from model.arrays import batched
from model.network.torch_operations import trainable
from model.presets.default.frozen_trunk import FrozenTrunk
from model.presets.default.joint_stage import encoder_rate
from model.presets.default.passages import Passage, TorchNetwork, cut_passages
from model.presets.default.swapping import phrases_by_first_word, swap_mentions
from model.training.examples import Example
from model.training.stage import Stage

TYPICAL_WORDS, FEW_WORDS = 20_000, 4_000
EPOCHS, FEWEST_EPOCHS, MOST_EPOCHS = 3, 2, 5
WARM_UP = 10
TOP_RATE, TRUNK_RATE = 1.2e-4, 4e-5
HEAD_RATE, DETECTOR_RATE, FAST_RATE = 3e-4, 8e-4, 2.5e-3
TRUNK_DROPOUT, DETECTOR_DROPOUT = 0.1, 0.3
ATTRIBUTE_WEIGHT = 0.05
QUICK_SWAPS, FULL_SWAPS = 1, 2
"""How many passages with swapped mentions an epoch has, for each real one.

With as few as the quick way, tuning the whole encoder does worse than it.
"""
AVERAGED_SHARE = 0.23
"""The weights that are kept are a moving average, over about this share of the steps."""


class TuningStage(Stage):
    """A few epochs on real passages and swapped ones, whose weights are averaged."""

    name = "tuning"
    clipping = 1.0

    def __init__(
        self,
        network: TorchNetwork,
        examples: list[Example],
        frozen: FrozenTrunk | None,
        epochs: int | None = None,
    ) -> None:
        """Without a frozen trunk, the whole encoder is tuned."""
        self.network, self.examples, self.frozen = network, examples, frozen
        words = sum(sum(example.worked) for example in examples)
        # Much data needs fewer passes and fewer swaps, which keeps the time in minutes.
        scarcity = TYPICAL_WORDS / max(words, 1)
        self.epochs = epochs or min(max(round(EPOCHS * scarcity**0.5), FEWEST_EPOCHS), MOST_EPOCHS)
        self._windows = 1 if words < FEW_WORDS else 2  # or there would be too few steps
        self._documents = [cut_passages(network, example) for example in examples]
        windows = [passage.window for passage in chain(*self._documents)]
        self._phrases = phrases_by_first_word(examples)
        share = (QUICK_SWAPS if frozen else FULL_SWAPS) * min(1.0, scarcity)
        self._swaps = round(share * len(windows)) if self._phrases else 0
        detector = network.detector
        detector.dropout.probability = detector.inner_dropout.probability = DETECTOR_DROPOUT
        self.optimizer = torch.optim.AdamW(self._groups(), fused=True)
        steps = self.epochs * (len(windows) + self._swaps) / self._windows
        self._weights = ParameterList(trainable(network))
        decay = 1 - 1 / max(1.0, AVERAGED_SHARE * steps)
        self._averages = AveragedModel(self._weights, multi_avg_fn=get_ema_multi_avg_fn(decay))
        self._averages.update_parameters(self._weights)  # the average starts from the base model

    def plan(self, random: Random) -> list[list[Passage]]:
        """Each document in order, spread over the epoch, so that a long one does not end it."""
        swapped = self._swapped(random)
        if self.frozen:
            self.frozen.hold(chain(swapped, *self._documents))
        timed = [
            pair
            for passages in (*self._documents, swapped)
            for pair in zip(sorted(random.random() for _ in passages), passages, strict=True)
        ]
        mixed = [passage for _, passage in sorted(timed, key=lambda pair: pair[0])]
        return batched(mixed, self._windows)

    def rate(self, step: int, epochs_done: float) -> float:
        return min(1.0, (step + 1) / WARM_UP)

    def loss(self, batch: list[Passage]) -> Tensor:
        encoder, windows = self.network.encoder.transformer, [passage.window for passage in batch]
        if self.frozen:
            hidden = self.network.ops.dropout(self.frozen.states(batch), TRUNK_DROPOUT)
        else:
            hidden = encoder.trunk(windows)
        states = encoder.top(hidden, windows)
        # The heads' products are small and never of the same size, which bfloat16 makes slower.
        with torch.autocast(hidden.device.type, enabled=False):
            losses = [
                passage.loss(self.network, words.float(), ATTRIBUTE_WEIGHT)
                for passage, words in zip(batch, states, strict=True)
            ]
        return torch.stack(losses).sum() / self._windows

    def after_step(self) -> None:
        self._averages.update_parameters(self._weights)

    def finish(self) -> None:
        self._weights.load_state_dict(self._averages.module.state_dict())

    def validate(self) -> dict[str, float]:
        return {}

    def _groups(self) -> list[dict[str, Any]]:
        network, scorer = self.network, self.network.scorer
        # These are new, or too few to learn anything by heart, and have far to go.
        fast: list[Tensor] = [
            *trainable(network.detector.add_surroundings(), network.encoder.widths),
            *trainable(scorer.distances, scorer.from_features),
            network.detector.widths,
            scorer.coarse_distances,
            scorer.coarse_flags,
        ]
        transformer = network.encoder.transformer
        rates = dict.fromkeys(trainable(network), HEAD_RATE)
        rates |= dict.fromkeys(trainable(transformer), encoder_rate(network, TRUNK_RATE))
        rates |= dict.fromkeys(transformer.top_weights(), encoder_rate(network, TOP_RATE))
        rates |= dict.fromkeys(trainable(network.detector), DETECTOR_RATE)
        rates |= dict.fromkeys(fast, FAST_RATE)
        return [
            {"params": [w for w in rates if rates[w] == rate], "lr": rate}
            for rate in dict.fromkeys(rates.values())
        ]

    def _swapped(self, random: Random) -> list[Passage]:
        passages: list[Passage] = []
        while len(passages) < self._swaps:
            for example in self.examples:
                swapped = swap_mentions(example, self._phrases, random)
                passages += cut_passages(self.network, swapped)
        return random.sample(passages, self._swaps)
