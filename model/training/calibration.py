"""Turning a trained network's scores into probabilities, on documents that it did not learn."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from glozz_io.document import Document
from model.calibration import Calibration
from model.inference.decoding import choose_spans
from model.inference.prediction import Predictor, ScoredText
from model.training.examples import Example
from model.training.link_calibration import LinkCalibrator
from model.training.overruling import RuleCounts

FEWEST_MENTIONS = 200


def calibrate(predictor: Predictor, documents: list[Document]) -> Calibration:
    """Choose the threshold with the best F1, Platt-scale mentions, and adjust links."""
    plain = Predictor(predictor.engine, cache=predictor.cache)
    detections, linkings, rules = MentionCalibrator(), LinkCalibrator(), RuleCounts()
    for document in documents:
        scored_text = plain.read(document)
        example = Example.of(document, scored_text.view)
        detections.add(scored_text, example)
        linkings.add(scored_text, example)
        rules.add(scored_text, example)
    calibration = detections.scaled(predictor.calibration)
    calibration = replace(calibration, overruled=rules.overruled(calibration.overruled))
    if detections.suffice:
        calibration = replace(calibration, threshold=detections.best_threshold())
    return linkings.adjusted(calibration)


@dataclass
class MentionCalibrator:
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
        chosen = choose_spans(scored_text.span_scores.candidates(example.words_so_far))
        self.spans += [(odds, words in gold) for words, odds in chosen if example.worked[words[0]]]

    def scaled(self, calibration: Calibration) -> Calibration:
        if not self.suffice:
            return calibration
        scale, shift = _platt(*np.array(self.spans).T)
        return replace(calibration, mention_scale=scale, mention_shift=shift)

    def best_threshold(self) -> float:
        log_odds, correct = np.array(sorted(self.spans, reverse=True)).T
        f1 = correct.cumsum() / (self.mentions + np.arange(1, len(correct) + 1))
        return round(float(log_odds[f1.argmax()]) - 0.005, 2)


def _platt(log_odds: NDArray[np.float64], correct: NDArray[np.float64]) -> tuple[float, float]:
    """Logistic regression by Newton's method, with a ridge that keeps it finite."""
    inputs = np.stack([log_odds, np.ones_like(log_odds)], axis=1)
    weights = np.zeros(2)
    for _ in range(25):
        probabilities = (1 + np.tanh(inputs @ weights / 2)) / 2
        curvature = (inputs.T * probabilities * (1 - probabilities)) @ inputs + np.eye(2)
        weights += np.linalg.solve(curvature, inputs.T @ (correct - probabilities) - weights)
    return round(float(weights[0]), 4), round(float(weights[1]), 4)
