"""Graph nodes that multiply by an 8-bit matrix, without drowning the small inputs."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from onnx import TensorProto

from model.engines.graph import Graph
from model.engines.numpy_operations import EightBitMatrix

OUTLIERS = 8
ALL_ROWS = slice(None)


class SplitOutliers(NamedTuple):
    """A few columns of a hidden state are fifty times the others, which 8 bits would drown.

    Those few are multiplied apart, in float32.
    """

    ordinary: str
    outliers: str
    columns: str


def part(graph: Graph, hidden: str, width: int) -> SplitOutliers:
    add, ones = graph.add, np.ones(width, np.float32)
    peaks = add("ReduceMax", add("Abs", hidden), axes=[0], keepdims=0)
    columns = add("TopK", peaks, np.array([OUTLIERS]), output=1)
    mask = add("ScatterElements", ones, columns, np.zeros(OUTLIERS, np.float32))
    return SplitOutliers(add("Mul", hidden, mask), add("Gather", hidden, columns, axis=1), columns)


def product(graph: Graph, matrix: EightBitMatrix, inputs: str) -> str:
    return graph.add("DynamicQuantizeMatMul", inputs, *_operands(graph, matrix, ALL_ROWS))


def parted_product(
    graph: Graph, matrix: EightBitMatrix, inputs: SplitOutliers, rows: slice = ALL_ROWS
) -> str:
    add, (values, scale) = graph.add, _operands(graph, matrix, rows)
    ordinary = add("DynamicQuantizeMatMul", inputs.ordinary, values, scale)
    weights = add("Cast", add("Gather", values, inputs.columns), to=TensorProto.FLOAT)
    return add("Gemm", inputs.outliers, add("Mul", weights, scale), ordinary)


def _operands(graph: Graph, matrix: EightBitMatrix, rows: slice) -> tuple[str, str]:
    """ONNX Runtime transposes it once, at loading, and faster than NumPy."""
    return graph.add("Transpose", matrix.values[rows]), graph.constant(matrix.scales[rows, 0])
