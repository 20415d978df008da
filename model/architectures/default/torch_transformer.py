"""Running the encoder in torch. Windows lie end to end in one tensor, so none is padded."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from model.architectures.default.transformer import (
    Layer,
    Projection,
    Transformer,
    TransformerSettings,
)
from model.arrays import batched
from model.inputs.windows import SPEAKERS, Window
from model.network.parts import Part
from model.network.torch_operations import TorchOperations, trainable

WINDOWS_AT_ONCE = 4


class TorchEncoder(Part, ABC):
    """Reads windows in two steps, so that what the trunk gives can be kept while the top learns."""

    settings: TransformerSettings
    trunk_layers: int

    @abstractmethod
    def levels(self) -> list[list[Tensor]]:
        """The weights that can learn, by layer from the lowest, which has the embeddings too."""

    @abstractmethod
    def trunk(self, windows: list[Window], settled: int = 0) -> Tensor:
        """(subwords, width). No gradient reaches the lowest `settled` layers, or below."""

    def top_weights(self) -> list[Tensor]:
        return []

    def projections(self) -> list[Projection]:
        return []

    def top(self, hidden: Tensor, windows: list[Window]) -> list[Tensor]:
        """The words of each window, context included: the mean of first and last subword."""
        return [
            (output[window.firsts] + output[window.lasts]) / 2
            for output, window in zip(hidden.split(_lengths(windows)), windows, strict=True)
        ]

    def read(self, windows: list[Window]) -> Tensor:
        """A row for each of the text's words."""
        states = [
            words[window.own]
            for batch in batched(windows, WINDOWS_AT_ONCE)
            for window, words in zip(batch, self.top(self.trunk(batch), batch), strict=True)
        ]
        return torch.cat(states).float()

    def _subwords_and_speakers(self, windows: list[Window]) -> tuple[Tensor, Tensor]:
        return (
            self.ops.array([n for window in windows for n in window.subwords]),
            self.ops.array([n for window in windows for n in window.speakers]),
        )


class TorchTransformer(Transformer, TorchEncoder):
    """A BERT-shaped encoder, whose forward pass is our own."""

    def __init__(self, ops: TorchOperations, settings: TransformerSettings) -> None:
        super().__init__(ops, settings)
        self.subwords.requires_grad_(False)

    def levels(self) -> list[list[Tensor]]:
        lowest, *others = map(trainable, self.layers)
        return [[*lowest, self.positions, self.speakers, *trainable(self.norm)], *others]

    def trunk(self, windows: list[Window], settled: int = 0) -> Tensor:
        (subwords, speakers), lengths = self._subwords_and_speakers(windows), _lengths(windows)
        positions = torch.cat([self.positions[:length] for length in lengths])
        hidden = self._drop(
            self.norm(self.subwords[subwords] + positions + self.speakers[speakers])
        )
        with torch.no_grad():
            hidden = self._through(self.layers.parts[:settled], hidden, lengths, learns=False)
        return self._through(self.layers.parts[settled : self.trunk_layers], hidden, lengths)

    def top_weights(self) -> list[Tensor]:
        return trainable(*self.layers.parts[self.trunk_layers :])

    def projections(self) -> list[Projection]:
        members = (member for layer in self.layers for member in vars(layer).values())
        return [member for member in members if isinstance(member, Projection)]

    def share_trunk(self, other: TorchTransformer) -> None:
        """Take the other's own weights, so that the two learn as one below their tops."""
        self.subwords, self.positions = other.subwords, other.positions
        self.speakers, self.norm = other.speakers, other.norm
        self.layers.parts[: self.trunk_layers] = other.layers.parts[: self.trunk_layers]

    def top(self, hidden: Tensor, windows: list[Window]) -> list[Tensor]:
        hidden = self._through(self.layers.parts[self.trunk_layers :], hidden, _lengths(windows))
        return super().top(hidden, windows)

    def _through(
        self, layers: list[Layer], hidden: Tensor, lengths: list[int], learns: bool = True
    ) -> Tensor:
        for layer in layers:
            windows = _project(layer.query_key_value, hidden).split(lengths)
            change = _project(layer.attended, torch.cat([self._attend(w) for w in windows]))
            hidden = layer.attention_norm(hidden + self._drop(change, learns))
            change = _project(layer.contract, functional.gelu(_project(layer.expand, hidden)))
            hidden = layer.output_norm(hidden + self._drop(change, learns))
        return hidden

    def _attend(self, window: Tensor) -> Tensor:
        by_head = window.view(1, len(window), 3, self.settings.heads, -1)
        query, key, value = by_head.permute(2, 0, 3, 1, 4)
        mixed: Tensor
        if query.requires_grad and query.is_cpu and query.dtype == torch.bfloat16:
            # Here the fused kernel's backward pass takes over twice as long as these products.
            mixed = (query * query.shape[-1] ** -0.5 @ key.mT).softmax(dim=-1) @ value
        else:
            mixed = functional.scaled_dot_product_attention(query, key, value)
        return mixed[0].transpose(0, 1).flatten(1)

    def _drop(self, values: Tensor, learns: bool = True) -> Tensor:
        dropped: Tensor = self.ops.dropout(values, self.settings.dropout * learns)
        return dropped


class ForeignTransformer(TorchEncoder):
    """An encoder of another shape, run as the transformers library runs it. All of it is trunk."""

    trunk_layers = 0

    def __init__(self, ops: TorchOperations, settings: TransformerSettings, model: Any) -> None:
        super().__init__(ops)
        self.settings, self.model = settings, ops.adopt(model.float())
        embeddings = model.get_input_embeddings().requires_grad_(False)
        self.speakers = ops.weight(SPEAKERS, embeddings.embedding_dim)

    def config(self) -> dict[str, Any]:
        return {k: v for k, v in self.model.config.to_dict().items() if not k.startswith("_")}

    def levels(self) -> list[list[Tensor]]:
        return [trainable(self)]

    def trunk(self, windows: list[Window], settled: int = 0) -> Tensor:
        subwords, speakers = self._subwords_and_speakers(windows)
        embedded = self.model.get_input_embeddings()(subwords) + self.speakers[speakers]
        outputs = [self.model(inputs_embeds=w[None]) for w in embedded.split(_lengths(windows))]
        return torch.cat([output.last_hidden_state[0] for output in outputs])


def _lengths(windows: list[Window]) -> list[int]:
    return [len(window.subwords) for window in windows]


def _project(projection: Projection, values: Tensor) -> Tensor:
    if projection.change:
        changed: Tensor = projection.change(values, projection.bias)
        return changed
    return functional.linear(values, projection.weight, projection.bias)
