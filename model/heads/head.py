"""What a head on mentions has to offer.

To add one, write a subclass in a module of its own, and make it a member of a preset's network.
Training then adds its loss, every engine runs it, and its output is in each mention's profile,
under the member's name. It computes through `Operations`, so the same code runs in torch and in
NumPy. Only `loss` may import torch.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from model.arrays import Floats, Integers
from model.inputs.view import WordSpan
from model.network.operations import Array
from model.network.parts import Part


@dataclass(frozen=True)
class Target:
    """An annotated mention, as something to learn."""

    words: WordSpan
    entity: int | None
    """None for an expletive, and wherever the chain is unknown."""
    labels: dict[str, str]
    has_unseen_antecedent: bool = False
    """Its chain began outside what was worked through, so it is not known to be new."""


@dataclass(frozen=True)
class Mentions:
    """A batch of mentions, as a head sees them."""

    states: Array  # (words, state)
    spans: Integers  # (mentions, 2)
    vectors: Array  # (mentions, size)


class MentionHead(Part, ABC):
    """Says something of each mention."""

    @property
    @abstractmethod
    def columns(self) -> int:
        """How many scores it gives a mention."""

    @abstractmethod
    def scores(self, mentions: Mentions) -> Array:
        """(mentions, columns)"""

    @abstractmethod
    def loss(self, mentions: Mentions, targets: Sequence[Target]) -> Array:
        """Summed over the mentions. A target that says nothing on the matter adds nothing."""

    @abstractmethod
    def outputs(self, scores: Floats) -> Sequence[Any]:
        """What it says of each mention."""
