"""Where a person's work meets a model's scores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from glozz_io.document import Document, Scheme, Span
from glozz_io.scheme.bookkeeping import is_bookkeeping
from model.assisting.evidence import work_of
from model.heads.attributes import TYPE
from model.inference.characters import GivenCast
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

    def with_her_values(self, scheme: Scheme) -> Scheme:
        """Unless the document declares one, the scheme grows with the values that she has used."""
        if self.document.scheme or not self.taught:
            return scheme
        lists = {TYPE: scheme.types} | scheme.features
        for name, value in self.taught.values:
            is_free_text = name in scheme.features and not scheme.features[name]
            if not (is_free_text or is_bookkeeping(name, scheme) or value in lists.get(name, ())):
                lists[name] = [*lists.get(name, ()), value]
        return replace(scheme, types=lists.pop(TYPE), features=lists)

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
        """The labels of `given` are their entities' names, as in INCEpTION."""
        cast = GivenCast(self.document.cast, {m.entity: m.entity for m in given if m.entity})
        return self.scored_text.predict(
            given, detect, worked, floor, extent, adopts, taught=self.taught, cast=cast
        )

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
