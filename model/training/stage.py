"""What the fitting loop needs to know about one stage of training."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from random import Random
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer

from model.network.hardware import reduced_precision


class Stage(ABC):
    """A part of training, with its own batches, loss and learning rates."""

    name: str
    epochs: int
    optimizer: Optimizer
    patience: float = 2
    """Stop after this many epochs in a row without a better dev score."""
    time_share = 1.0
    """Its share of a time limit."""
    clipping: float | None = None

    def begin(self) -> None:  # noqa: B027
        """Runs before the first step, and not again on resuming."""

    def after_step(self) -> None:  # noqa: B027
        """Runs each time that the weights have moved."""

    def finish(self) -> None:  # noqa: B027
        """Runs after the last step."""

    @abstractmethod
    def plan(self, random: Random) -> Sequence[Any]:
        """The batches of one epoch, which must follow from `random` alone."""

    @abstractmethod
    def loss(self, batch: Any) -> Tensor: ...

    def learn(self, batch: Any) -> float:
        """Add this batch's gradients. Returns its loss."""
        with reduced_precision(self.optimizer.param_groups[0]["params"][0].device):
            loss = self.loss(batch)
        torch.autograd.backward(loss)
        return loss.item()

    @abstractmethod
    def rate(self, step: int, epochs_done: float) -> float:
        """The factor on each learning rate."""

    def schedule(self, step: int, epochs_done: float) -> None:
        for group in self.optimizer.param_groups:
            group["lr"] = group.setdefault("initial_lr", group["lr"]) * self.rate(step, epochs_done)

    @abstractmethod
    def validate(self) -> dict[str, float]:
        """Dev scores from 0 to 1. The first one chooses the epoch; none means the last epoch."""
