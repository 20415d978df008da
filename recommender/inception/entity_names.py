"""The label that each mention would give to an entity that it began.

INCEpTION remembers a rejection by span and label, so a span's name must not change. The spans
that the model detects are therefore named first, whatever the annotator has drawn.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from glozz_io.document import Span
from glozz_io.formats.inception.pre_annotation import PreAnnotation
from glozz_io.scheme.entity_labels import Labeller
from model.inference.prediction import ScoredText


class EntityNames:
    """The names in one text, which are kept from one request to the next."""

    def __init__(self, text: str) -> None:
        self.labeller = Labeller(text)
        self._named_for: tuple[range, float, PreAnnotation | None] | None = None
        self._detected: dict[Span, str] = {}

    def of_detected(
        self,
        scored_text: ScoredText,
        words: range,
        floor: float,
        pre_annotation: PreAnnotation | None,
    ) -> dict[Span, str]:
        if self._named_for != (words, floor, pre_annotation):
            self._named_for = words, floor, pre_annotation
            found = scored_text.detect(words, floor)
            spans = [scored_text.view.character_span(span) for span, _ in found]
            self._detected = self.extended(pre_annotation.labels if pre_annotation else {}, spans)
        return self._detected

    def extended(
        self, names: dict[Span, str], spans: Iterable[Span], taken: Iterable[str] = ()
    ) -> dict[Span, str]:
        """`names`, and a name that is still free for each of the other spans."""
        names, used = dict(names), {*names.values(), *taken}
        for span in sorted(spans, key=lambda span: (span[1], span[0])):
            if span not in names:
                names[span] = self.labeller.label(span, used)
                used.add(names[span])
        return names

    def is_made_from(self, label: str, span: Span) -> bool:
        return re.sub(r"\+\d*", "", label) == self.labeller.label(span, set())
