"""Telling a person's work from the model's, in a document that was pre-annotated.

The document carries its original, in which the model's mentions are suggested. Whatever differs
from that is an edit. Maillon's editor notes which passages were worked through. In another editor,
a stretch between two edits that lie close together counts so. What the annotator left standing
there, they agree with. The rest is still the model's opinion.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from glozz_io.document import Document, Span
from glozz_io.editing.authorship import has_suggestions
from glozz_io.formats.inception import layers
from glozz_io.formats.inception.cas.structures import Cas
from glozz_io.formats.inception.original import shown_links, shown_mentions, shown_values
from glozz_io.formats.inception.progress import Progress
from glozz_io.text.coverage import worked_ranges

LONGEST_GAP_BETWEEN_EDITS = 100
"""In words. The model makes a mistake about every fifteen."""
_Item = tuple[tuple[Span, ...], Hashable]
"""An annotation, for comparing: the spans that it involves, and all that it says of them."""


@dataclass(frozen=True)
class Edits:
    """The spans on which a person changed something, and the stretches that they worked through."""

    spans: set[Span]
    worked: list[Span]

    def __bool__(self) -> bool:
        return bool(self.spans or self.worked)


@dataclass(frozen=True, eq=False)
class PreAnnotation:
    """What the model put in a document, as the project's layers showed it."""

    items: Counter[_Item]
    spans: set[Span]
    labels: dict[Span, str]
    """The label of each chain, by the span of its first mention."""

    @classmethod
    def of(cls, original: Document) -> PreAnnotation | None:
        """None if the original's annotations are a person's."""
        return cls.shown_in(original) if has_suggestions(original) else None

    @classmethod
    def shown_in(cls, original: Document) -> PreAnnotation:
        """Whoever made its annotations."""
        values = shown_values(original)
        spans = {mention.id: mention.spans[0] for mention in shown_mentions(original)}
        items = Counter[_Item](
            ((span,), frozenset(values[name].items()) if name in values else layers.EXPLETIVE)
            for name, span in spans.items()
        )
        items.update(((spans[r.source], spans[r.target]), r.type) for r in shown_links(original))
        firsts = [
            chain[0] for chain in original.chains if layers.ENTITY in values.get(chain[0], ())
        ]
        labels = {spans[name]: values[name][layers.ENTITY] for name in firsts}
        return cls(items, set(spans.values()), labels)

    def edits(self, cas: Cas, progress: Progress | None) -> Edits:
        now = Counter(_items(cas))
        changed = (now - self.items) + (self.items - now)
        spans = {span for involved, _ in changed for span in involved}

        def guess() -> list[Span]:
            return worked_ranges(cas.text, spans, LONGEST_GAP_BETWEEN_EDITS, fewest=1)

        return Edits(spans, progress.worked(cas.text, guess) if progress else guess())


def _items(cas: Cas) -> Iterator[_Item]:
    features = set(layers.own_features(cas, layers.MENTION))
    for item in layers.confirmed(cas, layers.MENTION):
        values = ((name, x) for name, x in item.features.items() if x and name in features)
        yield (item.span,), frozenset(values)
    for item in layers.confirmed(cas, layers.EXPLETIVE):
        yield (item.span,), layers.EXPLETIVE
    for item in layers.confirmed(cas, layers.PIECE):
        yield (item.span,), layers.PIECE
    for layer, feature in layers.arc_layers(cas, layers.MENTION).items():
        for arc in layers.confirmed(cas, layer):
            ends = (cas.get(arc.features.get(end)) for end in (layers.SOURCE, layers.TARGET))
            yield tuple(end.span for end in ends if end), arc.features.get(feature or "")
