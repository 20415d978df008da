"""Running a network in torch, where it can learn."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from model.arrays import IMPOSSIBLE, Integers
from model.network.operations import Operations
from model.network.parts import Part
from model.storage import StoredModel

Module = TypeVar("Module", bound=nn.Module)
DRAWS = 1 << 16


class TorchOperations(Operations):
    """One network's: it knows that network's device, and whether it is being trained."""

    def __init__(self, device: torch.device | None = None) -> None:
        self.device = device or torch.device("cpu")
        self.is_training = False
        self.eight_bit: set[Tensor] = set()
        self._modules = nn.ModuleList()

    def adopt(self, module: Module) -> Module:
        """Take in a module of torch's own, for a network that never runs without torch."""
        self._modules.append(module.to(self.device).train(self.is_training))
        return module

    def set_training(self, is_training: bool) -> None:
        self.is_training = is_training
        self._modules.train(is_training)

    def weight(self, *shape: int, around: float = 0.0, spread: float = 0.0) -> Tensor:
        values = torch.empty(shape).uniform_(around - spread, around + spread)
        return nn.Parameter(values.to(self.device))

    def eight_bit_matrix(self, rows: int, columns: int) -> Tensor:
        self.eight_bit.add(matrix := nn.Parameter(torch.zeros(rows, columns, device=self.device)))
        return matrix

    def weights_in(self, member: object) -> dict[str, Tensor]:
        if isinstance(member, nn.Module):
            return member.state_dict(prefix=".", keep_vars=True)
        return {"": member} if isinstance(member, nn.Parameter) else {}

    @torch.no_grad()
    def fill(self, weight: Tensor, stored: StoredModel, name: str) -> None:
        weight.copy_(torch.from_numpy(stored.floats(name)))

    def array(self, values: Any) -> Tensor:
        return torch.as_tensor(values, device=self.device)

    def linear(self, values: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        return functional.linear(values, weight, bias).float()

    def normalise(self, values: Tensor, gain: Tensor, bias: Tensor, epsilon: float) -> Tensor:
        return functional.layer_norm(values, gain.shape, gain, bias, epsilon)

    def gelu(self, values: Tensor) -> Tensor:
        return functional.gelu(values)

    def relu(self, values: Tensor, leak: float = 0.0) -> Tensor:
        return functional.leaky_relu(values, leak)

    def sigmoid(self, values: Tensor) -> Tensor:
        return values.sigmoid()

    def softmax(self, values: Tensor) -> Tensor:
        return values.softmax(dim=-1)

    def dropout(self, values: Tensor, probability: float) -> Tensor:
        if not (self.is_training and probability and values.is_cpu):
            return functional.dropout(values, probability, self.is_training)
        # torch draws its masks slowly, and one thread at a time: a seventh of a training step.
        bits = np.random.SFC64(int(torch.randint(1 << 62, ()))).random_raw(values.numel() // 4 + 1)
        draws = bits.view(np.uint16)[: values.numel()].reshape(values.shape)
        is_kept = torch.from_numpy((draws >= round(probability * DRAWS)).view(np.uint8))
        return values * is_kept.to(values.dtype).mul_(1 / (1 - probability))

    def join(self, arrays: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(arrays), dim=-1)

    def rows(self, table: Tensor, positions: Integers) -> Tensor:
        chosen = table.index_select(0, self.array(positions.ravel()))
        return chosen.view(*positions.shape, *table.shape[1:]).float()

    def pad(self, table: Tensor, before: int, after: int) -> Tensor:
        return functional.pad(table, (0, 0, before, after))

    def only(self, scores: Tensor, allowed: Any) -> Tensor:
        return torch.where(self.array(allowed), scores, IMPOSSIBLE)

    def best(self, scores: Tensor, count: int) -> Integers:
        return scores.topk(count, dim=1).indices.cpu().numpy()

    def running_maxima(self, table: Tensor, length: int) -> Tensor:
        return table.unfold(0, length, 1).cummax(dim=2).values


def torch_ops(part: Part) -> TorchOperations:
    assert isinstance(part.ops, TorchOperations), "only a network in torch can do this"
    return part.ops


def trainable(*parts: Part) -> list[Tensor]:
    return [weight for part in parts for weight in part.weights().values() if weight.requires_grad]
