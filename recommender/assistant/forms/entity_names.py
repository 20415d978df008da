"""The label that each mention would give to an entity that it began.

INCEpTION remembers a rejection by span and label, so a span's name must not change. The spans
that the model detects are therefore named first, whatever the annotator has drawn. One that begins
a chain, as the model sees the bare text, is named after that chain's best mention.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from glozz_io.chains.labels import Labeller
from glozz_io.document import Span
from glozz_io.formats.inception.pre_annotation import PreAnnotation
from model.inference.decoding import EntityKey
from model.inference.prediction import Extent, PredictedMention, ScoredText

NAMING_WORDS = 1000
"""How far on a chain's best mention is sought. Reading more of a text then changes few names."""


class EntityNames:
    """The names in one text, which are kept from one request to the next."""

    def __init__(self, text: str, scored_text: ScoredText) -> None:
        self.labeller = Labeller(text, scored_text.parsed_span)
        self._plain_label = cache(lambda span: self.labeller.label(span, set()))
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
            names = pre_annotation.labels if pre_annotation else {}
            namesakes = {} if pre_annotation else self._namesakes(scored_text, words, floor)
            self._detected = self.extended(names, spans, namesakes=namesakes)
        return self._detected

    def extended(
        self,
        names: dict[Span, str],
        spans: Iterable[Span],
        taken: Iterable[str] = (),
        namesakes: Mapping[Span, Span] = {},
    ) -> dict[Span, str]:
        """`names`, and a name that is still free for each of the other spans."""
        names, used = dict(names), {*names.values(), *taken}
        for span in sorted(spans, key=lambda span: (span[1], span[0])):
            if span not in names:
                names[span] = self.labeller.label(namesakes.get(span, span), used)
                used.add(names[span])
        return names

    def is_made_from(self, label: str, span: Span) -> bool:
        return re.sub(r"\+\d*", "", label) == self._plain_label(span)

    def _namesakes(self, scored_text: ScoredText, words: range, floor: float) -> dict[Span, Span]:
        chains: defaultdict[EntityKey, list[PredictedMention]] = defaultdict(list)
        for mention in scored_text.predict(floor=floor, extent=Extent(words)).mentions:
            chain = chains[mention.choices[0].entity]
            if not chain or mention.words[0] - chain[0].words[0] < NAMING_WORDS:
                chain.append(mention)
        return {
            chain[0].span: self.labeller.namesake([mention.span for mention in chain])
            for chain in chains.values()
        }
