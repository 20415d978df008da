"""The layers that quick retraining leaves alone, run as fast as they can be."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor

from model.engines import threads
from model.engines.int8_transformer import Int8Transformer
from model.presets.default.network import DefaultNetwork
from model.storage import Stored
from model.inputs.windows import Window


class FrozenTrunk:
    """In 8 bits where it can be, so the top learns on the very states that it will be served."""

    def __init__(self, network: DefaultNetwork, stored: Stored) -> None:
        self.encoder, transformer = network.encoder, network.encoder.transformer
        transformer.requires_grad_(False)
        for weights in transformer.top_weights():
            weights.requires_grad_(True)
        layers = transformer.trunk_layers  # none in a foreign encoder, which only torch can run
        self._fast = Int8Transformer(stored, layers) if layers else None

    def encode(self, windows: Sequence[Window]) -> dict[Window, Tensor]:
        """As float16, since those of a whole campaign are kept in memory."""
        if self._fast:
            states = threads.pool().map(self._fast.subword_states, windows)
            return {w: torch.from_numpy(s).half() for w, s in zip(windows, states, strict=True)}
        was_training = self.encoder.training
        self.encoder.eval()
        with torch.no_grad():
            encoded = {window: self.encoder.trunk([window]).half() for window in windows}
        self.encoder.train(was_training)
        return encoded
