"""Turning a trained network's scores into probabilities, on documents that it did not learn."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from glozz_io.document import Document
from model.comparison import scored_chains, within
from model.decoding import Links, choose_spans
from model.evaluation import predicted_chains
from model.metrics import Scores
from model.prediction import Analysis, Predictor
from model.settings import Calibration
from model.training.examples import Example

FEWEST_MENTIONS = 200
LINK_SHIFTS = (0.0, 0.5, -0.5, 1.0, -1.0, 1.5)


def calibrate(predictor: Predictor, documents: list[Document]) -> Calibration:
    """Choose the threshold with the best F1, Platt-scale mentions, and temper links."""
    plain = Predictor(predictor.engine)
    spans: list[tuple[float, bool]] = []
    links: list[tuple[Links, list[bool], bool]] = []
    mentions = 0
    for document in documents:
        example, analysis = Example.of(document), plain.read(document)
        gold = {target.words for target in example.targets}
        mentions += len(gold)
        spans += [
            (log_odds, words in gold)
            for words, log_odds in choose_spans(analysis.reading.candidates())
            if example.worked[words[0]]
        ]
        chained = [target for target in example.targets if target.entity is not None]
        found = analysis.linking.links([target.words for target in chained])
        seen: set[int | None] = set()
        for target, link in zip(chained, found, strict=True):
            right = [chained[n].entity == target.entity for n, _ in link.antecedents]
            links.append((link, right, target.entity not in seen))
            seen.add(target.entity)
    calibration = predictor.calibration
    if mentions >= FEWEST_MENTIONS and len({right for _, right in spans}) == 2:
        log_odds, correct = np.array(sorted(spans, reverse=True)).T
        f1 = correct.cumsum() / (mentions + np.arange(1, len(correct) + 1))
        scale, shift = _platt(log_odds, correct)
        threshold = round(float(log_odds[f1.argmax()]) - 0.005, 2)
        calibration = replace(
            calibration, threshold=threshold, mention_scale=scale, mention_shift=shift
        )
    if len(links) >= FEWEST_MENTIONS:
        temperatures = [n / 10 for n in range(6, 31)]
        best = max(temperatures, key=lambda temperature: _likelihood(links, temperature))
        calibration = replace(calibration, link_temperature=best)
    return calibration


def fit_link_shift(predictor: Predictor, documents: list[Document]) -> Calibration:
    """Another campaign's chains can be longer or shorter, which tuning corrects only in part."""
    scores = {shift: Scores() for shift in LINK_SHIFTS}
    for document in documents:
        if document.annotated.chains and not any(m.chain_unknown for m in document.mentions):
            reading, ranges = predictor.read(document).reading, document.annotated.ranges
            key = within(scored_chains(document), ranges)
            for shift, score in scores.items():
                analysis = Analysis(reading, replace(predictor.calibration, link_shift=shift))
                score.add(key, within(predicted_chains(analysis.predict()), ranges))
    return replace(predictor.calibration, link_shift=max(scores, key=lambda s: scores[s].conll))


def _platt(log_odds: NDArray[np.float64], correct: NDArray[np.float64]) -> tuple[float, float]:
    """Logistic regression by Newton's method, with a ridge that keeps it finite."""
    inputs = np.stack([log_odds, np.ones_like(log_odds)], axis=1)
    weights = np.zeros(2)
    for _ in range(25):
        probabilities = (1 + np.tanh(inputs @ weights / 2)) / 2
        curvature = (inputs.T * probabilities * (1 - probabilities)) @ inputs + np.eye(2)
        weights += np.linalg.solve(curvature, inputs.T @ (correct - probabilities) - weights)
    return round(float(weights[0]), 4), round(float(weights[1]), 4)


def _likelihood(links: list[tuple[Links, list[bool], bool]], temperature: float) -> float:
    total = 0.0
    for link, right, is_new in links:
        new = link.new ** (1 / temperature)
        weights = [probability ** (1 / temperature) for _, probability in link.antecedents]
        good = new if is_new else sum(w for w, fits in zip(weights, right, strict=True) if fits)
        total += np.log(good / (new + sum(weights)) + 1e-3)
    return total
