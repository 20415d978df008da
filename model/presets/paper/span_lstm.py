"""The paper's two-layer BiLSTM over a span and ten words on each side."""

from __future__ import annotations

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from model.network.dropout import Dropout
from model.presets.paper.recurrence import Recurrence, advance

CONTEXT = 10


class OneWayLSTM(nn.Module):
    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()
        self.inputs = nn.Linear(size, 4 * hidden)
        self.recurrent = nn.Parameter(torch.empty(4 * hidden, hidden))
        nn.init.uniform_(self.recurrent, -(hidden**-0.5), hidden**-0.5)

    def forward(self, sequences: Tensor) -> Tensor:
        """(steps, spans, size) -> (steps, spans, hidden)"""
        gates = self.inputs(sequences)
        outputs: Tensor = Recurrence.apply(gates, self.recurrent.to(gates.dtype))
        return outputs


class SpanLSTM(nn.Module):
    def __init__(self, size: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.hidden = hidden
        self.rightward = nn.ModuleList(OneWayLSTM(n, hidden) for n in (size, 2 * hidden))
        self.leftward = nn.ModuleList(OneWayLSTM(n, hidden) for n in (size, 2 * hidden))
        self.dropout = Dropout(dropout)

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
            sequences = torch.cat([right(inputs), reverse(left(reverse(inputs)))], dim=2)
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
        from_left = self.rightward[0](states[firsts - CONTEXT + ahead])
        from_right = self.leftward[0](states[(lasts + CONTEXT - ahead).clamp(min=0)])
        shares = []
        for lstm in (self.rightward[1], self.leftward[1]):
            weights = lstm.state_dict()
            left, right = weights["inputs.weight"].split(self.hidden, dim=1)
            opening = nn.functional.linear(from_left, left, weights["inputs.bias"])
            closing = nn.functional.linear(from_right, right)
            shares.append((opening, closing, weights["recurrent"].T.to(opening.dtype).contiguous()))
        for width in widths.unique().tolist():
            chosen = (widths == width).nonzero().squeeze(1)
            first, last, steps = first_of[chosen], last_of[chosen], width + 2 * CONTEXT
            output = shares[0][0].new_empty(len(chosen), steps, 2, self.hidden)
            for side, (opening, closing, recurrent) in enumerate(shares):
                hidden = cell = output.new_zeros(len(chosen), self.hidden)
                for step in reversed(range(steps)) if side else range(steps):
                    gates = opening[step].index_select(0, first)
                    gates += closing[steps - 1 - step].index_select(0, last)
                    hidden, cell = advance(gates.addmm_(hidden, recurrent), cell)
                    output[:, step, side] = hidden
            yield chosen, width, output.flatten(2)
