"""A `Transformer`'s weights, run on ONNX Runtime's 8-bit kernels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from onnx import TensorProto

from model.arrays import Floats
from model.engines.graph import CompiledGraph, Graph
from model.inputs.windows import Window
from model.network.parts import LayerNorm
from model.presets.default.transformer import Layer, Projection, Transformer

OUTLIERS = 8
_GELU_FLOOR = 0.17


class _Parted(NamedTuple):
    """A few columns of a hidden state are fifty times the others, which 8 bits would drown.

    Those few are multiplied apart, in float32.
    """

    ordinary: str
    outliers: str
    columns: str


class Int8Transformer:
    """Reads one window at a time, on the calling thread."""

    def __init__(self, weights: Transformer, layers: int | None = None) -> None:
        """With `layers`, it stops after that many."""
        self._weights = weights
        self._layers = _GraphBuilder(weights).build(weights.layers.parts[:layers])

    def __call__(self, window: Window) -> Floats:
        """The states of the window's own words."""
        ends = window.firsts[window.own] + window.lasts[window.own]
        wanted, rows = np.unique(np.array(ends, dtype=np.int64), return_inverse=True)
        output = self._layers(embedded=self._embed(window), wanted=wanted)
        firsts, lasts = rows.reshape(2, -1)
        states: Floats = (output[firsts] + output[lasts]) / 2
        return states

    def subword_states(self, window: Window) -> Floats:
        wanted = np.arange(len(window.subwords), dtype=np.int64)
        return self._layers(embedded=self._embed(window), wanted=wanted)

    def _embed(self, window: Window) -> Floats:
        weights, subwords = self._weights, np.array(window.subwords)
        embedded: Floats = weights.subwords.values[subwords] * weights.subwords.scales[subwords]
        embedded += weights.positions[: len(subwords)] + weights.speakers[window.speakers]
        return embedded


class _GraphBuilder:
    """Each method adds nodes to the graph, and returns the name of their result."""

    def __init__(self, weights: Transformer) -> None:
        self.weights, self.settings = weights, weights.settings
        self.graph = Graph(embedded=np.float32, wanted=np.int64)

    def build(self, layers: list[Layer]) -> CompiledGraph:
        hidden = self._normalise(self.weights.norm, "embedded")
        for layer in layers:
            # The last layer skips context, separators and the middles of words: none is read.
            asking = self.graph.add("Gather", hidden, "wanted") if layer is layers[-1] else hidden
            hidden = self._layer(layer, asking, hidden)
        return self.graph.compile(hidden)

    def _layer(self, layer: Layer, asking: str, hidden: str) -> str:
        add = self.graph.add
        change = self._product(layer.attended, self._attend(layer.query_key_value, asking, hidden))
        hidden = self._add_change(layer.attended, change, asking, layer.attention_norm)
        expanded = self._parted_product(layer.expand, self._part(hidden))
        activated = add("BiasGelu", expanded, layer.expand.bias)
        # Here the outliers are a few subwords, so each row gets a scale of its own.
        peaks = add("Max", add("ReduceMax", activated, axes=[1]), np.array(_GELU_FLOOR, np.float32))
        scaled = add("Mul", activated, add("Reciprocal", peaks))
        change = add("Mul", self._product(layer.contract, scaled), peaks)
        return self._add_change(layer.contract, change, hidden, layer.output_norm)

    def _attend(self, projection: Projection, asking: str, hidden: str) -> str:
        add, width, heads = self.graph.add, self.settings.width, self.settings.heads
        parted = {rows: self._part(rows) for rows in dict.fromkeys((asking, hidden))}
        projected = [
            self._parted_product(projection, parted[rows], slice(n * width, (n + 1) * width))
            for n, rows in enumerate((asking, hidden, hidden))
        ]
        batched = [add("Unsqueeze", rows, np.array([0])) for rows in projected]
        mixed = add("MultiHeadAttention", *batched, projection.bias, num_heads=heads)
        return add("Squeeze", mixed, np.array([0]))

    def _add_change(self, projection: Projection, change: str, hidden: str, norm: LayerNorm) -> str:
        biased = self.graph.add("Add", change, projection.bias)
        return self._normalise(norm, self.graph.add("Add", biased, hidden))

    def _normalise(self, norm: LayerNorm, values: str) -> str:
        epsilon = float(norm.epsilon)
        return self.graph.add("LayerNormalization", values, norm.weight, norm.bias, epsilon=epsilon)

    def _part(self, hidden: str) -> _Parted:
        add, ones = self.graph.add, np.ones(self.settings.width, np.float32)
        peaks = add("ReduceMax", add("Abs", hidden), axes=[0], keepdims=0)
        columns = add("TopK", peaks, np.array([OUTLIERS]), output=1)
        mask = add("ScatterElements", ones, columns, np.zeros(OUTLIERS, np.float32))
        return _Parted(add("Mul", hidden, mask), add("Gather", hidden, columns, axis=1), columns)

    def _product(self, projection: Projection, inputs: str) -> str:
        return self.graph.add(
            "DynamicQuantizeMatMul", inputs, *self._matrix(projection, slice(None))
        )

    def _parted_product(
        self, projection: Projection, inputs: _Parted, rows: slice = slice(None)
    ) -> str:
        add, (matrix, scale) = self.graph.add, self._matrix(projection, rows)
        product = add("DynamicQuantizeMatMul", inputs.ordinary, matrix, scale)
        weights = add("Cast", add("Gather", matrix, inputs.columns), to=TensorProto.FLOAT)
        return add("Gemm", inputs.outliers, add("Mul", weights, scale), product)

    def _matrix(self, projection: Projection, rows: slice) -> tuple[str, str]:
        """ONNX Runtime transposes it once, at loading, and faster than NumPy."""
        matrix, graph = projection.weight, self.graph
        return graph.add("Transpose", matrix.values[rows]), graph.constant(matrix.scales[rows, 0])
