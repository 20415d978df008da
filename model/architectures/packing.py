"""From a network in torch to the form in which it is stored."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from model.architectures.interface import Network
from model.network.torch_operations import torch_ops
from model.quantisation import quantise
from model.storage import SCALE, StoredModel


def pack(network: Network, tuned_from: StoredModel | None = None) -> StoredModel:
    """The transformer's matrices become int8, and the rest float16.

    Frozen weights are those of `tuned_from`, bit for bit, so that the two can share a trunk.
    """
    dither = np.random.default_rng(0) if tuned_from else None
    tensors: dict[str, NDArray[Any]] = {}
    for name, weight in network.weights().items():
        values = weight.detach().cpu().numpy()
        if tuned_from and not weight.requires_grad and name in tuned_from.tensors:
            tensors |= {
                n: tuned_from.tensors[n] for n in (name, name + SCALE) if n in tuned_from.tensors
            }
        elif weight in torch_ops(network).eight_bit:
            tensors[name], tensors[name + SCALE] = quantise(values, dither)
        else:
            tensors[name] = values.astype(np.float16, order="C")
    labels = network.attributes.labels
    return StoredModel(network.preset, network.settings(), labels, network.vocabulary(), tensors)
