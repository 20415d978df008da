"""Annotators' versions as votes. A mention is known by its place in the text."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from glozz_io import Document, Mention
from glozz_io.document import Span, is_within, mention_order


class Place(NamedTuple):
    """Places sort in the order in which the editor goes through mentions."""

    order: Span
    spans: tuple[Span, ...]
    twin: int
    """How many mentions of the same version come before it on these very words."""

    @property
    def start(self) -> int:
        return self.spans[0][0]


class Ballot:
    """One annotator's version, or the model's."""

    def __init__(self, name: str, document: Document) -> None:
        self.name = name
        self.document = document
        self.places = _places(document)
        self.mentions = {self.places[mention.id]: mention for mention in document.mentions}
        entities = document.entities if document.annotated.chains else []
        self.chains = [
            sorted(self.places[m.id] for m in entity.mentions if not m.chain_unknown)
            for entity in entities
        ]
        self.labels = [entity.name for entity in entities]
        self.chain_at = {place: n for n, chain in enumerate(self.chains) for place in chain}

    def covers(self, place: Place) -> bool:
        return place in self.mentions or is_within(place.spans[0], self.document.annotated.ranges)


def _places(document: Document) -> dict[str, Place]:
    """By id. Twins are told apart by their chains, since their order in a file means nothing."""
    chain_starts = {
        mention.id: mention_order(entity.first)
        for entity in document.entities
        for mention in entity.mentions
    }

    def chain_start(mention: Mention) -> Span:
        return chain_starts.get(mention.id, mention_order(mention))

    places = {}
    seen = Counter[tuple[Span, ...]]()
    for mention in sorted(document.mentions, key=chain_start):
        spans = tuple(mention.spans)
        places[mention.id] = Place(mention_order(mention), spans, seen[spans])
        seen[spans] += 1
    return places
