"""The paper's two-layer BiLSTM over a span and ten words on each side."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

CONTEXT = 10


class SpanLSTM(nn.Module):
    """Each direction of each layer is an LSTM of its own, so that spans can share its passes."""

    def __init__(self, size: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.hidden = hidden
        self.rightward = nn.ModuleList(nn.LSTM(n, hidden) for n in (size, 2 * hidden))
        self.leftward = nn.ModuleList(nn.LSTM(n, hidden) for n in (size, 2 * hidden))
        self.dropout = nn.Dropout(dropout)

    def forward(self, sequences: Tensor, lengths: Tensor) -> Tensor:
        """(spans, steps, size), padded on the right -> (spans, steps, 2 * hidden)"""
        count, steps, _ = sequences.shape
        ahead = torch.arange(steps, device=lengths.device)[:, None]
        columns = torch.arange(count, device=lengths.device)
        mirror = ((lengths - 1 - ahead) % steps * count + columns).flatten()

        def reverse(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, mirror).view(steps, count, -1)

        sequences = sequences.transpose(0, 1).contiguous()
        for layer, (right, left) in enumerate(zip(self.rightward, self.leftward, strict=True)):
            inputs = self.dropout(sequences) if layer else sequences
            sequences = torch.cat([right(inputs)[0], reverse(left(reverse(inputs))[0])], dim=2)
        return sequences.transpose(0, 1)

    def by_width(self, states: Tensor, spans: Tensor) -> Iterator[tuple[Tensor, int, Tensor]]:
        """For each width: which spans have it, the width, and their top-layer states.

        The first layer's rightward pass depends only on where a span starts, and its leftward
        pass on where it ends. So do their shares of the second layer's input gates. Only the
        second layer's recurrence is left to do for each span.
        """
        widths = spans[:, 1] - spans[:, 0] + 1
        ahead = torch.arange(int(widths.max()) + 2 * CONTEXT, device=states.device)[:, None]
        firsts, first_of = spans[:, 0].unique(return_inverse=True)
        lasts, last_of = spans[:, 1].unique(return_inverse=True)
        from_left = self.rightward[0](states[firsts - CONTEXT + ahead])[0]
        from_right = self.leftward[0](states[(lasts + CONTEXT - ahead).clamp(min=0)])[0]
        shares = []
        lstm: Any
        for lstm in (self.rightward[1], self.leftward[1]):
            left, right = lstm.weight_ih_l0.split(self.hidden, dim=1)
            opening = nn.functional.linear(from_left, left, lstm.bias_ih_l0 + lstm.bias_hh_l0)
            closing = nn.functional.linear(from_right, right)
            shares.append((opening, closing, lstm.weight_hh_l0.T.to(opening.dtype).contiguous()))
        for width in widths.unique().tolist():
            chosen = (widths == width).nonzero().squeeze(1)
            first, last, steps = first_of[chosen], last_of[chosen], width + 2 * CONTEXT
            output = shares[0][0].new_empty(len(chosen), steps, 2, self.hidden)
            for side, (opening, closing, recurrent) in enumerate(shares):
                hidden = cell = output.new_zeros(len(chosen), self.hidden)
                for step in reversed(range(steps)) if side else range(steps):
                    gates = opening[step].index_select(0, first)
                    gates += closing[steps - 1 - step].index_select(0, last)
                    hidden, cell = _advance(gates.addmm_(hidden, recurrent), cell)
                    output[:, step, side] = hidden
            yield chosen, width, output.flatten(2)


def _advance(gates: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """One step of an LSTM, from its gates (spans, 4 * hidden): the new output and cell."""
    enter, keep, content, leave = gates.chunk(4, dim=-1)
    cell = enter.sigmoid() * content.tanh() + keep.sigmoid() * cell
    return leave.sigmoid() * cell.tanh(), cell
