"""Finding the rules of grammar that a corpus's conventions break."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from model.inference.grammar import FORBIDDING, TYING
from model.inference.prediction import ScoredText
from model.training.examples import Example

FEWEST_PAIRS = 8
MOST_BROKEN, MOST_TIES_BROKEN = 0.12, 0.25
"""A tie only weighs, so it may be wrong more often than a rule that forbids."""


@dataclass
class RuleCounts:
    """By rule, the annotated pairs that break it, under True, and those that keep it."""

    pairs: defaultdict[str, Counter[bool]] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, scored_text: ScoredText, example: Example) -> None:
        if scored_text.span_scores.engine.is_paper_preset:
            return
        chained = [target for target in example.targets if target.entity is not None]
        phrases = scored_text.span_scores.phrases([target.words for target in chained])
        for rule in (*FORBIDDING, *TYING):
            self.pairs[rule.__name__].update(
                (chained[earlier].entity == chained[later].entity) != (rule in TYING)
                for earlier, later in rule(example.view, phrases)
            )

    def overruled(self, so_far: Collection[str]) -> tuple[str, ...]:
        """A rule that has had few occasions stays as it was."""
        found = []
        for rule in (*FORBIDDING, *TYING):
            counts, most = (
                self.pairs[rule.__name__],
                MOST_TIES_BROKEN if rule in TYING else MOST_BROKEN,
            )
            is_broken = counts[True] > 1 + most * counts.total()  # one may be a slip
            if is_broken if counts.total() >= FEWEST_PAIRS else rule.__name__ in so_far:
                found.append(rule.__name__)
        return tuple(found)
