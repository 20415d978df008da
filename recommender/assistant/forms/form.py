"""What the forms of suggestion share: entity labels, feature values and arcs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from glozz_io import Mention
from glozz_io.chains.relations import relation_type
from model.assisting.assisted_text import AssistedText
from model.inference.decoding import Choice
from model.inference.prediction import Extent, PredictedMention, ScoredText
from recommender.assistant.forms.entity_names import EntityNames
from recommender.inception.annotator_state import AnnotatorState
from recommender.inception.protocol import Task
from recommender.inception.suggestions import Suggestion

MOST_LABELS = 3
CLOSE = 0.6
"""An alternative is offered when it has this share of the best label's probability."""
LONGEST_QUOTE = 50


@dataclass
class Form(ABC):
    """Makes one form of suggestion, for one request."""

    text: AssistedText
    extent: Extent
    names: EntityNames
    task: Task
    state: AnnotatorState

    @abstractmethod
    def suggest(self) -> list[Suggestion]: ...

    @property
    def scored_text(self) -> ScoredText:
        return self.text.scored_text

    @property
    def _floor(self) -> float:
        calibration, is_correcting = self.scored_text.calibration, self.state.pre_annotation
        return calibration.near_miss_floor if is_correcting else calibration.suggestion_floor

    def _own(self, mention: PredictedMention) -> Mention | None:
        return None if mention.given is None else self.state.document.mentions[mention.given]

    def _suggestion(
        self, mention: PredictedMention, label: str, probability: float, why: str
    ) -> Suggestion:
        own = self._own(mention)
        span = self.state.marked[own.id] if own else mention.span
        return Suggestion(span, label, round(mention.score * probability, 4), why, None, bool(own))

    def _reason(self, choice: Choice, mentions: list[PredictedMention]) -> str:
        if choice.antecedent is None:
            return "First mention of this entity, which is a new one"
        return f"Refers back to {self._quote(mentions[choice.antecedent])}"

    def _quote(self, mention: PredictedMention) -> str:
        words = " ".join(self.state.document.text[slice(*mention.span)].split())
        return f"« {words if len(words) <= LONGEST_QUOTE else words[:LONGEST_QUOTE] + '…'} »"

    def _relation_type(self, mention: PredictedMention, antecedent: PredictedMention) -> str:
        return relation_type(
            self.state.document, *map(self.scored_text.parsed, (mention, antecedent))
        )


def close_choices(choices: list[Choice]) -> Iterator[Choice]:
    """The decision, and the alternatives that nearly won. None outscores the decision."""
    best = choices[0]
    yield best
    for choice in choices[1:MOST_LABELS]:
        if choice.probability >= CLOSE * best.probability:
            yield choice._replace(probability=min(choice.probability, best.probability))
