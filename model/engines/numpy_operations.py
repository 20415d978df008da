"""Running a network's heads in NumPy, without torch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from model.arrays import IMPOSSIBLE, Floats, Integers, softmax
from model.engines.graph import CompiledGraph, Graph
from model.network.operations import Operations
from model.storage import StoredModel


@dataclass
class EightBitMatrix:
    """Each row is its `values` times its scale."""

    values: NDArray[np.int8]
    scales: Floats  # (rows, 1)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape


Weight = Floats | EightBitMatrix


class NumpyOperations(Operations):
    """Its weights have no values until they are loaded. Any number of threads may use it."""

    def weight(self, *shape: int, around: float = 0.0, spread: float = 0.0) -> Floats:
        return np.empty(shape, np.float32)

    def eight_bit_matrix(self, rows: int, columns: int) -> EightBitMatrix:
        return EightBitMatrix(np.empty((rows, columns), np.int8), self.weight(rows, 1))

    def weights_in(self, member: object) -> dict[str, Weight]:
        return {"": member} if isinstance(member, np.ndarray | EightBitMatrix) else {}

    def fill(self, weight: Weight, stored: StoredModel, name: str) -> None:
        if isinstance(weight, EightBitMatrix):
            weight.values, weight.scales = stored.quantised(name)
        else:
            weight[...] = stored.floats(name)

    def array(self, values: Any) -> Any:
        return values

    def linear(self, values: Floats, weight: Floats, bias: Floats | None = None) -> Floats:
        """Through ONNX Runtime, since the threads of NumPy's BLAS would fight ours."""
        product = _gemm()(left=values.reshape(-1, values.shape[-1]), right=weight)
        if bias is not None:
            product += bias
        return product.reshape(*values.shape[:-1], len(weight))

    def normalise(self, values: Floats, gain: Floats, bias: Floats, epsilon: float) -> Floats:
        centred = values - values.mean(axis=-1, keepdims=True)
        deviation = np.sqrt(centred.var(axis=-1, keepdims=True) + epsilon)
        normal: Floats = centred / deviation * gain + bias
        return normal

    def gelu(self, values: Floats) -> Floats:
        return _gelu()(values=values)

    def relu(self, values: Floats, leak: float = 0.0) -> Floats:
        rectified: Floats = np.maximum(values, leak * values if leak else 0)
        return rectified

    def sigmoid(self, values: Floats) -> Floats:
        squashed: Floats = (1 + np.tanh(values / 2)) / 2
        return squashed

    def softmax(self, values: Floats) -> Floats:
        return softmax(values)

    def dropout(self, values: Floats, probability: float) -> Floats:
        return values

    def join(self, arrays: Sequence[Floats]) -> Floats:
        return np.concatenate(arrays, axis=-1)

    def rows(self, table: Floats, positions: Integers) -> Floats:
        return table.take(positions, axis=0).astype(np.float32, copy=False)

    def pad(self, table: Floats, before: int, after: int) -> Floats:
        return np.pad(table, ((before, after), (0, 0)))

    def only(self, scores: Floats, allowed: Any) -> Floats:
        return np.where(allowed, scores, np.float32(IMPOSSIBLE))

    def best(self, scores: Floats, count: int) -> Integers:
        return np.argpartition(scores, -count, axis=1)[:, -count:]

    def running_maxima(self, table: Floats, length: int) -> Floats:
        return np.maximum.accumulate(sliding_window_view(table, length, axis=0), axis=2)


@cache
def _gemm() -> CompiledGraph:
    graph = Graph(left=np.float32, right=np.float32)
    return graph.compile(graph.add("Gemm", "left", "right", transB=1))


@cache
def _gelu() -> CompiledGraph:
    graph = Graph(values=np.float32)
    return graph.compile(graph.add("Gelu", "values"))
