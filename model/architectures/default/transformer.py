"""The weights of a BERT-shaped transformer, in a trunk that can be frozen and a top to tune.

`torch_transformer.py` trains them, and `engines/int8_transformer.py` serves them.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from model.inputs.windows import SPEAKERS, SpecialTokens
from model.network.operations import Operations
from model.network.parts import LayerNorm, Part, PartList
from model.storage import Size

TOP_LAYERS = 2
BERT_NAMES = {
    "query_key_value": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "attended": ("attention.output.dense",),
    "attention_norm": ("attention.output.LayerNorm",),
    "expand": ("intermediate.dense",),
    "contract": ("output.dense",),
    "output_norm": ("output.LayerNorm",),
}
"""Each part of a `Layer`, and the parts of the transformers library's layer that it stacks."""


@dataclass(frozen=True)
class TransformerSettings:
    """The encoder's sizes and special tokens, as a model's manifest records them."""

    vocabulary: Size
    positions: Size
    width: Size
    heads: Size
    inner: Size
    layers: Size
    epsilon: float
    start_token: Size
    separator_token: Size
    unknown_token: Size
    dropout: float = 0.1

    def __post_init__(self) -> None:
        if not self.layers:
            raise ValueError("an encoder needs a layer")
        if self.inner and (not self.heads or self.width % self.heads):
            raise ValueError(f"{self.heads} heads do not divide a width of {self.width}")

    @property
    def special_tokens(self) -> SpecialTokens:
        return SpecialTokens(self.start_token, self.separator_token, self.unknown_token)


class Projection(Part):
    """A linear layer whose matrix is stored, and served, in 8 bits."""

    def __init__(self, ops: Operations, inputs: int, outputs: int) -> None:
        super().__init__(ops)
        self.weight, self.bias = ops.eight_bit_matrix(outputs, inputs), ops.weight(outputs)
        self.change: Any = None
        """A `LowRankChange`, while one is being trained."""


class Layer(Part):
    """Attention, and then a feedforward network, each followed by a normalisation."""

    def __init__(self, ops: Operations, settings: TransformerSettings) -> None:
        super().__init__(ops)
        width = settings.width
        self.query_key_value = Projection(ops, width, 3 * width)
        self.attended = Projection(ops, width, width)
        self.attention_norm = LayerNorm(ops, width, settings.epsilon)
        self.expand = Projection(ops, width, settings.inner)
        self.contract = Projection(ops, settings.inner, width)
        self.output_norm = LayerNorm(ops, width, settings.epsilon)


class Transformer(Part):
    """Embeddings of subwords, positions and speakers, and the layers above them."""

    def __init__(self, ops: Operations, settings: TransformerSettings) -> None:
        super().__init__(ops)
        self.settings = settings
        self.subwords = ops.eight_bit_matrix(settings.vocabulary, settings.width)
        self.positions = ops.weight(settings.positions, settings.width)
        self.speakers = ops.weight(SPEAKERS, settings.width)
        self.norm = LayerNorm(ops, settings.width, settings.epsilon)
        self.layers = PartList(ops, (Layer(ops, settings) for _ in range(settings.layers)))
        self.trunk_layers = max(0, settings.layers - TOP_LAYERS)
