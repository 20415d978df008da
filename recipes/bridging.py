"""Trains the head for bridging: `python recipes/bridging.py ancor-tei/train OUTPUT`."""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor

import glozz_io
import model
from glozz_io import Document
from glozz_io.document import COREFERENCE_TYPES
from model import storage
from model.arrays import IMPOSSIBLE, Floats, Integers
from model.engines.parsing import parse_alone, shipped_trunk
from model.engines.state_cache import StateCache
from model.heads.bridging import PRESET, REACH, BridgingNetwork, Shapes, candidates_of
from model.inference.bridge_scores import shapes_of
from model.inference.prediction import Predictor
from model.inputs.pair_features import describe
from model.network.torch_operations import TorchOperations
from model.syntax.parse import word_states
from model.syntax.phrases import phrase_of

EPOCHS, RATE, MENTIONS_IN_A_STEP = 6, 1e-3, 160
RANKING_WEIGHT = 1.0
"""Of choosing the anchor of a mention that is known to be bridging."""
SHARE_WITHOUT_VECTORS = 0.35
"""Of the steps. Only `ancor` has the mention vectors that the head learns to read."""


@dataclass
class Lesson:
    """A stretch of mentions, after those that are within its reach."""

    states: Floats
    shapes: Shapes
    described: Floats
    rows: Integers
    positions: Integers
    """Of the mentions that open a chain."""
    right: Tensor
    """For each of those: no anchor, and then each candidate."""


def lessons_of(document: Document, predictor: Predictor) -> Iterator[Lesson]:
    span_scores, entities = predictor.read(document).span_scores, document.entity_by_mention()
    view = span_scores.view
    placed = {
        m.id: words for m in document.mentions if m.referring and (words := view.word_span(m.spans))
    }
    if not placed:
        return
    parse, trunk, states = parse_alone(view, span_scores.kept), shipped_trunk()[0], []
    for window in parse.missing([range(len(view))]):
        parse.read(window, hidden := trunk(window, span_scores.kept))
        states.append(word_states(hidden, window)[window.own].astype(np.float16))
    text_states, spans = np.concatenate(states), list(placed.values())
    numbers = np.array([entities[name].number for name in placed])
    links = {
        (entities[link.source].number, entities[link.target].number)
        for link in document.relations
        if link.type not in COREFERENCE_TYPES and {link.source, link.target} <= entities.keys()
    }
    firsts = np.unique(numbers, return_index=True)[1]
    for start in range(0, len(spans), MENTIONS_IN_A_STEP):
        own = firsts[(start <= firsts) & (firsts < start + MENTIONS_IN_A_STEP)]
        if not len(own):
            continue
        pool = spans[(offset := max(0, start - REACH)) : start + MENTIONS_IN_A_STEP]
        shapes = shapes_of([phrase_of(view, parse, span) for span in pool])
        first, last = shapes.spans.min(), shapes.spans.max()
        is_anchor = torch.tensor(
            [
                [n >= 0 and (numbers[position], numbers[n]) in links for n in candidates]
                for position, candidates in zip(own, candidates_of(own).tolist(), strict=True)
            ]
        )
        yield Lesson(
            text_states[first : last + 1],
            Shapes(shapes.spans - first, shapes.heads - first, shapes.categories),
            np.array([profile.vector for profile in span_scores.describe(pool)]),
            describe(view, pool),
            own - offset,
            torch.cat([~is_anchor.any(1, keepdim=True), is_anchor], 1),
        )


def loss_of(network: BridgingNetwork, lesson: Lesson, has_vectors: bool) -> Tensor:
    described = torch.from_numpy(lesson.described) if has_vectors else None
    sketches = network.sketch(torch.from_numpy(lesson.states).float())
    scores = network(
        network.vectors(sketches, lesson.shapes, described), lesson.rows, lesson.positions
    )
    right = scores.masked_fill(~lesson.right, IMPOSSIBLE).logsumexp(1)
    ranking = (scores[:, 1:].logsumexp(1) - right)[~lesson.right[:, 0]]
    total: Tensor = (scores.logsumexp(1) - right).sum() + RANKING_WEIGHT * ranking.sum()
    return total / MENTIONS_IN_A_STEP


def fit(network: BridgingNetwork, lessons: list[Lesson]) -> None:
    random = Random(0)
    optimizer = torch.optim.AdamW(network.weights().values(), RATE, weight_decay=0.1, fused=True)
    steps = EPOCHS * len(lessons)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, steps, pct_start=0.1)
    for epoch in range(EPOCHS):
        random.shuffle(lessons)
        for lesson in lessons:
            torch.autograd.backward(
                loss_of(network, lesson, random.random() > SHARE_WITHOUT_VECTORS)
            )
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        print(f"Epoch {epoch + 1} of {EPOCHS}", flush=True)


def main(corpus: Path, output: Path) -> None:
    torch.manual_seed(0)
    documents = glozz_io.read(corpus)
    with tempfile.TemporaryDirectory() as folder:  # so that the trunk runs once
        predictor = replace(model.load("ancor").predictor, cache=StateCache(Path(folder), 2_000))
        lessons = [lesson for document in documents for lesson in lessons_of(document, predictor)]
    trunk, ops = shipped_trunk()[0], TorchOperations()
    width, size = trunk.weights.settings.width, predictor.engine.network.encoder.size
    network = BridgingNetwork(ops, width, size)
    ops.set_training(True)
    fit(network, lessons)
    tensors = {name: w.detach().numpy().astype(np.float16) for name, w in network.weights().items()}
    settings = {"width": width, "size": size, "trunk": trunk.key}
    settings["vectors"] = predictor.engine.vector_key
    stored = storage.StoredModel(PRESET, settings, {}, "", tensors)
    words = sum(len(document.tokens) for document in documents)
    storage.save(output, stored, {"command": "recipes/bridging.py", "words": words, "seed": 0})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
