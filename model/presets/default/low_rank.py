"""Tuning a matrix by a low-rank change (Hu et al. 2021), while it is itself run in 8 bits.

The matrix needs no gradient, and its two other products are over twice as fast as in float32.
On a processor without bfloat16, a step takes about half the time.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from model.architectures.default.transformer import Projection
from model.arrays import Floats
from model.engines.graph import CompiledGraph, Graph
from model.engines.int8_products import part, parted_product, product
from model.engines.numpy_operations import EightBitMatrix
from model.network.parts import Part
from model.quantisation import quantise

_SMALLEST_PEAK = np.array(1e-20, np.float32)


class LowRankChange(Part):
    """What is added to a projection's matrix. Until it is merged, it computes that projection."""

    def __init__(self, projection: Projection, rank: int) -> None:
        super().__init__(ops := projection.ops)
        outputs, inputs = projection.weight.requires_grad_(False).shape
        self.down = ops.weight(rank, inputs, spread=inputs**-0.5)
        self.up = ops.weight(outputs, rank)
        values, scales = quantise(projection.weight.numpy())
        projection.weight.copy_(torch.from_numpy(values * scales))
        width = min(inputs, outputs)
        self._forward = _multiplier(EightBitMatrix(values, scales), width)
        self._backward = _multiplier(EightBitMatrix(*quantise(projection.weight.numpy().T)), width)

    def __call__(self, values: Tensor, bias: Tensor) -> Tensor:
        frozen = _FrozenProduct.apply(values, self._forward, self._backward)
        narrow = functional.linear(values, self.down)
        return torch.addmm(frozen + bias, narrow, self.up.T)


@torch.no_grad()
def merge_change(projection: Projection) -> None:
    if change := projection.change:
        projection.weight.addmm_(change.up, change.down).requires_grad_(True)
        projection.change = None


class _FrozenProduct(torch.autograd.Function):
    """Both ways, it runs on ONNX Runtime."""

    @staticmethod
    def forward(context: Any, values: Tensor, way: CompiledGraph, back: CompiledGraph) -> Tensor:
        context.back = back
        return torch.from_numpy(way(inputs=_floats(values)))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return torch.from_numpy(context.back(inputs=_floats(gradient))), None, None


def _floats(values: Tensor) -> Floats:
    return values.detach().float().contiguous().numpy()


def _multiplier(matrix: EightBitMatrix, hidden_width: int) -> CompiledGraph:
    """Each row gets a scale of its own, since one word's gradient may dwarf the others'."""
    graph = Graph(inputs=np.float32)
    add = graph.add
    parted = part(graph, "inputs", hidden_width) if matrix.shape[1] == hidden_width else None
    ordinary = parted.ordinary if parted else "inputs"
    lowest, highest = (add(name, ordinary, axes=[1]) for name in ("ReduceMin", "ReduceMax"))
    peaks = add("Max", highest, add("Neg", lowest), _SMALLEST_PEAK)
    factors = add("Reciprocal", peaks)
    scaled = add("Mul", ordinary, factors)
    if parted:
        parted = parted._replace(ordinary=scaled, outliers=add("Mul", parted.outliers, factors))
    result = parted_product(graph, matrix, parted) if parted else product(graph, matrix, scaled)
    return graph.compile(add("Mul", result, peaks))
