"""Turning a trained network's scores into probabilities, on documents that it did not learn."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from glozz_io.document import Document
from model.inference.decoding import Links, choose_spans
from model.inference.prediction import Predictor, ScoredText
from model.inference.thresholds import Calibration
from model.training.examples import Example

FEWEST_MENTIONS = 200
Link = tuple[Links, list[bool], bool]
"""A mention's links, which of its antecedents are right, and whether it starts its entity."""


def calibrate(predictor: Predictor, documents: list[Document]) -> Calibration:
    """Choose the threshold with the best F1, Platt-scale mentions, and temper links."""
    plain, detections = Predictor(predictor.engine), Detections()
    links: list[Link] = []
    for document in documents:
        scored_text = plain.read(document)
        example = Example.of(document, scored_text.view)
        detections.add(scored_text, example)
        links += _links(scored_text, example)
    calibration = detections.scaled(predictor.calibration)
    if detections.suffice:
        calibration = replace(calibration, threshold=detections.best_threshold())
    if len(links) >= FEWEST_MENTIONS:
        temperatures = [n / 10 for n in range(6, 31)]
        best = max(temperatures, key=lambda temperature: _likelihood(links, temperature))
        calibration = replace(calibration, link_temperature=best)
    return calibration


@dataclass
class Detections:
    """The detector's scores on annotated text, from which its threshold and scale are fitted."""

    spans: list[tuple[float, bool]] = field(default_factory=list)
    """The log-odds of each plausible span, and whether it is a mention."""
    mentions: int = 0

    @property
    def suffice(self) -> bool:
        return self.mentions >= FEWEST_MENTIONS and len({right for _, right in self.spans}) == 2

    def add(self, scored_text: ScoredText, example: Example) -> None:
        gold = {target.words for target in example.targets}
        self.mentions += len(gold)
        self.spans += [
            (log_odds, words in gold)
            for words, log_odds in choose_spans(scored_text.span_scores.candidates())
            if example.worked[words[0]]
        ]

    def scaled(self, calibration: Calibration) -> Calibration:
        if not self.suffice:
            return calibration
        scale, shift = _platt(*np.array(self.spans).T)
        return replace(calibration, mention_scale=scale, mention_shift=shift)

    def best_threshold(self) -> float:
        log_odds, correct = np.array(sorted(self.spans, reverse=True)).T
        f1 = correct.cumsum() / (self.mentions + np.arange(1, len(correct) + 1))
        return round(float(log_odds[f1.argmax()]) - 0.005, 2)


def _links(scored_text: ScoredText, example: Example) -> Iterator[Link]:
    chained = [target for target in example.targets if target.entity is not None]
    found = scored_text.link_scores.links([target.words for target in chained])
    seen: set[int | None] = set()
    for target, link in zip(chained, found, strict=True):
        right = [chained[n].entity == target.entity for n, _ in link.antecedents]
        yield link, right, target.entity not in seen
        seen.add(target.entity)


def _platt(log_odds: NDArray[np.float64], correct: NDArray[np.float64]) -> tuple[float, float]:
    """Logistic regression by Newton's method, with a ridge that keeps it finite."""
    inputs = np.stack([log_odds, np.ones_like(log_odds)], axis=1)
    weights = np.zeros(2)
    for _ in range(25):
        probabilities = (1 + np.tanh(inputs @ weights / 2)) / 2
        curvature = (inputs.T * probabilities * (1 - probabilities)) @ inputs + np.eye(2)
        weights += np.linalg.solve(curvature, inputs.T @ (correct - probabilities) - weights)
    return round(float(weights[0]), 4), round(float(weights[1]), 4)


def _likelihood(links: list[Link], temperature: float) -> float:
    total = 0.0
    for link, right, is_new in links:
        new = link.new ** (1 / temperature)
        weights = [probability ** (1 / temperature) for _, probability in link.antecedents]
        good = new if is_new else sum(w for w, fits in zip(weights, right, strict=True) if fits)
        total += np.log(good / (new + sum(weights)) + 1e-3)
    return total
