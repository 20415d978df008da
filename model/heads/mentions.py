"""The mention detector of the `default` preset."""

from __future__ import annotations

from itertools import accumulate, pairwise

import numpy as np

from model.arrays import Integers
from model.inputs.view import MAX_WIDTH
from model.network.operations import Array, Operations
from model.network.parts import Dropout, Linear, Part, Sequential

WORD_SIZE, PEAK_SIZE, HIDDEN, RANK = 512, 64, 192, 96
END_SIZES = [HIDDEN, HIDDEN, RANK, RANK]
"""What a word gives a span that it opens, and one that it closes: to the MLP, then the product."""
PRIOR_LOG_ODDS = -4.0
"""About one span in sixty is a mention."""


def _split(ends: Array) -> list[Array]:
    return [ends[:, start:stop] for start, stop in pairwise(accumulate(END_SIZES, initial=0))]


class Surroundings(Part):
    """What the words inside a span and next to it add to its ends. At first, nothing.

    An encoder tuned on one convention keeps in a span's ends only what that one asks for.
    """

    def __init__(self, ops: Operations) -> None:
        super().__init__(ops)
        self.beside = Linear(ops, WORD_SIZE, sum(END_SIZES), bias=False, at_zero=True)
        self.summed = Linear(ops, WORD_SIZE, HIDDEN, bias=False, at_zero=True)
        self.peaks = Linear(ops, WORD_SIZE, PEAK_SIZE)
        self.from_peaks = Linear(ops, PEAK_SIZE, HIDDEN, bias=False, at_zero=True)

    def neighbours(self, words: Array) -> Array:
        """For each word: from the one before if it opens a span, the one after if it closes it."""
        opens, closes, left, right = _split(self.ops.pad(self.beside(words), 1, 1))
        return self.ops.join([opens[:-2], closes[2:], left[:-2], right[2:]])

    def inside(self, words: Array, first: Integers, last: Integers) -> Array:
        """A sum and a maximum over each span's words."""
        ops, so_far = self.ops, self.summed(words).cumsum(0)
        # (words, PEAK_SIZE, widths)
        peaks = ops.running_maxima(ops.pad(self.peaks(words), 0, MAX_WIDTH - 1), MAX_WIDTH)
        summed = ops.rows(so_far, last) - ops.rows(so_far, first)
        return summed + self.from_peaks(peaks[first, :, last - first])


class BoundaryDetector(Part):
    """Scores a span from its first word, last word and width: an MLP plus a bilinear term."""

    def __init__(self, ops: Operations, width: int) -> None:
        super().__init__(ops)
        self.dropout, self.inner_dropout = Dropout(ops, 0.1), Dropout(ops, 0.0)
        self.ends = Sequential(
            ops, Linear(ops, width, WORD_SIZE), ops.gelu, Linear(ops, WORD_SIZE, sum(END_SIZES))
        )
        self.widths = ops.weight(MAX_WIDTH, HIDDEN)
        self.score = Linear(ops, HIDDEN, 1)
        self.score.bias = ops.weight(1, around=PRIOR_LOG_ODDS)
        self.surroundings: Surroundings | None = None

    def add_surroundings(self) -> Surroundings:
        self.surroundings = self.surroundings or Surroundings(self.ops)
        return self.surroundings

    def __call__(self, states: Array, spans: Integers) -> Array:
        ops, (first, last), (to_words, activate, to_ends) = self.ops, spans.T, self.ends
        words = self.inner_dropout(activate(to_words(self.dropout(states))))  # (words, WORD_SIZE)
        ends, hidden = to_ends(words), ops.rows(self.widths, last - first)
        if self.surroundings:
            ends = ends + self.surroundings.neighbours(words)
            hidden = hidden + self.surroundings.inside(words, first, last)
        opens, closes, left, right = _split(ends)
        hidden = hidden + ops.rows(opens, first) + ops.rows(closes, last)  # (spans, HIDDEN)
        bilinear = ops.linear(left, right)[first, last] / RANK**0.5
        return self.score(ops.relu(hidden))[:, 0] + bilinear

    def loss(self, states: Array, spans: Integers, gold: Integers) -> Array:
        """Summed over `spans`, of which those that are in `gold` are mentions."""
        from torch.nn.functional import binary_cross_entropy_with_logits

        is_mention = np.zeros((len(states), len(states)), np.float32)
        is_mention[gold[:, 0], gold[:, 1]] = 1
        right = self.ops.array(is_mention[spans[:, 0], spans[:, 1]])
        return binary_cross_entropy_with_logits(self(states, spans), right, reduction="sum")
