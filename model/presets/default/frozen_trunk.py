"""The layers that quick retraining leaves alone, run as fast as they can be."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from model.engines import threads
from model.engines.int8_transformer import shared_trunk
from model.engines.numpy_network import load_network
from model.inputs.windows import Window
from model.network.torch_operations import torch_ops, trainable
from model.presets.default.passages import Passage, TorchNetwork
from model.storage import StoredModel

WINDOWS_IN_MEMORY = 1500
"""About 600 MB, and 230,000 words. Others come from the disk each time, or are computed again."""


class FrozenTrunk:
    """In 8 bits where it can be, so the top learns on the very states that it will be served."""

    def __init__(self, network: TorchNetwork, stored: StoredModel) -> None:
        self._encoder = transformer = network.encoder.transformer
        for weight in set(trainable(transformer)) - set(transformer.top_weights()):
            weight.requires_grad_(False)
        self._fast = None
        if transformer.trunk_layers:  # a foreign encoder has none: only torch runs it
            self._fast = shared_trunk(load_network(stored).encoder.transformer)
        self._held: dict[Window, Tensor] = {}

    def hold(self, passages: Iterable[Passage]) -> None:
        """Have the first of these in memory, and nothing else."""
        wanted = list(passages)[:WINDOWS_IN_MEMORY]
        self._held = {p.window: self._held[p.window] for p in wanted if p.window in self._held}
        self._held |= self._encode([p for p in wanted if p.window not in self._held])

    def states(self, passages: Sequence[Passage]) -> Tensor:
        """(subwords, width), with the windows end to end."""
        others = self._encode([p for p in passages if p.window not in self._held])
        return torch.cat([ChainMap(others, self._held)[p.window].float() for p in passages])

    def _encode(self, passages: Sequence[Passage]) -> dict[Window, Tensor]:
        """As float16, to halve the memory."""
        if fast := self._fast:
            states = threads.pool().map(
                lambda p: fast(p.window, p.example.kept).astype("half"), passages
            )
            return {p.window: torch.from_numpy(s) for p, s in zip(passages, states, strict=True)}
        ops = torch_ops(self._encoder)
        was_training = ops.is_training
        ops.set_training(False)
        with torch.no_grad():
            encoded = {p.window: self._encoder.trunk([p.window]).half() for p in passages}
        ops.set_training(was_training)
        return encoded
