"""Where a person's work meets a model's scores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from glozz_io.document import Document, Span
from model.inference.prediction import (
    Extent,
    GivenMention,
    PredictedMention,
    Prediction,
    ScoredText,
)


@dataclass(frozen=True)
class AssistedText:
    """One model's scores for a text, and one state of a person's work on it.

    The scores are shared by all who have that text. Whatever follows from the work belongs here.
    """

    scored_text: ScoredText
    document: Document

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
        return self.scored_text.predict(given, detect, worked, floor, extent, adopts)

    def mentions(
        self, given: Sequence[GivenMention], extent: Extent, floor: float
    ) -> list[PredictedMention]:
        """Without their entities."""
        return self.scored_text.mentions(given, floor=floor, extent=extent)
