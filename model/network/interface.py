"""The seam between the two presets: spans in, vectors out, and heads on those vectors."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

import torch
from torch import Tensor, nn

from model.network.scorer import AntecedentScorer
from model.inputs.view import View, WordSpan


def span_tensor(spans: list[WordSpan]) -> Tensor:
    return torch.tensor(spans, dtype=torch.long).view(-1, 2)


class SpanEncoder(nn.Module, ABC):
    size: int

    @abstractmethod
    def word_states(self, view: View) -> Tensor:
        """All that depends on the text alone, a row per word. Callers may cache it."""

    @abstractmethod
    def forward(self, states: Tensor, spans: Tensor) -> Tensor:
        """(words, state), (spans, 2) -> (spans, size)"""


class AttributeHeads(nn.Module):
    """A linear classifier on the mention vector for each named attribute."""

    def __init__(self, size: int, labels: dict[str, list[str]]) -> None:
        super().__init__()
        self.size = size
        self.labels = {name: list(values) for name, values in labels.items()}
        self.heads = nn.ModuleList(nn.Linear(size, len(values)) for values in labels.values())

    def forward(self, vectors: Tensor) -> dict[str, Tensor]:
        return {
            name: head(vectors).float() for name, head in zip(self.labels, self.heads, strict=True)
        }

    @torch.no_grad()
    def start_again(self, name: str, vectors: Tensor, values: list[str]) -> None:
        """A head for other labels, which begins by choosing the label whose mean is nearest.

        A few steps of tuning could never lift new labels above well-trained old ones.
        """
        labels = sorted(set(values))
        means = torch.stack([vectors[[x == label for x in values]].mean(dim=0) for label in labels])
        head, softness = nn.Linear(self.size, len(labels)), self.size**0.5
        head.weight.copy_(means / softness)
        head.bias.copy_(-means.square().sum(dim=1) / (2 * softness))
        if name in self.labels:
            self.heads[list(self.labels).index(name)] = head
        else:
            self.heads.append(head)
        self.labels[name] = labels


class Network(nn.Module, ABC):
    preset: str
    encoder: SpanEncoder
    scorer: AntecedentScorer
    attributes: AttributeHeads

    def detection_states(self, view: View) -> Tensor | None:
        """The detector's word states, unless it shares the encoder's."""
        return None

    @abstractmethod
    def detect(self, states: Tensor, spans: Tensor) -> Tensor:
        """For spans (spans, 2) that lie close together, the log-odds of being a mention."""

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """The JSON values from which the network is built again."""

    @abstractmethod
    def vocabulary(self) -> str:
        """The JSON text that maps words to embeddings."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device
