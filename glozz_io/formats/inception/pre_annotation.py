"""Telling a person's work from the model's, in a document that was pre-annotated.

The document carries its original, in which the model's mentions are suggested. Whatever differs
from that is an edit. A stretch between two edits that lie close together has been worked through:
what the annotator left standing there, they agree with. The rest is still the model's opinion.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from glozz_io.document import Document, Span, is_within
from glozz_io.editing.derived import relations_of
from glozz_io.formats.inception import layers
from glozz_io.formats.inception.cas.structures import Cas
from glozz_io.formats.inception.original import shown_links, shown_mentions, shown_values
from glozz_io.scheme.bookkeeping import new_value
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
        if not any(mention.has_a_models_chain for mention in original.mentions):
            return None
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

    def edits(self, cas: Cas) -> Edits:
        now = Counter(_items(cas))
        changed = (now - self.items) + (self.items - now)
        spans = {span for involved, _ in changed for span in involved}
        return Edits(spans, worked_ranges(cas.text, spans, LONGEST_GAP_BETWEEN_EDITS, fewest=1))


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


def keep_suggestions(corrected: Document, original: Document, edits: Edits) -> None:
    """What the model made stays its own, unless it was edited or lies in a worked stretch."""
    before = {mention.id: mention for mention in original.mentions}
    for mention in corrected.mentions:
        is_seen = mention.spans[0] in edits.spans or is_within(mention.spans[0], edits.worked)
        known = None if is_seen else before.get(mention.id)
        mention.suggested = bool(known and known.suggested)
        mention.chain_suggested = bool(known and known.chain_suggested)
    corrected.relations = relations_of(corrected, completes=False, settled=())


def take_as_finished(document: Document) -> None:
    """Whoever finishes a document agrees with the mentions and chains that they left standing."""
    for mention in document.mentions:
        mention.suggested = mention.chain_suggested = False
    document.relations = relations_of(document, completes=False, settled=())


def forget_outdated(
    corrected: Document, original: Document, edits: Edits, relation_types: dict[Span, str]
) -> None:
    """The model's NEW and relation type follow from its chains, and go when those are corrected.

    A mention that was edited is no longer in doubt, whether or not its mark was cleared.
    """
    shown = shown_values(original)
    entities_before = original.entity_by_mention()
    for entity in corrected.entities:
        for mention in (mention for mention in entity.mentions if mention.id in shown):
            span, before = mention.spans[0], shown[mention.id]
            mention.doubtful &= span not in edits.spans
            if entities_before[mention.id].first.id != entity.first.id:
                if relation_types.get(span) == before.get(layers.RELATION_TYPE):
                    relation_types.pop(span, None)
                if "NEW" in before and mention.features.get("NEW") == before["NEW"]:
                    mention.derive("NEW", new_value(mention is entity.first, mention.type))
