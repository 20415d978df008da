"""Fitting the two numbers that stand between a scorer and its chains."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace

from model.calibration import Calibration
from model.inference.decoding import EntityKey, Links, as_chains, decode_chains
from model.inference.prediction import ScoredText
from model.scoring.metrics import LONGEST_CHAINS, Scores
from model.training.examples import Example

FEWEST_TO_TEMPER, FEWEST_TO_DECODE = 200, 2_000
"""Mentions. CoNLL is noisier than a likelihood."""
TEMPERATURES = [n / 10 for n in range(6, 31)]
SHIFTS = (0.0, 0.3, 0.6, -0.3)
"""Of those that score alike, the earlier is taken."""


@dataclass
class LinkCalibrator:
    """For each annotated text, the scorer's links between its gold mentions, and their entities."""

    texts: list[tuple[list[Links], list[EntityKey]]] = field(default_factory=list)

    def add(self, scored_text: ScoredText, example: Example) -> None:
        chained = {t.words: t.entity for t in example.targets if t.entity is not None}
        self.texts.append((scored_text.link_scores.links([*chained]), [*chained.values()]))

    def adjusted(self, calibration: Calibration) -> Calibration:
        """The likeliest temperature, then the bonus for a new entity that gives the best chains."""
        mentions = sum(len(links) for links, _ in self.texts)
        if mentions >= FEWEST_TO_TEMPER:
            calibration = replace(
                calibration, link_temperature=max(TEMPERATURES, key=self._likelihood)
            )
        if mentions < FEWEST_TO_DECODE:
            return calibration
        choices = (replace(calibration, new_entity_shift=shift) for shift in SHIFTS)
        return max(choices, key=lambda choice: round(self._merit(choice), 3))

    def _likelihood(self, temperature: float) -> float:
        total, calibration = 0.0, Calibration(link_temperature=temperature)
        for links, entities in self.texts:
            seen: set[EntityKey] = set()
            for link, entity in zip(_weighted(links, calibration), entities, strict=True):
                right = sum(weight for n, weight in link.antecedents if entities[n] == entity)
                whole = link.new + sum(weight for _, weight in link.antecedents)
                total += math.log((right if entity in seen else link.new) / whole + 1e-3)
                seen.add(entity)
        return total

    def _merit(self, calibration: Calibration) -> float:
        """CoNLL alone would pay for fusing the main characters."""
        scores = Scores()
        for links, entities in self.texts:
            decoded = decode_chains(_weighted(links, calibration), {})
            found = [choices[0].entity for choices in decoded.choices]
            scores.add_chains(as_chains(enumerate(entities)), as_chains(enumerate(found)))
        return (scores.conll + scores[LONGEST_CHAINS].f1) / 2


def _weighted(links: list[Links], calibration: Calibration) -> list[Links]:
    """In proportion to the probabilities that a model with this calibration would give."""
    power, gain = 1 / calibration.link_temperature, math.exp(calibration.new_entity_shift)
    return [
        Links(gain * link.new**power, [(n, p**power) for n, p in link.antecedents])
        for link in links
    ]
