"""Where a person's work meets a model's scores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from glozz_io.document import Document, Span
from model.assisting.evidence import work_of
from model.inference.prediction import (
    Extent,
    GivenMention,
    PredictedMention,
    Prediction,
    ScoredText,
)
from model.memory import Reason, Taught, TextMemory, Work


@dataclass(frozen=True)
class AssistedText:
    """One model's scores for a text, and one state of a person's work on it.

    The scores are shared by all who have that text. Whatever follows from the work belongs here.
    """

    scored_text: ScoredText
    document: Document
    memory: TextMemory | None = None
    """The person's own, opened on these scores. Without it, nothing is learned."""

    @cached_property
    def work(self) -> Work:
        return work_of(self.document)

    @cached_property
    def taught(self) -> Taught | None:
        """None while there is nothing to learn from."""
        return (self.memory and self.memory.taught(self.work)) or None

    def predict(
        self,
        given: Sequence[GivenMention],
        extent: Extent,
        *,
        detect: bool = True,
        worked: Sequence[Span] = (),
        floor: float | None = None,
        adopts: bool = True,
    ) -> Prediction:
        return self.scored_text.predict(given, detect, worked, floor, extent, adopts, self.taught)

    def mentions(
        self, given: Sequence[GivenMention], extent: Extent, floor: float
    ) -> list[PredictedMention]:
        """Without their entities."""
        return self.scored_text.mentions(given, floor=floor, extent=extent, taught=self.taught)

    def reasons(
        self, mentions: Sequence[PredictedMention], floor: float | None = None
    ) -> list[Reason | None]:
        """For each mention of a prediction with this `floor`, the correction that changed it."""
        return self.taught.reasons(mentions, floor) if self.taught else [None] * len(mentions)
