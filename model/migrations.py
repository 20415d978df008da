"""All that differs in the models that earlier releases stored.

A manifest needs no step. A setting that it lacks has its class's default, which is how the network
was built before that setting existed. A key that no class has, such as `size_power`, is ignored.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

FORMER_DEFAULTS = ("645721918e05809c0d6272ba46b815e7cdf303f1dddf41c0e504e2d5f4591a24",)
"""Hashes of the weights that earlier releases shipped. What was learned from them still serves."""
_LSTM_NAMES = {
    "inputs.weight": "weight_ih_l0",
    "inputs.bias": "bias_ih_l0",
    "recurrent": "weight_hh_l0",
}
"""The ends of the names that the paper preset's LSTMs gave their weights, and torch's own."""


def upgraded_tensors(preset: str, stored: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    tensors = dict(stored)
    for name, values in stored.items():
        for old, new in _LSTM_NAMES.items():
            if preset == "paper" and name.endswith(f".{old}"):
                lstm = name.removesuffix(old)
                tensors[lstm + new] = tensors.pop(name)
                tensors[lstm + "bias_hh_l0"] = np.zeros(len(values), np.float16)
    return tensors
