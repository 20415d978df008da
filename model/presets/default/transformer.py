"""A BERT-family transformer, cut into a trunk that can be frozen and a top that can be tuned."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from model.network.dropout import Dropout
from model.settings import SPEAKERS, TransformerSettings

TOP_LAYERS = 2
BERT_NAMES = {
    "query_key_value": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "attended": ("attention.output.dense",),
    "attention_norm": ("attention.output.LayerNorm",),
    "expand": ("intermediate.dense",),
    "contract": ("output.dense",),
    "output_norm": ("output.LayerNorm",),
}
"""Each part of a `Layer`, and the parts of transformers' layer that it stacks."""


class Layer(nn.Module):
    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__()
        width = settings.width
        self.heads = settings.heads
        self.query_key_value = nn.Linear(width, 3 * width)
        self.attended = nn.Linear(width, width)
        self.attention_norm = nn.LayerNorm(width, settings.epsilon)
        self.expand = nn.Linear(width, settings.inner)
        self.contract = nn.Linear(settings.inner, width)
        self.output_norm = nn.LayerNorm(width, settings.epsilon)
        self.dropout = Dropout(settings.dropout)

    def forward(self, hidden: Tensor, lengths: list[int]) -> Tensor:
        """`hidden` is (subwords, width): windows lie end to end, so none is padded."""
        mixed = [self._attend(window) for window in self.query_key_value(hidden).split(lengths)]
        hidden = self.attention_norm(hidden + self.dropout(self.attended(torch.cat(mixed))))
        change = self.contract(functional.gelu(self.expand(hidden)))
        output: Tensor = self.output_norm(hidden + self.dropout(change))
        return output

    def _attend(self, window: Tensor) -> Tensor:
        query, key, value = window.view(1, len(window), 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        mixed: Tensor
        if query.requires_grad and query.is_cpu and query.dtype == torch.bfloat16:
            # Here the fused kernel's backward pass takes over twice as long as these products.
            mixed = (query * query.shape[-1] ** -0.5 @ key.mT).softmax(dim=-1) @ value
        else:
            mixed = functional.scaled_dot_product_attention(query, key, value)
        return mixed[0].transpose(0, 1).flatten(1)


class Transformer(nn.Module):
    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__()
        self.settings = settings
        self.subwords = nn.Parameter(
            torch.empty(settings.vocabulary, settings.width), requires_grad=False
        )
        self.positions = nn.Parameter(torch.zeros(settings.positions, settings.width))
        self.speakers = nn.Parameter(torch.zeros(SPEAKERS, settings.width))
        self.norm = nn.LayerNorm(settings.width, settings.epsilon)
        self.dropout = Dropout(settings.dropout)
        self.layers = nn.ModuleList(Layer(settings) for _ in range(settings.layers))
        self.trunk_layers = max(0, settings.layers - TOP_LAYERS)

    def levels(self) -> list[list[nn.Parameter]]:
        """The weights of each layer, from the lowest, which has the embeddings too."""
        lowest, *others = (list(layer.parameters()) for layer in self.layers)
        return [[*lowest, self.positions, self.speakers, *self.norm.parameters()], *others]

    def trunk(
        self, subwords: Tensor, speakers: Tensor, lengths: list[int], settled: int = 0
    ) -> Tensor:
        """No gradient reaches the lowest `settled` layers, nor the embeddings below them."""
        positions = torch.cat([self.positions[:length] for length in lengths])
        embedded = self.subwords[subwords] + positions + self.speakers[speakers]
        hidden: Tensor = self.dropout(self.norm(embedded))
        with torch.no_grad():
            for layer in list(self.layers)[:settled]:
                hidden = layer(hidden, lengths)
        for layer in list(self.layers)[settled : self.trunk_layers]:
            hidden = layer(hidden, lengths)
        return hidden

    def top(self, hidden: Tensor, lengths: list[int]) -> Tensor:
        for layer in list(self.layers)[self.trunk_layers :]:
            hidden = layer(hidden, lengths)
        return hidden

    def top_weights(self) -> list[nn.Parameter]:
        return [w for layer in list(self.layers)[self.trunk_layers :] for w in layer.parameters()]
