"""Scoring a model under the paper's protocol: continuous referring mentions, singletons kept."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from glozz_io.document import Document, Span, span_order
from model.scoring.comparison import scored_chains, within
from model.inference.decoding import Entity
from model.scoring.metrics import Score, Scores
from model.inference.prediction import Given, Prediction, Predictor


@dataclass
class Evaluation:
    gold_mentions: Scores = field(default_factory=Scores)
    end_to_end: Scores = field(default_factory=Scores)
    documents: int = 0

    @property
    def mentions(self) -> Score:
        return self.end_to_end["mentions"]

    def as_dict(self) -> dict[str, Any]:
        return {
            "documents": self.documents,
            "mentions": dict(vars(self.mentions)),
            "gold_mentions": self.gold_mentions.as_dict(),
            "end_to_end": self.end_to_end.as_dict(),
        }


def predicted_chains(prediction: Prediction) -> list[list[Span]]:
    chains: dict[Entity, list[Span]] = {}
    for mention in prediction.mentions:
        chains.setdefault(mention.choices[0].entity, []).append(mention.span)
    return list(chains.values())


def run_evaluation(
    predictor: Predictor, documents: Iterable[Document], end_to_end: bool = True
) -> Evaluation:
    result = Evaluation()
    for document in documents:
        ranges = document.annotated.ranges
        key = within(scored_chains(document), ranges)
        spans = sorted({span for chain in key for span in chain}, key=span_order)
        analysis = predictor.read(document)
        linked = analysis.predict([Given([span]) for span in spans], detect=False)
        result.gold_mentions.add(key, predicted_chains(linked))
        if end_to_end:
            result.end_to_end.add(key, within(predicted_chains(analysis.predict()), ranges))
        result.documents += 1
    return result
