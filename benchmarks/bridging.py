"""Bridging on ANCOR dev, with gold chains. A link is a pair of entities."""

from __future__ import annotations

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import read

import model
from glozz_io import Document
from glozz_io.document import COREFERENCE_TYPES
from model.engines.state_cache import StateCache
from model.heads.bridging import REACH
from model.inference.bridge_scores import SUGGESTED_FROM
from model.inference.prediction import Predictor


def links_of(document: Document) -> list[tuple[str, int, int]]:
    """Each one's mention, its entity, and that of its anchor."""
    entities = {name: entity.number for name, entity in document.entity_by_mention().items()}
    ends = ((r.source, r.target) for r in document.relations if r.type not in COREFERENCE_TYPES)
    return [
        (source, entities[source], entities[target])
        for source, target in ends
        if source in entities and entities.get(target, entities[source]) != entities[source]
    ]


def measure(predictor: Predictor, documents: list[Document]) -> dict[str, float]:
    scored, ranks, expected = [], [], 0
    for document in documents:
        text, entities = (
            predictor.read(replace(document, relations=[])),
            document.entity_by_mention(),
        )
        placed = {m.id: text.view.word_span(m.spans) for m in document.mentions if m.referring}
        names = [name for name, words in placed.items() if words]
        spans, numbers = [placed[n] for n in names], [entities[n].number for n in names]
        anchors = text.bridges.anchors(spans, numbers, list(range(len(spans))))
        links = links_of(document)
        gold = {link[1:] for link in links}
        expected += len(gold)
        for position in np.unique(numbers, return_index=True)[1].tolist():
            for best in anchors[position][:1]:
                pair = numbers[position], numbers[best.position]
                scored.append((best.probability, pair in gold))
        for name, _, anchor in (link for link in links if link[0] in names):
            position = names.index(name)
            if anchor in numbers[max(0, position - REACH) : position]:
                offered = [numbers[found.position] for found in anchors[position]]
                ranks.append(offered.index(anchor) if anchor in offered else len(offered) + 3)
    probabilities, right = np.array(sorted(scored, reverse=True)).T
    precision, recall = right.cumsum() / np.arange(1, len(right) + 1), right.cumsum() / expected
    last_sure = (probabilities > SUGGESTED_FROM).sum() - 1
    return {
        "precision, as suggested": precision[last_sure],
        "recall, as suggested": recall[last_sure],
        "precision at a recall of 15": precision[np.searchsorted(recall, 0.15)],
        "best F1": (2 * right.cumsum() / (expected + np.arange(1, len(right) + 1))).max(),
        "links in reach": len(ranks) / sum(len(links_of(document)) for document in documents),
        "their anchor first": np.mean(np.array(ranks) == 0),
        "among three": np.mean(np.array(ranks) < 3),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in ("ancor", "democrat"):
            predictor = replace(model.load(name).predictor, cache=StateCache(Path(folder), 2_000))
            for figure, share in measure(predictor, read("ancor-tei/dev")).items():
                print(f"{name}, {figure}: {100 * share:.1f}")
