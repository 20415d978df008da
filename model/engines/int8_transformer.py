"""The transformer of `network/transformer.py`, on ONNX Runtime's 8-bit kernels."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from model.arrays import Floats
from model.engines.graph import Function, Graph
from model.engines.onnx_format import ELEMENT_TYPES
from model.settings import TransformerSettings
from model.storage import Stored
from model.inputs.windows import Window

_PREFIX = "encoder.transformer."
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
    def __init__(self, model: Stored, layers: int | None = None) -> None:
        """With `layers`, it stops after that many."""
        self.settings = TransformerSettings(**model.settings["transformer"])
        if layers is not None:
            self.settings = replace(self.settings, layers=layers)
        self._subwords, self._scales = model.quantised(_PREFIX + "subwords")
        self._positions = model.floats(_PREFIX + "positions")
        self._speakers = model.floats(_PREFIX + "speakers")
        self._layers = _Builder(model, self.settings).build()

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
        subwords = np.array(window.subwords)
        embedded: Floats = self._subwords[subwords] * self._scales[subwords]
        embedded += self._positions[: len(subwords)] + self._speakers[window.speakers]
        return embedded


class _Builder:
    def __init__(self, model: Stored, settings: TransformerSettings) -> None:
        self.model, self.settings = model, settings
        self.graph = Graph(embedded=np.float32, wanted=np.int64)

    def build(self) -> Function:
        hidden = self._normalise("norm", "embedded")
        for number in range(self.settings.layers):
            # The last layer skips context, separators and the middles of words: none is read.
            is_last = number == self.settings.layers - 1
            asking = self.graph.add("Gather", hidden, "wanted") if is_last else hidden
            hidden = self._layer(f"layers.{number}.", asking, hidden)
        return self.graph.compile(hidden)

    def _layer(self, name: str, asking: str, hidden: str) -> str:
        add = self.graph.add
        change = self._product(name + "attended", self._attend(name, asking, hidden))
        hidden = self._add_change(name + "attended", change, asking, name + "attention_norm")
        expanded = self._parted_product(name + "expand", self._part(hidden))
        activated = add("BiasGelu", expanded, self._floats(name + "expand.bias"))
        # Here the outliers are a few subwords, so each row gets a scale of its own.
        peaks = add("Max", add("ReduceMax", activated, axes=[1]), np.array(_GELU_FLOOR, np.float32))
        scaled = add("Mul", activated, add("Reciprocal", peaks))
        change = add("Mul", self._product(name + "contract", scaled), peaks)
        return self._add_change(name + "contract", change, hidden, name + "output_norm")

    def _attend(self, name: str, asking: str, hidden: str) -> str:
        add, width, heads = self.graph.add, self.settings.width, self.settings.heads
        if width % heads:
            raise ValueError(f"{heads} heads do not divide a width of {width}")
        parted = {rows: self._part(rows) for rows in dict.fromkeys((asking, hidden))}
        name += "query_key_value"
        projected = [
            self._parted_product(name, parted[rows], slice(n * width, (n + 1) * width))
            for n, rows in enumerate((asking, hidden, hidden))
        ]
        batched = [add("Unsqueeze", rows, np.array([0])) for rows in projected]
        mixed = add("MultiHeadAttention", *batched, self._floats(name + ".bias"), num_heads=heads)
        return add("Squeeze", mixed, np.array([0]))

    def _add_change(self, linear: str, change: str, hidden: str, norm: str) -> str:
        biased = self.graph.add("Add", change, self._floats(linear + ".bias"))
        return self._normalise(norm, self.graph.add("Add", biased, hidden))

    def _normalise(self, name: str, values: str) -> str:
        gain, bias = self._floats(name + ".weight"), self._floats(name + ".bias")
        epsilon = float(self.settings.epsilon)
        return self.graph.add("LayerNormalization", values, gain, bias, epsilon=epsilon)

    def _part(self, hidden: str) -> _Parted:
        add, ones = self.graph.add, np.ones(self.settings.width, np.float32)
        peaks = add("ReduceMax", add("Abs", hidden), axes=[0], keepdims=0)
        columns = add("TopK", peaks, np.array([OUTLIERS]), output=1)
        mask = add("ScatterElements", ones, columns, np.zeros(OUTLIERS, np.float32))
        return _Parted(add("Mul", hidden, mask), add("Gather", hidden, columns, axis=1), columns)

    def _product(self, linear: str, inputs: str) -> str:
        return self.graph.add("DynamicQuantizeMatMul", inputs, *self._matrix(linear, slice(None)))

    def _parted_product(self, linear: str, inputs: _Parted, rows: slice = slice(None)) -> str:
        add, (matrix, scale) = self.graph.add, self._matrix(linear, rows)
        product = add("DynamicQuantizeMatMul", inputs.ordinary, matrix, scale)
        weights = add("Cast", add("Gather", matrix, inputs.columns), to=ELEMENT_TYPES["float32"])
        return add("Gemm", inputs.outliers, add("Mul", weights, scale), product)

    def _matrix(self, linear: str, rows: slice) -> tuple[str, str]:
        """ONNX Runtime transposes it once, at loading, and faster than NumPy."""
        matrix, scale = self.model.quantised(f"{_PREFIX}{linear}.weight")
        return self.graph.add("Transpose", matrix[rows]), self.graph.constant(scale[rows, 0])

    def _floats(self, name: str) -> Floats:
        return self.model.floats(_PREFIX + name)
