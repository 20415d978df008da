"""What every preset's network offers: spans in, vectors out, and heads on those vectors.

Spans are always a NumPy array of (spans, 2): the first and the last word of each.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from model.arrays import Integers
from model.heads.antecedents import AntecedentScorer
from model.heads.attributes import AttributeHeads
from model.heads.head import MentionHead, Mentions
from model.inputs.view import View, WordSpan
from model.network.operations import Array
from model.network.parts import Part


def span_array(spans: list[WordSpan]) -> Integers:
    return np.array(spans, dtype=np.int64).reshape(-1, 2)


class SpanEncoder(Part, ABC):
    """Gives each span of a text a vector of `size` numbers."""

    size: int

    @abstractmethod
    def word_states(self, view: View) -> Array:
        """All that depends on the text alone, a row per word. Callers may cache it."""

    @abstractmethod
    def __call__(self, states: Array, spans: Integers) -> Array:
        """(words, state), (spans, 2) -> (spans, size)"""


class Network(Part, ABC):
    """A span encoder, a mention detector, an antecedent scorer and attribute heads."""

    preset: str
    encoder: SpanEncoder
    scorer: AntecedentScorer
    attributes: AttributeHeads

    def detection_states(self, view: View) -> Array | None:
        """The detector's word states, unless it shares the encoder's."""
        return None

    @abstractmethod
    def detect(self, states: Array, spans: Integers) -> Array:
        """For spans that lie close together, the log-odds of being a mention."""

    def mention_heads(self) -> dict[str, MentionHead]:
        return {name: head for name, head in vars(self).items() if isinstance(head, MentionHead)}

    def describe(self, states: Array, spans: Integers) -> tuple[Array, Array]:
        """The spans' vectors, and the scores of every mention head, side by side."""
        mentions = Mentions(states, spans, self.encoder(states, spans))
        scores = [head.scores(mentions) for head in self.mention_heads().values()]
        return mentions.vectors, self.ops.join(scores)

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """The JSON values from which the network is built again."""

    @abstractmethod
    def vocabulary(self) -> str:
        """The JSON text that maps words to embeddings."""
