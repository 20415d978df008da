"""An LSTM's recurrence, apart from its input projection.

torch's own LSTM multiplies by the input weights, and accumulates weight gradients, one step at
a time. Here both are single large products, which makes training on a CPU much faster.
"""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor


def advance(gates: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """One step. Activates `gates` (..., 4 * hidden) in place; gives the new output and cell."""
    enter, keep, content, leave = gates.chunk(4, dim=-1)
    squashed = content.tanh()
    gates.sigmoid_()
    content.copy_(squashed)
    cell = torch.addcmul(enter * squashed, keep, cell)
    return leave * cell.tanh(), cell


class Recurrence(torch.autograd.Function):
    """Input gates (steps, spans, 4 * hidden) and recurrent weights -> (steps, spans, hidden)."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weights: Tensor) -> Tensor:
        gates = inputs.clone()
        outputs = inputs.new_zeros(len(inputs) + 1, inputs.shape[1], weights.shape[1])
        cells = torch.zeros_like(outputs)
        transposed = weights.T.contiguous()
        for step in range(len(inputs)):
            gates[step].addmm_(outputs[step], transposed)
            outputs[step + 1], cells[step + 1] = advance(gates[step], cells[step])
        context.save_for_backward(gates, outputs, cells, weights)
        return outputs[1:]

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        gates, outputs, cells, weights = context.saved_tensors
        enter, keep, content, leave = gates.chunk(4, dim=-1)
        squashed = cells[1:].tanh()
        output_to_cell = leave * (1 - squashed * squashed)
        # Each gate's local derivative; the loop multiplies in what flows back through time.
        result = (gates * (1 - gates)).unflatten(-1, (4, -1))
        result[:, :, 0] *= content
        result[:, :, 1] *= cells[:-1]
        result[:, :, 2] = enter * (1 - content * content)
        result[:, :, 3] *= squashed
        to_output = gradients[0][-1]
        to_cell = torch.zeros_like(to_output)
        for step in reversed(range(len(gates))):
            to_cell = torch.addcmul(to_cell, to_output, output_to_cell[step])
            result[step, :, :3] *= to_cell[:, None]
            result[step, :, 3] *= to_output
            if step:
                to_cell *= keep[step]
                to_output = torch.addmm(gradients[0][step - 1], result[step].flatten(1), weights)
        result = result.flatten(2)
        return result, result.flatten(0, 1).T @ outputs[:-1].flatten(0, 1)
