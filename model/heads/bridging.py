"""The head that says through which earlier mention a new entity is understood, if through any."""

from __future__ import annotations

from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from glozz_io.document import Category
from model.arrays import Integers
from model.inputs import pair_features
from model.network.operations import Array, Operations
from model.network.parts import Linear, Part

PRESET = "bridging"
REACH = 50
"""How many earlier mentions can be the anchor."""
SIZE, HIDDEN, BUCKETS = 128, 96, 16
CATEGORIES: tuple[Category, ...] = get_args(Category)
WORD_DROPOUT, MENTION_DROPOUT = 0.3, 0.2
PRIOR_FOR_NONE = 4.0
_PAIR_FEATURES = pair_features.DISTANCES * BUCKETS + pair_features.ALL_FLAGS + pair_features.CUES


class Shapes(NamedTuple):
    """For each mention: its first and last word, its main word, and its category's rank."""

    spans: Integers
    heads: Integers
    categories: Integers


class BridgingNetwork(Part):
    """It reads the trunk, like the parser, so that every model can have it."""

    def __init__(self, ops: Operations, width: int, vector_size: int) -> None:
        super().__init__(ops)
        self.words = Linear(ops, width, 3 * SIZE)
        self.from_vector = Linear(ops, vector_size, SIZE)
        self.categories = ops.weight(len(CATEGORIES), SIZE)
        self.from_mention = Linear(ops, SIZE, HIDDEN)
        self.from_anchor = Linear(ops, SIZE, HIDDEN, bias=False)
        self.from_product = Linear(ops, SIZE, HIDDEN, bias=False)
        self.from_features = Linear(ops, _PAIR_FEATURES, HIDDEN, bias=False)
        self.score = Linear(ops, HIDDEN, 1)
        self.none = Linear(ops, SIZE, 1)

    def sketch(self, states: Array) -> Array:
        """What each word gives a mention of which it is the main word, the first, or any."""
        centred = states - states.mean(-1)[:, None]
        scaled = centred / ((centred * centred).mean(-1) ** 0.5)[:, None]
        return self.words(self.ops.dropout(scaled, WORD_DROPOUT)) / 3**0.5

    def vectors(self, sketches: Array, shapes: Shapes, described: Array | None) -> Array:
        """`described` are the mentions' vectors, if they are from the model that it learned on."""
        ops, (first, last) = self.ops, shapes.spans.T
        places = np.arange(first.min(), last.max() + 1)
        is_inside = (first[:, None] <= places) & (places <= last[:, None])
        shares = ops.array((is_inside / is_inside.sum(1)[:, None]).astype(np.float32))
        vectors = ops.linear(shares, ops.rows(sketches, places)[:, 2 * SIZE :].T)
        vectors = vectors + ops.rows(sketches, shapes.heads)[:, :SIZE]
        vectors = vectors + ops.rows(sketches, first)[:, SIZE : 2 * SIZE]
        if described is not None:
            vectors = vectors + self.from_vector(ops.dropout(described, WORD_DROPOUT))
        return ops.dropout(vectors + ops.rows(self.categories, shapes.categories), MENTION_DROPOUT)

    def __call__(self, vectors: Array, rows: Integers, positions: Integers) -> Array:
        """(positions, 1 + REACH): no anchor, and then each of `candidates_of`."""
        ops, candidates = self.ops, candidates_of(positions).clip(0)
        own, pairs = ops.rows(vectors, positions), (rows[positions, None], rows[candidates])
        hidden = self.from_mention(own)[:, None] + ops.rows(self.from_anchor(vectors), candidates)
        hidden = hidden + self.from_product(own[:, None] * ops.rows(vectors, candidates))
        hidden = hidden + self.from_features(ops.array(_features(*pairs)))
        scores = ops.only(self.score(ops.relu(hidden))[..., 0], candidates_of(positions) >= 0)
        return ops.join([self.none(ops.gelu(own)) + PRIOR_FOR_NONE, scores])


def candidates_of(positions: Integers) -> Integers:
    """The nearest first. Near the start of a text, some are negative."""
    return positions[:, None] - np.arange(1, REACH + 1)


def _features(mentions: Integers, anchors: Integers) -> NDArray[np.float32]:
    distances = pair_features.distances(mentions, anchors, BUCKETS, in_sentences=True)
    flags = [*pair_features.flags(mentions, anchors), *pair_features.cues(mentions, anchors)]
    buckets = (np.eye(BUCKETS, dtype=np.float32)[distance] for distance in distances)
    return np.concatenate([*buckets, np.stack(flags, -1)], -1, dtype=np.float32)
