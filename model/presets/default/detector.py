"""The mention detector of the `default` preset."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from model.network.dropout import Dropout
from model.settings import DETECTOR_HIDDEN, DETECTOR_PARTS, DETECTOR_RANK
from model.inputs.view import MAX_WIDTH

WORD_SIZE, PEAK_SIZE = 512, 64


class Surroundings(nn.Module):
    """What the words inside a span and next to it add to its ends. At first, nothing.

    An encoder tuned on one convention keeps in a span's ends only what that one asks for.
    """

    def __init__(self) -> None:
        super().__init__()
        self.beside = nn.Linear(WORD_SIZE, sum(DETECTOR_PARTS), bias=False)
        self.summed = nn.Linear(WORD_SIZE, DETECTOR_HIDDEN, bias=False)
        self.peaks = nn.Linear(WORD_SIZE, PEAK_SIZE)
        self.from_peaks = nn.Linear(PEAK_SIZE, DETECTOR_HIDDEN, bias=False)
        for layer in (self.beside, self.summed, self.from_peaks):
            nn.init.zeros_(layer.weight)

    def neighbours(self, words: Tensor) -> Tensor:
        """For each word: from the one before if it opens a span, the one after if it closes it."""
        parts = functional.pad(self.beside(words), (0, 0, 1, 1)).split(DETECTOR_PARTS, dim=1)
        return torch.cat([parts[0][:-2], parts[1][2:], parts[2][:-2], parts[3][2:]], dim=1)

    def inside(self, words: Tensor, first: Tensor, last: Tensor) -> Tensor:
        """A sum and a maximum over each span's words."""
        so_far = self.summed(words).float().cumsum(dim=0)
        padded = functional.pad(self.peaks(words).float(), (0, 0, 0, MAX_WIDTH - 1))
        peaks = padded.unfold(0, MAX_WIDTH, 1).cummax(dim=2).values  # (words, PEAK_SIZE, widths)
        summed = so_far.index_select(0, last) - so_far.index_select(0, first)
        inside: Tensor = summed + self.from_peaks(peaks[first, :, last - first])
        return inside


class BoundaryDetector(nn.Module):
    """Scores a span from its first word, last word and width: an MLP plus a bilinear term."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.dropout, self.inner_dropout = Dropout(0.1), Dropout(0.0)
        self.ends = nn.Sequential(
            nn.Linear(width, WORD_SIZE), nn.GELU(), nn.Linear(WORD_SIZE, sum(DETECTOR_PARTS))
        )
        self.widths = nn.Parameter(torch.zeros(MAX_WIDTH, DETECTOR_HIDDEN))
        self.score = nn.Linear(DETECTOR_HIDDEN, 1)
        nn.init.constant_(self.score.bias, -4.0)  # about one span in sixty is a mention
        self.surroundings: Surroundings | None = None

    def add_surroundings(self) -> Surroundings:
        self.surroundings = self.surroundings or Surroundings()
        return self.surroundings

    def forward(self, states: Tensor, spans: Tensor) -> Tensor:
        first, last = spans.to(states.device).unbind(dim=1)
        words = self.inner_dropout(self.ends[:2](self.dropout(states)))  # (words, WORD_SIZE)
        ends, hidden = self.ends[2](words).float(), self.widths.index_select(0, last - first)
        if self.surroundings:
            ends = ends + self.surroundings.neighbours(words)
            hidden = hidden + self.surroundings.inside(words, first, last)
        opens, closes, left, right = ends.split(DETECTOR_PARTS, dim=1)
        hidden = hidden + opens.index_select(0, first) + closes.index_select(0, last)
        bilinear = (left @ right.T)[first, last].float() / DETECTOR_RANK**0.5
        logits: Tensor = self.score(hidden.relu()).squeeze(-1).float() + bilinear
        return logits
