"""A `Transformer`'s weights, run on ONNX Runtime's 8-bit kernels."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from weakref import WeakValueDictionary

import numpy as np

from model.architectures.default.transformer import Layer, Projection, Transformer
from model.arrays import Floats
from model.engines.graph import CompiledGraph, Graph
from model.engines.int8_products import part, parted_product, product
from model.engines.numpy_operations import EightBitMatrix, Weight
from model.engines.state_cache import KeptStates
from model.inputs.windows import Window
from model.network.parts import LayerNorm, Part

_GELU_FLOOR = 0.17
Listener = Callable[[Window, Floats], None]


class Int8Trunk:
    """The embeddings and the lower layers. Models that have the same ones share this object."""

    def __init__(self, weights: Transformer, key: str) -> None:
        self.weights, self.key = weights, key
        self._layers = _GraphBuilder(weights, hidden=np.float32).trunk()

    def __call__(self, window: Window, kept: KeptStates | None = None) -> Floats:
        """(subwords, width)"""
        if kept is None:
            return self._layers(hidden=self._embed(window))
        like = np.empty((len(window.subwords), self.weights.settings.width), np.float32)
        return kept.get(self.key, [window], like, lambda: self(window))

    def _embed(self, window: Window) -> Floats:
        weights, subwords = self.weights, np.array(window.subwords)
        embedded: Floats = weights.subwords.values[subwords] * weights.subwords.scales[subwords]
        embedded += weights.positions[: len(subwords)] + weights.speakers[window.speakers]
        return embedded


_trunks: WeakValueDictionary[str, Int8Trunk] = WeakValueDictionary()


def shared_trunk(weights: Transformer) -> Int8Trunk:
    """If an equal trunk is loaded, `weights` lets go of its own copy, and takes that one."""
    count = weights.trunk_layers
    lower = [weights.subwords, weights.positions, weights.speakers]
    key = weights_digest(
        repr(weights.settings), [weights.norm, *weights.layers.parts[:count]], lower
    )
    trunk = _trunks[key] = _trunks.get(key) or Int8Trunk(weights, key)
    weights.subwords = trunk.weights.subwords
    weights.layers.parts[:count] = trunk.weights.layers.parts[:count]
    return trunk


class Int8Transformer:
    """Reads one window at a time, on the calling thread."""

    def __init__(self, weights: Transformer, keeps_trunk: bool = True) -> None:
        """The trunk's states are worth keeping on disk if other models may come to share it."""
        self._keeps_trunk = keeps_trunk
        self.trunk, self.settings = shared_trunk(weights), weights.settings
        self.key = weights_digest(self.trunk.key, weights.layers.parts[weights.trunk_layers :])
        self._top = _GraphBuilder(weights, hidden=np.float32, wanted=np.int64).top()

    def __call__(
        self, window: Window, kept: KeptStates | None = None, on_trunk: Listener | None = None
    ) -> Floats:
        """The states of the window's own words. `on_trunk` hears the trunk's, if it has to run."""
        if kept is None:
            return self._words(window, None, on_trunk)
        like = np.empty((len(window.core), self.settings.width), np.float16)
        return kept.get(self.key, [window], like, lambda: self._words(window, kept, on_trunk))

    def _words(self, window: Window, kept: KeptStates | None, on_trunk: Listener | None) -> Floats:
        hidden = self.trunk(window, kept if self._keeps_trunk else None)
        if on_trunk:
            on_trunk(window, hidden)
        ends = window.firsts[window.own] + window.lasts[window.own]
        wanted, rows = np.unique(np.array(ends, dtype=np.int64), return_inverse=True)
        output = self._top(hidden=hidden, wanted=wanted)
        firsts, lasts = rows.reshape(2, -1)
        states: Floats = (output[firsts] + output[lasts]) / 2
        return states


def weights_digest(start: str, parts: Sequence[Part], others: Sequence[Weight] = ()) -> str:
    digest = hashlib.sha256(start.encode())
    for weight in (*others, *(weight for each in parts for weight in each.weights().values())):
        arrays = (weight.values, weight.scales) if isinstance(weight, EightBitMatrix) else (weight,)
        for values in arrays:
            digest.update(values.data)
    return digest.hexdigest()


class _GraphBuilder:
    """Each private method adds nodes to the graph, and returns the name of their result."""

    def __init__(self, weights: Transformer, **inputs: type[np.generic]) -> None:
        self.weights, self.settings, self.graph = weights, weights.settings, Graph(**inputs)

    def trunk(self) -> CompiledGraph:
        hidden = self._normalise(self.weights.norm, "hidden")
        for layer in self.weights.layers.parts[: self.weights.trunk_layers]:
            hidden = self._layer(layer, hidden, hidden)
        return self.graph.compile(hidden)

    def top(self) -> CompiledGraph:
        hidden, (*layers, last) = "hidden", self.weights.layers.parts[self.weights.trunk_layers :]
        for layer in layers:
            hidden = self._layer(layer, hidden, hidden)
        # The last layer skips context, separators and the middles of words: none is read.
        asking = self.graph.add("Gather", hidden, "wanted")
        return self.graph.compile(self._layer(last, asking, hidden))

    def _layer(self, layer: Layer, asking: str, hidden: str) -> str:
        graph, add = self.graph, self.graph.add
        mixed = self._attend(layer.query_key_value, asking, hidden)
        change = product(graph, layer.attended.weight, mixed)
        hidden = self._add_change(layer.attended, change, asking, layer.attention_norm)
        expanded = parted_product(
            graph, layer.expand.weight, part(graph, hidden, self.settings.width)
        )
        activated = add("BiasGelu", expanded, layer.expand.bias)
        # Here the outliers are a few subwords, so each row gets a scale of its own.
        peaks = add("Max", add("ReduceMax", activated, axes=[1]), np.array(_GELU_FLOOR, np.float32))
        scaled = add("Mul", activated, add("Reciprocal", peaks))
        change = add("Mul", product(graph, layer.contract.weight, scaled), peaks)
        return self._add_change(layer.contract, change, hidden, layer.output_norm)

    def _attend(self, projection: Projection, asking: str, hidden: str) -> str:
        add, width, heads = self.graph.add, self.settings.width, self.settings.heads
        parted = {rows: part(self.graph, rows, width) for rows in dict.fromkeys((asking, hidden))}
        projected = [
            parted_product(
                self.graph, projection.weight, parted[rows], slice(n * width, (n + 1) * width)
            )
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
