"""Dropout whose mask is cheap to draw on a CPU."""

from __future__ import annotations

import torch
from torch import Tensor, nn

_LEVELS = 1 << 16


class Dropout(nn.Module):
    """Cuts each 64-bit random number in four, where `nn.Dropout` draws one per element."""

    def __init__(self, probability: float) -> None:
        super().__init__()
        self.probability = probability

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.probability:
            return values
        count = values.numel()
        bits = torch.empty((count + 3) // 4, dtype=torch.int64, device=values.device)
        draws = bits.random_(-(1 << 63), None).view(torch.int16)[:count].view(values.shape)
        kept = draws >= round((self.probability - 0.5) * _LEVELS)
        return values * kept.to(values.dtype).div_(1 - self.probability)
