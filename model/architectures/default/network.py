"""The `default` network: a transformer, and heads on its word states. It needs no torch."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np
from tokenizers import Tokenizer

from model.architectures.default.transformer import TransformerSettings
from model.architectures.interface import Network, SpanEncoder
from model.arrays import Integers
from model.heads.antecedents import FEATURE_SIZE, AntecedentScorer, ScorerSettings
from model.heads.attributes import AttributeHeads
from model.heads.mentions import BoundaryDetector
from model.inputs.view import MAX_WIDTH, View
from model.inputs.windows import Window, cut_windows
from model.network.operations import Array, Operations
from model.network.parts import Dropout, Embedding, LayerNorm, Linear, Sequential

AnyTransformer = TypeVar("AnyTransformer", bound=Any)
"""A `TorchEncoder`, or the bare weights of a `Transformer` that an engine runs its own way."""


@dataclass(frozen=True)
class DefaultSettings:
    """All that a model's manifest says of this network."""

    transformer: TransformerSettings
    scorer: ScorerSettings = field(default_factory=ScorerSettings)
    detector_surroundings: bool = False
    """Whether the detector also reads the words inside a span and next to it."""
    foreign_encoder: dict[str, Any] | None = None
    """The configuration of an encoder that only the transformers library can run."""


class TransformerSpanEncoder(SpanEncoder, Generic[AnyTransformer]):
    """A span's vector, from its two ends, an attention pool over its words, and its width."""

    size = 256

    def __init__(self, ops: Operations, transformer: AnyTransformer, tokenizer: Tokenizer) -> None:
        super().__init__(ops)
        self.transformer, self.tokenizer = transformer, tokenizer
        width = transformer.settings.width
        self.attention = Linear(ops, width, 1)
        self.widths = Embedding(ops, MAX_WIDTH, FEATURE_SIZE)
        projection = Linear(ops, 3 * width + FEATURE_SIZE, self.size)
        self.project = Sequential(ops, Dropout(ops, 0.2), projection, LayerNorm(ops, self.size))

    def windows(self, view: View, kept_cores: Iterable[range] = ()) -> list[Window]:
        special = self.transformer.settings.special_tokens
        return cut_windows(view, self.tokenizer, special, kept_cores)

    def word_states(self, view: View) -> Array:
        return self.transformer.read(self.windows(view))

    def __call__(self, states: Array, spans: Integers) -> Array:
        ops, (first, last) = self.ops, spans.T
        widths = np.minimum(last - first, MAX_WIDTH - 1)
        words = np.unique(np.minimum(first[:, None] + np.arange(MAX_WIDTH), last[:, None]))
        is_inside = (first[:, None] <= words) & (words <= (first + widths)[:, None])
        used = ops.rows(states, words)
        weights = ops.softmax(ops.only(self.attention(used).T, is_inside))  # (spans, words)
        pooled = ops.linear(weights, used.T)
        ends = ops.rows(states, first), ops.rows(states, last)
        return self.project(ops.join([*ends, pooled, self.widths(widths)]))


class DefaultNetwork(Network, Generic[AnyTransformer]):
    """The shipped kind of network. docs/architecture.md describes each step."""

    preset = "default"
    encoder: TransformerSpanEncoder[AnyTransformer]

    def __init__(
        self,
        transformer: AnyTransformer,
        tokenizer: Tokenizer,
        labels: dict[str, list[str]],
        settings: DefaultSettings,
    ) -> None:
        super().__init__(ops := transformer.ops)
        self._settings = settings
        self.encoder = TransformerSpanEncoder(ops, transformer, tokenizer)
        self.detector = BoundaryDetector(ops, settings.transformer.width)
        if settings.detector_surroundings:
            self.detector.add_surroundings()
        self.scorer = AntecedentScorer(ops, self.encoder.size, settings.scorer)
        self.attributes = AttributeHeads(ops, self.encoder.size, labels)

    def settings(self) -> dict[str, Any]:
        values = msgspec.to_builtins(self._settings)
        values["detector_surroundings"] = self.detector.surroundings is not None
        return {name: value for name, value in values.items() if value is not None}

    def vocabulary(self) -> str:
        return str(self.encoder.tokenizer.to_str())

    def detect(self, states: Array, spans: Integers) -> Array:
        start, stop = max(0, spans.min() - 1), min(len(states), spans.max() + 2)  # a word each side
        return self.detector(self.ops.rows(states, np.arange(start, stop)), spans - start)
