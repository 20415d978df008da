"""The part of a public encoder that learns. The layers under it run once for each window."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from model.architectures.default.torch_transformer import TorchTransformer
from model.architectures.default.transformer import Transformer, TransformerSettings
from model.architectures.large.assembling import Tensors
from model.engines.int8_transformer import Int8Trunk, weights_digest
from model.engines.numpy_operations import NumpyOperations
from model.engines.state_cache import StateCache
from model.inputs.windows import Window
from model.network.parts import Part
from model.network.torch_operations import TorchOperations, trainable
from model.storage import StoredModel


class TopLayers(TorchTransformer):
    """Its weights are only those that learn, under the names that they have in the whole."""

    def __init__(
        self,
        ops: TorchOperations,
        shape: TransformerSettings,
        public: Tensors,
        frozen: int,
        states: StateCache,
    ) -> None:
        """`states` keeps what the `frozen` layers give."""
        super().__init__(ops, replace(shape, vocabulary=0, layers=shape.layers - frozen))
        self.settings, self.trunk_layers, self._frozen = shape, 0, frozen
        stored = StoredModel("", {}, {}, "", public)
        for number, layer in enumerate(self.layers, frozen):
            _fill(layer, stored, f"layers.{number}.")
        lower = Transformer(NumpyOperations(), replace(shape, layers=frozen))
        lower.trunk_layers = frozen
        _fill(lower, stored)
        self._lower = Int8Trunk(lower, weights_digest("", [lower]))
        self._kept = states.of_text("")

    def weights(self) -> dict[str, Tensor]:
        return {
            f"layers.{number}.{name}": weight
            for number, layer in enumerate(self.layers, self._frozen)
            for name, weight in layer.weights().items()
            if weight.requires_grad
        }

    def levels(self) -> list[list[Tensor]]:
        return [trainable(layer) for layer in self.layers]

    def trunk(self, windows: list[Window], settled: int = 0) -> Tensor:
        states = np.concatenate([self._frozen_states(window) for window in windows])
        return self._drop(self.ops.array(torch.from_numpy(states).float()))

    def _frozen_states(self, window: Window) -> np.ndarray:
        like = np.empty((len(window.subwords), self.settings.width), np.float16)
        return self._kept.get(self._lower.key, [window], like, lambda: self._lower(window))


def _fill(part: Part, stored: StoredModel, prefix: str = "") -> None:
    for name, weight in part.weights().items():
        part.ops.fill(weight, stored, prefix + name)
