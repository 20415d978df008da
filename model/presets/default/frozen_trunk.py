"""The layers that quick retraining leaves alone, run as fast as they can be."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor

from model.engines import threads
from model.engines.fast import load_network
from model.engines.int8_transformer import Int8Transformer
from model.inputs.windows import Window
from model.network.torch_operations import torch_ops, trainable
from model.presets.default.passages import TorchNetwork
from model.storage import StoredModel


class FrozenTrunk:
    """In 8 bits where it can be, so the top learns on the very states that it will be served."""

    def __init__(self, network: TorchNetwork, stored: StoredModel) -> None:
        self._encoder = transformer = network.encoder.transformer
        for weight in set(trainable(transformer)) - set(transformer.top_weights()):
            weight.requires_grad_(False)
        self._fast = None
        if layers := transformer.trunk_layers:  # a foreign encoder has none: only torch runs it
            self._fast = Int8Transformer(load_network(stored).encoder.transformer, layers)

    def encode(self, windows: Sequence[Window]) -> dict[Window, Tensor]:
        """As float16, since those of a whole campaign are kept in memory."""
        if self._fast:
            states = threads.pool().map(self._fast.subword_states, windows)
            return {w: torch.from_numpy(s).half() for w, s in zip(windows, states, strict=True)}
        ops = torch_ops(self._encoder)
        was_training = ops.is_training
        ops.set_training(False)
        with torch.no_grad():
            encoded = {window: self._encoder.trunk([window]).half() for window in windows}
        ops.set_training(was_training)
        return encoded
