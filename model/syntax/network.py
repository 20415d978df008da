"""The parser's own layers, on the word states of the trunk."""

from __future__ import annotations

import numpy as np

from model.network.operations import Array, Operations
from model.network.parts import LayerNorm, Linear, Part, PartList
from model.syntax.labels import Role, Tag

PRESET = "syntax"
HIDDEN, RANK, CONVOLUTIONS = 256, 96, 2
FURTHEST = 20
"""Greater distances between a word and its governor count as this one."""
DROPOUT = 0.25


class SyntaxNetwork(Part):
    """Scores each word's tag, role and governor. A root is its own governor."""

    def __init__(self, ops: Operations, width: int) -> None:
        super().__init__(ops)
        self.norm = LayerNorm(ops, width)
        self.narrow = Linear(ops, width, HIDDEN)
        self.mixing = PartList(ops, (Linear(ops, 3 * HIDDEN, HIDDEN) for _ in range(CONVOLUTIONS)))
        self.tags = Linear(ops, HIDDEN, len(Tag))
        self.seeking, self.offering = Linear(ops, HIDDEN, RANK), Linear(ops, HIDDEN, RANK)
        self.distances = Linear(ops, HIDDEN, 2 * FURTHEST + 1)
        self.pair = Linear(ops, 2 * HIDDEN, HIDDEN)
        self.roles = Linear(ops, HIDDEN, len(Role))

    def __call__(self, states: Array) -> tuple[Array, Array, Array]:
        """(words, width) -> (words, tags), (words, roles), (words, words)"""
        ops, places = self.ops, np.arange(len(states))
        words = ops.gelu(self.narrow(ops.dropout(self.norm(states), DROPOUT)))
        for layer in self.mixing:
            padded = ops.pad(ops.dropout(words, DROPOUT), 1, 1)
            words = words + ops.gelu(layer(ops.join([padded[:-2], padded[1:-1], padded[2:]])))
        words = ops.dropout(words, DROPOUT)
        offsets = np.clip(places - places[:, None], -FURTHEST, FURTHEST) + FURTHEST
        governors = ops.linear(self.seeking(words), self.offering(words)) / RANK**0.5
        governors = governors + self.distances(words)[places[:, None], offsets]
        governing = ops.linear(ops.softmax(governors), words.T)
        roles = self.roles(ops.gelu(self.pair(ops.join([words, governing]))))
        return self.tags(words), roles, governors
