"""Between a torch network and its stored form."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from model.network.interface import Network
from model.presets.default.network import DefaultNetwork
from model.presets.paper.network import PaperNetwork
from model.network.quantisation import quantise
from model.storage import SCALE, Stored

_NETWORKS: dict[str, type[DefaultNetwork] | type[PaperNetwork]] = {
    "default": DefaultNetwork,
    "paper": PaperNetwork,
}


def pack(network: Network, dithered: bool = False) -> Stored:
    """The transformer's matrices become int8, and the rest float16."""
    dither = np.random.default_rng(0) if dithered else None
    tensors: dict[str, NDArray[Any]] = {}
    for name, weights in network.state_dict().items():
        values = weights.cpu().numpy()
        if name.endswith(".subwords") or (".transformer.layers." in name and values.ndim == 2):
            tensors[name], tensors[name + SCALE] = quantise(values, dither)
        else:
            tensors[name] = values.astype(np.float16, order="C")
    labels = network.attributes.labels
    return Stored(network.preset, network.settings(), labels, network.vocabulary(), tensors)


def unpack(model: Stored) -> Network:
    """In float32, ready to be tuned further."""
    network = _NETWORKS[model.preset].rebuild(model.settings, model.vocabulary, model.labels)
    names = (name for name in model.tensors if not name.endswith(SCALE))
    network.load_state_dict({name: torch.from_numpy(model.floats(name)) for name in names})
    return network.eval()
