"""The `default` preset: a tuned transformer, and a detector on the ends of each span."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from model.arrays import IMPOSSIBLE, batched
from model.network.interface import AttributeHeads, Network, SpanEncoder
from model.presets.default.detector import BoundaryDetector
from model.network.dropout import Dropout
from model.presets.default.foreign import ForeignTransformer
from model.network.scorer import AntecedentScorer
from model.presets.default.transformer import Transformer
from model.settings import FOREIGN, SURROUNDINGS, ScorerSettings, TransformerSettings
from model.inputs.view import MAX_WIDTH, View
from model.inputs.windows import Window, cut_windows

WINDOWS_AT_ONCE = 4
AnyTransformer = Transformer | ForeignTransformer


class TransformerSpanEncoder(SpanEncoder):
    size = 256

    def __init__(self, transformer: AnyTransformer, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.transformer = transformer
        self.tokenizer = tokenizer
        width = transformer.settings.width
        self.attention = nn.Linear(width, 1)
        self.widths = nn.Embedding(MAX_WIDTH, 20)
        self.project = nn.Sequential(
            Dropout(0.2), nn.Linear(3 * width + 20, self.size), nn.LayerNorm(self.size)
        )

    def windows(self, view: View) -> list[Window]:
        return cut_windows(view, self.tokenizer, self.transformer.settings)

    def trunk(self, windows: list[Window], settled: int = 0) -> Tensor:
        device = self.attention.weight.device
        return self.transformer.trunk(
            torch.tensor([n for window in windows for n in window.subwords], device=device),
            torch.tensor([n for window in windows for n in window.speakers], device=device),
            [len(window.subwords) for window in windows],
            settled,
        )

    def top(self, hidden: Tensor, windows: list[Window]) -> list[Tensor]:
        """The words of each window, context included: the mean of first and last subword."""
        lengths = [len(window.subwords) for window in windows]
        outputs = self.transformer.top(hidden, lengths).split(lengths)
        return [
            (output[window.firsts] + output[window.lasts]) / 2
            for output, window in zip(outputs, windows, strict=True)
        ]

    def word_states(self, view: View) -> Tensor:
        windows = self.windows(view)
        states = self.attention.weight.new_empty(len(view), self.transformer.settings.width)
        for batch in batched(windows, WINDOWS_AT_ONCE):
            for window, words in zip(batch, self.top(self.trunk(batch), batch), strict=True):
                states[window.core.start : window.core.stop] = words[window.own]
        return states

    def forward(self, states: Tensor, spans: Tensor) -> Tensor:
        first, last = spans.to(states.device).unbind(dim=1)
        widths = (last - first).clamp(max=MAX_WIDTH - 1)
        offsets = torch.arange(int(widths.max()) + 1, device=states.device)
        words = torch.minimum(first[:, None] + offsets, last[:, None])  # (spans, width)
        weights = self.attention(states).squeeze(-1).float()[words]
        weights = weights.masked_fill(offsets > widths[:, None], IMPOSSIBLE).softmax(dim=1)
        pooled = functional.embedding_bag(
            words, states.float(), per_sample_weights=weights, mode="sum"
        )
        joined = torch.cat([states[first], states[last], pooled, self.widths(widths)], dim=1)
        vectors: Tensor = self.project(joined)
        return vectors.float()


class DefaultNetwork(Network):
    preset = "default"
    encoder: TransformerSpanEncoder

    def __init__(
        self,
        transformer: AnyTransformer,
        tokenizer: Tokenizer,
        labels: dict[str, list[str]],
        scorer: ScorerSettings | None = None,
    ) -> None:
        super().__init__()
        self.encoder = TransformerSpanEncoder(transformer, tokenizer)
        self.detector = BoundaryDetector(transformer.settings.width)
        self.scorer = AntecedentScorer(self.encoder.size, scorer or ScorerSettings())
        self.attributes = AttributeHeads(self.encoder.size, labels)

    @classmethod
    def rebuild(
        cls, settings: dict[str, Any], vocabulary: str, labels: dict[str, list[str]]
    ) -> DefaultNetwork:
        sizes, config = TransformerSettings(**settings["transformer"]), settings.get(FOREIGN)
        transformer = ForeignTransformer.rebuild(sizes, config) if config else Transformer(sizes)
        scorer = ScorerSettings(**settings["scorer"])
        network = cls(transformer, Tokenizer.from_str(vocabulary), labels, scorer)
        if settings.get(SURROUNDINGS):
            network.detector.add_surroundings()
        return network

    def settings(self) -> dict[str, Any]:
        transformer = self.encoder.transformer
        settings: dict[str, Any] = {
            "transformer": asdict(transformer.settings),
            "scorer": asdict(self.scorer.settings),
            SURROUNDINGS: self.detector.surroundings is not None,
        }
        if isinstance(transformer, ForeignTransformer):
            settings[FOREIGN] = transformer.config()
        return settings

    def vocabulary(self) -> str:
        return str(self.encoder.tokenizer.to_str())

    def detect(self, states: Tensor, spans: Tensor) -> Tensor:
        start = max(0, int(spans.min()) - 1)  # with the word on each side
        logits: Tensor = self.detector(states[start : int(spans.max()) + 2], spans - start)
        return logits
