"""What the forms of suggestion share: entity labels, feature values and arcs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

from glozz_io import Mention
from glozz_io.chains.relations import relation_type
from model.assisting.assisted_text import AssistedText
from model.heads.attributes import REFERRING
from model.inference.decoding import Choice
from model.inference.prediction import Extent, PredictedMention, ScoredText
from model.memory import MENTION, OPENS_ENTITY, Reason
from model.memory.examples import NO, YES
from recommender.assistant.forms.entity_names import EntityNames
from recommender.inception.annotator_state import AnnotatorState
from recommender.inception.explanations import Briefing
from recommender.inception.protocol import Task
from recommender.inception.suggestions import Suggestion

MOST_LABELS = 3
CLOSE = 0.6
"""An alternative is offered when it has this share of the best label's probability."""
LONGEST_QUOTE = 50
ON_MENTIONS = MENTION, REFERRING
ON_ENTITIES = *ON_MENTIONS, OPENS_ENTITY
_WHAT_SHE_DID = {
    (MENTION, YES): "You marked {}",
    (REFERRING, YES): "You marked {}",
    (OPENS_ENTITY, YES): "You began a new entity with {}",
    (OPENS_ENTITY, NO): "You chose an earlier entity for {}",
}


@dataclass
class Form(ABC):
    """Makes one form of suggestion, for one request."""

    text: AssistedText
    extent: Extent
    names: EntityNames
    task: Task
    state: AnnotatorState
    briefing: Briefing = field(default_factory=Briefing)
    """What `suggest` has found besides, for Maillon's editor."""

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
        """A hint is given too, after the annotator's mentions."""
        marked = self.state.document.mentions
        is_marked = mention.given is not None and mention.given < len(marked)
        return marked[mention.given or 0] if is_marked else None

    def _suggestion(
        self, mention: PredictedMention, label: str, probability: float, why: str
    ) -> Suggestion:
        own = self._own(mention)
        span = self.state.marked[own.id] if own else mention.span
        return Suggestion(span, label, round(mention.score * probability, 4), why, None, bool(own))

    def _reasons(
        self, mentions: list[PredictedMention], questions: Collection[str]
    ) -> list[Reason | None]:
        """Only those that bear on what this form suggests."""
        reasons = self.text.reasons(mentions, self._floor)
        return [reason if reason and reason.question in questions else None for reason in reasons]

    def _reason(self, choice: Choice, mentions: list[PredictedMention]) -> str:
        if choice.antecedent is None:
            return "First mention of this entity, which is a new one"
        return f"Refers back to {self._quote(mentions[choice.antecedent])}"

    def _quote(self, mention: PredictedMention) -> str:
        return _quoted(self.state.document.text[slice(*mention.span)])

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


def with_reason(suggestion: Suggestion, reason: Reason | None) -> Suggestion:
    """It quotes the correction that changed it."""
    if reason is None:
        return suggestion
    gesture = _WHAT_SHE_DID.get((reason.question, reason.answer), "You chose this for {}")
    sentence = f". {gesture.format(_quoted(reason.correction.wording))}, which is like it"
    return replace(suggestion, explanation=suggestion.explanation + sentence, reason=reason)


def _quoted(wording: str) -> str:
    words = " ".join(wording.split())
    return f"« {words if len(words) <= LONGEST_QUOTE else words[:LONGEST_QUOTE] + '…'} »"
