"""Annotators' versions as votes. A mention is known by its place in the text."""

from __future__ import annotations

from collections import defaultdict

from glozz_io import Document
from glozz_io.document import Span, is_within

Place = tuple[Span, ...]
Remarks = defaultdict[Place, list[str]]
"""For each mention that was not unanimous, who said what."""


class Ballot:
    """One annotator's version, or the model's."""

    def __init__(self, name: str, document: Document) -> None:
        self.name = name
        self.document = document
        self.mentions = {tuple(m.spans): m for m in reversed(document.mentions)}
        self.places = {m.id: tuple(m.spans) for m in document.mentions}
        self.chains = [
            [tuple(m.spans) for m in entity.mentions if not m.chain_unknown]
            for entity in (document.entities if document.annotated.chains else ())
        ]
        self.chain_at = {place: n for n, chain in enumerate(self.chains) for place in chain}

    def covers(self, place: Place) -> bool:
        return place in self.mentions or is_within(place[0], self.document.annotated.ranges)

    def quote(self, place: Place) -> str:
        return f"« {' … '.join(self.document.text[start:end] for start, end in place)} »"
