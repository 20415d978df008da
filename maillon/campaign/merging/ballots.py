"""Annotators' versions as votes. A mention is known by its place in the text."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from glozz_io import Coverage, Document, Mention
from glozz_io.document import Span, is_within, mention_order, unused_id
from glozz_io.editing.authorship import persons_work
from glozz_io.editing.draft import Draft


class Place(NamedTuple):
    """Places sort in the order in which the editor goes through mentions."""

    order: Span
    spans: tuple[Span, ...]
    twin: int
    """How many mentions of the same version come before it on these very words."""

    @property
    def start(self) -> int:
        return self.spans[0][0]

    @property
    def end(self) -> int:
        return self.spans[-1][1]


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
        self.entities = [entity.id for entity in entities]
        self.chain_at = {place: n for n, chain in enumerate(self.chains) for place in chain}
        self.doubts = {place for place, mention in self.mentions.items() if mention.doubtful}
        self._rejected = set(map(tuple, document.rejected.mentions))

    @classmethod
    def of_person(cls, name: str, document: Document) -> Ballot:
        """No suggestion votes, but for those that she put in an entity: they vote on chains."""
        work = persons_work(document)
        if not (work.annotated.mentions or work.mentions):  # she has only left notes
            work.annotated = Coverage(ranges=[])
        if not work.hints:
            return cls(name, work)
        draft = Draft(work)
        own = {tuple(mention.spans): mention for mention in work.mentions}
        for hint in work.hints:
            if not (mention := own.get(tuple(hint.spans))):
                key = unused_id(f"hint{len(draft.mentions)}", draft.mentions)
                draft.put(Mention(key, hint.spans, suggested=True), hint.entity)
            elif mention.chain_unknown:
                draft.assign(mention.id, hint.entity)
        return cls(name, replace(draft.finish().document, annotated=work.annotated))

    def covers(self, place: Place) -> bool:
        """Whether she has decided if these words are a mention."""
        is_decided = place in self.mentions or place.spans in self._rejected
        return is_decided or self.has_worked_through(place)

    def has_worked_through(self, place: Place) -> bool:
        return is_within(place.spans[0], self.document.annotated.ranges)

    def has_marked(self, place: Place) -> bool:
        return place in self.mentions and not self.mentions[place].suggested

    def covers_link(self, source: Place, target: Place) -> bool:
        is_declined = source.spans[0] in self.document.rejected.links
        is_hinted = any(p in self.mentions and not self.has_marked(p) for p in (source, target))
        return is_declined or (self.covers(source) and self.covers(target) and not is_hinted)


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
