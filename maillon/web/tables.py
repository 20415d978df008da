"""A person's work as the editor's tables show it. Offsets count UTF-16 units, as in a browser."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any

from msgspec import Meta, Struct

from glozz_io import Document, Mention
from glozz_io.document import COREFERENCE_TYPES, Span, Vote
from glozz_io.editing.records import Records
from glozz_io.scheme.bookkeeping import NEW
from maillon.corpus.passages import Passages, key_of

Spans = Annotated[list[Span], Meta(min_length=1)]


class OwnMention(Struct):
    """One that a person has drawn, mended or confirmed."""

    spans: Spans
    entity: str | None
    """The id of its entity. None for an expletive, and until a chain is chosen."""
    referring: bool
    type: str | None
    features: dict[str, str]
    predicted: dict[str, str]
    doubtful: bool
    votes: list[Vote]


class Link(Struct):
    """A bridging link, or any other that joins no chains."""

    type: str
    source: str
    target: str


class Hint(Struct):
    """A suggestion whose entity a person has settled, as by a merge."""

    spans: Spans
    entity: str


class Place(Struct):
    """A rejected mention, a mention whose suggested link was declined, or a confirmed passage."""

    spans: Spans


class Pair(Struct):
    """The ids of two entities whose merge was declined, in order."""

    entities: tuple[str, str]


class Remark(Struct):
    """A note. It has one span, which may be empty."""

    spans: Annotated[list[Span], Meta(min_length=1, max_length=1)]
    text: str
    by: str | None


class Casting(Struct):
    """Who a wording is, in the whole corpus. An empty name leaves it to the model."""

    character: Annotated[str, Meta(pattern=r"\A(\S+( \S+)*)?\Z")]


RECORDS: dict[str, type] = {
    "mentions": OwnMention,
    "links": Link,
    "names": str,
    "hints": Hint,
    "rejected": Place,
    "declined_links": Place,
    "declined_merges": Pair,
    "confirmed": Place,
    "notes": Remark,
    "cast": Casting,
}


def without_new(values: dict[str, str]) -> dict[str, str]:
    """It follows from the chains, so the editor never sees it."""
    return {name: value for name, value in values.items() if name != NEW}


class Tables:
    """Of one state of a document. Each maps a key to a record, and is made when it is asked for."""

    def __init__(
        self, document: Document, passages: Passages, cast: Mapping[str, Casting] = {}
    ) -> None:
        self.cast = cast
        """By wording, the rows of the corpus's cast that a person has given or checked."""
        self.document = document
        self.passages = passages
        self._to_units = passages.units.spans_to_units

    def whole(self) -> dict[str, dict[str, Any]]:
        return {name: getattr(self, name) for name in RECORDS}

    def record(self, table: str, key: str) -> object:
        if table == "mentions":  # too many to make for one gesture
            mention = self._records.mentions.get(key)
            return None if mention is None or mention.suggested else self._own(mention)
        return getattr(self, table).get(key)

    @cached_property
    def mentions_at(self) -> dict[tuple[Span, ...], list[Mention]]:
        """By their spans in the document, suggested ones included."""
        found: dict[tuple[Span, ...], list[Mention]] = {}
        for mention in self.document.mentions:
            found.setdefault(tuple(mention.spans), []).append(mention)
        return found

    def own_at(self, spans: list[Span]) -> list[Mention]:
        return [m for m in self.mentions_at.get(tuple(spans), ()) if not m.suggested]

    @cached_property
    def entities(self) -> set[str]:
        return {*self._records.entity_of.values(), *(hint.entity for hint in self.document.hints)}

    @cached_property
    def mentions(self) -> dict[str, OwnMention]:
        return {m.id: self._own(m) for m in self.document.mentions if not m.suggested}

    @cached_property
    def links(self) -> dict[str, Link]:
        mentions = self._records.mentions
        return {
            key: Link(link.type, link.source, link.target)
            for key, link in self._records.relations.items()
            if link.type not in COREFERENCE_TYPES
            and not (mentions[link.source].suggested or mentions[link.target].suggested)
        }

    @property
    def names(self) -> dict[str, str]:
        return self._records.names

    @cached_property
    def hints(self) -> dict[str, Hint]:
        """By the id of the suggestion, or of the mention whose chain is still to be chosen."""
        hints = {}
        for hint in self.document.hints:
            spans = self._to_units(hint.spans)
            ids = (m.id for m in self.own_at(hint.spans) if m.lacks_a_persons_chain)
            hints[next(ids, f"m{self.passages.id_at(hint.spans)}")] = Hint(spans, hint.entity)
        return hints

    @cached_property
    def rejected(self) -> dict[str, Place]:
        """Another program may have marked a rejected place, which must not freeze its mention."""
        rejected = self.document.rejected.mentions
        return self._by_place(spans for spans in rejected if not self.own_at(spans))

    @cached_property
    def declined_links(self) -> dict[str, Place]:
        return self._by_place([span] for span in self.document.rejected.links)

    @cached_property
    def declined_merges(self) -> dict[str, Pair]:
        pairs = ((min(pair), max(pair)) for pair in self.document.rejected.merges)
        return {" ".join(pair): Pair(pair) for pair in pairs}

    @cached_property
    def confirmed(self) -> dict[str, Place]:
        numbers = sorted(self.passages.confirmed(self.document))
        return {str(n): Place(self._to_units([self.passages.spans[n]])) for n in numbers}

    @cached_property
    def notes(self) -> dict[str, Remark]:
        return {n.id: Remark(self._to_units([n.span]), n.text, n.by) for n in self.document.notes}

    @cached_property
    def _records(self) -> Records:
        return Records.of(self.document)

    @cached_property
    def _votes(self) -> dict[str, list[Vote]]:
        found: dict[str, list[Vote]] = {}
        for vote in self.document.votes:
            spans, target = self._to_units(vote.spans), self._to_units(vote.target)
            found.setdefault(vote.mention, []).append(replace(vote, spans=spans, target=target))
        return found

    def _by_place(self, places: Iterable[list[Span]]) -> dict[str, Place]:
        return {key_of(spans): Place(spans) for spans in map(self._to_units, places)}

    def _own(self, mention: Mention) -> OwnMention:
        entity = self._records.entity_of.get(mention.id)
        return OwnMention(
            spans=self._to_units(mention.spans),
            entity=None if mention.lacks_a_persons_chain else entity,
            referring=mention.referring,
            type=mention.type,
            features=without_new(mention.features),
            predicted=without_new(mention.still_predicted()),
            doubtful=mention.doubtful,
            votes=self._votes.get(mention.id, []),
        )
