"""The heads of the default network, without torch. Tests hold them equal to those in `network/`."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from model.inputs import pair_features as features
from model.arrays import IMPOSSIBLE, Floats, Integers, softmax
from model.engines.graph import Function, Graph, times_transposed
from model.settings import (
    COARSE_GAIN,
    DETECTOR_PARTS,
    DETECTOR_RANK,
    FLAG_GAIN,
    SURROUNDINGS,
    ScorerSettings,
)
from model.storage import Stored
from model.inputs.view import MAX_WIDTH


def _linear(graph: Graph, model: Stored, name: str, inputs: str) -> str:
    bias = [model.floats(name + ".bias")] if name + ".bias" in model.tensors else []
    return graph.add("Gemm", inputs, model.floats(name + ".weight"), *bias, transB=1)


def _two_layers(graph: Graph, model: Stored, first: str, second: str, inputs: str) -> str:
    hidden = graph.add("LeakyRelu", _linear(graph, model, first, inputs))
    return _linear(graph, model, second, hidden)


def detector(model: Stored) -> Function:
    """Takes the `states` of a stretch of words, and the `first` and `last` word of each span."""
    graph = Graph(states=np.float32, first=np.int64, last=np.int64)
    add = graph.add
    words = add("Gemm", "states", model.floats("detector.ends.0.weight"), transB=1)
    words = add("BiasGelu", words, model.floats("detector.ends.0.bias"))
    ends, widths = _linear(graph, model, "detector.ends.2", words), add("Sub", "last", "first")
    hidden = add("Gather", model.floats("detector.widths"), widths)
    if model.settings.get(SURROUNDINGS):
        ends = add("Add", ends, _neighbours(graph, model, words))
        hidden = add("Add", hidden, _inside(graph, model, words, widths))
    opens, closes, left, right = (
        add("Gather", part, rows)
        for part, rows in zip(_parts(graph, ends), ["first", "last"] * 2, strict=True)
    )
    hidden = add("Relu", add("Add", add("Add", opens, closes), hidden))
    total = np.full((1, DETECTOR_RANK), DETECTOR_RANK**-0.5, dtype=np.float32)
    bilinear = add("Gemm", add("Mul", left, right), total, transB=1)
    return graph.compile(add("Add", _linear(graph, model, "detector.score", hidden), bilinear))


def _parts(graph: Graph, ends: str) -> list[str]:
    edges = np.cumsum([0, *DETECTOR_PARTS])[:, None]
    return [graph.add("Slice", ends, start, end, np.array([1])) for start, end in pairwise(edges)]


def _shifted(graph: Graph, rows: str, is_down: bool) -> str:
    """By one row. Zeros come in at the other end."""
    padded = graph.add("Pad", rows, np.array([1, 0, 1, 0]))
    start, stop = (0, -2) if is_down else (2, np.iinfo(np.int64).max)
    return graph.add("Slice", padded, np.array([start]), np.array([stop]))


def _neighbours(graph: Graph, model: Stored, words: str) -> str:
    parts = _parts(graph, _linear(graph, model, "detector.surroundings.beside", words))
    moved = [_shifted(graph, part, is_down=n % 2 == 0) for n, part in enumerate(parts)]
    return graph.add("Concat", *moved, axis=1)


def _inside(graph: Graph, model: Stored, words: str, widths: str) -> str:
    add, name = graph.add, "detector.surroundings."
    so_far = add("CumSum", _linear(graph, model, name + "summed", words), np.array(0))
    summed = add("Sub", add("Gather", so_far, "last"), add("Gather", so_far, "first"))
    peaks = [_linear(graph, model, name + "peaks", words)]  # by width, then first word
    while len(peaks) < MAX_WIDTH:
        peaks.append(add("Max", peaks[-1], _shifted(graph, peaks[-1], is_down=False)))
    rows = add("Add", add("Mul", widths, add("Shape", words, end=1)), "first")
    highest = add("Gather", add("Concat", *peaks, axis=0), rows)
    return add("Add", summed, _linear(graph, model, name + "from_peaks", highest))


class Describer:
    def __init__(self, model: Stored) -> None:
        self._attention = model.floats("encoder.attention.weight")
        self._widths = model.floats("encoder.widths.weight")
        graph = Graph(joined=np.float32)
        norm = model.floats("encoder.project.2.weight"), model.floats("encoder.project.2.bias")
        projected = _linear(graph, model, "encoder.project.1", "joined")
        vectors = graph.add("LayerNormalization", projected, *norm)
        heads = [f"attributes.heads.{n}" for n in range(len(model.labels))]
        stored = [len(bias) for name, bias in sorted(model.tensors.items()) if _is_head_bias(name)]
        if sorted(stored) != sorted(map(len, model.labels.values())):
            raise ValueError("its labels do not fit the attribute heads")
        logits = [_linear(graph, model, head, vectors) for head in heads]
        self._size = len(norm[0])
        self._project = graph.compile(graph.add("Concat", vectors, *logits, axis=1))

    def __call__(self, states: Floats, spans: Integers) -> tuple[Floats, Floats]:
        first, last = spans.T
        widths = np.minimum(last - first, MAX_WIDTH - 1)
        pooled = np.empty((len(spans), states.shape[1]), dtype=np.float32)
        for width in np.unique(widths):
            chosen = widths == width
            words = states[first[chosen, None] + np.arange(width + 1)].astype(np.float32)
            weights = softmax(np.einsum("swd,d->sw", words, self._attention[0]))
            pooled[chosen] = np.einsum("sw,swd->sd", weights, words)
        output = self._project(
            joined=np.hstack([states[first], states[last], pooled, self._widths[widths]])
        )
        return output[:, : self._size], output[:, self._size :]


def _is_head_bias(name: str) -> bool:
    return name.startswith("attributes.heads.") and name.endswith(".bias")


class Linker:
    def __init__(self, model: Stored) -> None:
        self.settings = ScorerSettings(**model.settings["scorer"])
        self._bilinear = model.floats("scorer.bilinear.weight")
        self._coarse_distances = COARSE_GAIN * model.floats("scorer.coarse_distances")
        self._coarse_flags = COARSE_GAIN * model.floats("scorer.coarse_flags")
        self._distances = [
            model.floats(f"scorer.distances.{n}.weight") for n in range(features.DISTANCES)
        ]
        graph = Graph(mentions=np.float32)
        new = _two_layers(graph, model, "scorer.mention_new.0", "scorer.mention_new.3", "mentions")
        self._new = graph.compile(new)
        self._fine = _fine_scorer(model)

    def __call__(self, vectors: Floats, facts: Integers, count: int) -> tuple[Integers, Floats]:
        mentions, keep = vectors[-count:], min(self.settings.keep, len(vectors))
        coarse = self._coarse(mentions, vectors, facts)
        candidates = np.argpartition(coarse, -keep, axis=1)[:, -keep:]
        pair = facts[-count:, None], facts[candidates]
        buckets = features.distances(*pair, self.settings.buckets)
        described = [table[found] for table, found in zip(self._distances, buckets, strict=True)]
        described.append(np.float32(FLAG_GAIN) * np.stack(features.flags(*pair), axis=-1))
        used, antecedents = np.unique(candidates, return_inverse=True)
        fine = self._fine(
            mentions=mentions,
            pool=vectors[used],
            antecedents=antecedents.reshape(count, keep).astype(np.int64),
            features=np.concatenate(described, axis=-1),
        )
        scores = np.take_along_axis(coarse, candidates, axis=1) + fine.reshape(count, keep)
        return candidates, np.hstack([self._new(mentions=mentions), scores])

    def _coarse(self, mentions: Floats, vectors: Floats, facts: Integers) -> Floats:
        queries = times_transposed(mentions, self._bilinear) / mentions.shape[1] ** 0.5
        scores = times_transposed(queries, vectors)
        pair = features.every_pair(facts, len(mentions))
        buckets = features.distances(*pair, self.settings.buckets)
        for table, found in zip(self._coarse_distances, buckets, strict=True):
            scores += table.take(found)
        for weight, flag in zip(self._coarse_flags, features.flags(*pair), strict=True):
            scores += weight * flag
        scores[~features.within_reach(*pair, self.settings.reach)] = IMPOSSIBLE
        return scores


def _fine_scorer(model: Stored) -> Function:
    graph = Graph(mentions=np.float32, pool=np.float32, antecedents=np.int64, features=np.float32)
    add, second_axis = graph.add, np.array([1])
    own = add("Unsqueeze", _linear(graph, model, "scorer.from_mention", "mentions"), second_axis)
    theirs = add("Gather", _linear(graph, model, "scorer.from_antecedent", "pool"), "antecedents")
    products = add(
        "Mul", add("Gather", "pool", "antecedents"), add("Unsqueeze", "mentions", second_axis)
    )
    hidden = add("Add", theirs, own)
    for inputs, name in ((products, "product"), ("features", "features")):
        weights = model.floats(f"scorer.from_{name}.weight").T
        hidden = add("Add", hidden, add("MatMul", inputs, weights))
    hidden = add("Flatten", add("LeakyRelu", hidden), axis=2)
    return graph.compile(_two_layers(graph, model, "scorer.fine.2", "scorer.fine.5", hidden))
