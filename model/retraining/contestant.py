"""A model on trial, with the memory of corrections that it would have in use."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from glozz_io.document import Document
from glozz_io.editing.authorship import worked_part
from model.assisting.evidence import work_of
from model.assisting.examples import examples_among
from model.inference.prediction import Predictor, ScoredText
from model.memory import Memory, Taught, Work


class Contestant:
    """Its memory is taught by the worked stretches of `taught_by`, and by nothing outside them."""

    def __init__(self, predictor: Predictor, taught_by: Sequence[Document] = ()) -> None:
        self._predictor, self._memory = predictor, Memory("on trial")
        parts = list(map(worked_part, taught_by))
        self._parts = {part.text: part for part in parts}
        self._examples = examples_among(parts)
        self._lesson = cache(
            lambda rank: self._examples[rank].lesson(predictor, self._memory.model)
        )

    def read(self, document: Document) -> tuple[ScoredText, Taught | None]:
        scored_text = self._predictor.read(document)
        if not self._examples:
            return scored_text, None
        others = (n for n, other in enumerate(self._examples) if other.work.text != document.text)
        memory = self._memory.open(scored_text, "", document.text, map(self._lesson, others))
        own = work_of(self._parts[document.text]) if document.text in self._parts else Work()
        return scored_text, memory.taught(Work(own.stretches, own.mentions)) or None
