"""Every way in which two versions of one text differ, mention by mention, in words.

Only the stretches that both have worked through are compared.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum

from glozz_io.chains.relations import first_relations
from glozz_io.comparison.disagreements import Match, matches
from glozz_io.comparison.values import differing_values, skipped_features
from glozz_io.document import COREFERENCE_TYPES, Chains, Document, Mention, Span, is_within
from glozz_io.text.coverage import shared_ranges

_CONTEXT, _MEMBERS = 30, 10


class Kind(Enum):
    KEY = "key"
    RESPONSE = "response"
    BOUNDARY = "boundary"
    LINK = "link"
    TYPE = "type"
    FEATURES = "features"
    RELATIONS = "relations"


@dataclass
class Difference:
    """A mention of either version, or of both."""

    spans: list[Span]
    chains: list[list[Span]]
    """Its chain in each version."""
    details: dict[Kind, list[str]] = field(default_factory=dict)
    """Empty if the versions agree on it."""


class _Side:
    """One version's mentions, each known by its two ends."""

    def __init__(self, name: str, document: Document, ranges: list[Span] | None) -> None:
        self.name = name
        self.document = document
        ends = {m.id: (m.start, m.end) for m in document.mentions}
        reached = [m for m in document.mentions if is_within(m.spans[0], ranges)]
        self.mentions = {ends[m.id]: m for m in reversed(reached)}
        self.unchained = {
            span
            for span, mention in self.mentions.items()
            if mention.chain_unknown or not document.annotated.chains
        }
        self.relation_types = {
            ends[source]: relation.type
            for source, relation in first_relations(document).items()
            if source in ends and relation.type != "COREFERENCE"
        }
        self.bridges: defaultdict[Span, set[tuple[str, Span]]] = defaultdict(set)
        for link in document.relations:
            is_bridge = link.type not in COREFERENCE_TYPES and link.source in ends
            if is_bridge and ends.get(link.target) in self.mentions:
                self.bridges[ends[link.source]].add((link.type, ends[link.target]))

    def chains(self, alone: set[Span]) -> Chains:
        spans = {mention.id: span for span, mention in self.mentions.items() if span not in alone}
        chains = [[spans[name] for name in ids if name in spans] for ids in self.document.chains]
        chained = {span for chain in chains for span in chain}
        return [*filter(None, chains), *([span] for span in self.mentions.keys() - chained)]


class Versions:
    """The key and the response, on the same text."""

    def __init__(self, key: Document, response: Document, names: tuple[str, str]) -> None:
        self.names = names
        self._text = key.text
        self._ranges = shared_ranges([key.annotated.ranges, response.annotated.ranges])
        self._key = _Side(names[0], key, self._ranges)
        self._response = _Side(names[1], response, self._ranges)
        versions = [side.mentions.values() for side in (self._key, self._response)]
        self._skipped = set[str]().union(*skipped_features(versions))
        unchained = self._key.unchained | self._response.unchained
        sides = self._key.chains(unchained), self._response.chains(unchained)
        self._matches = matches(*sides)
        self._chain_of = [{span: chain for chain in side for span in chain} for side in sides]
        self._in_key = {match.response: match.key for match in self._matches if match.key}

    def differences(self) -> Iterator[Difference]:
        for match in self._matches:
            ours = match.key and self._key.mentions[match.key]
            theirs = match.response and self._response.mentions[match.response]
            chains = [
                chain_of[span] if span else []
                for chain_of, span in zip(self._chain_of, (match.key, match.response), strict=True)
            ]
            if ours and theirs:
                yield Difference(ours.spans, chains, self._details(match, ours, theirs, chains))
            elif only := ours or theirs:
                yield Difference(only.spans, chains, {Kind.KEY if ours else Kind.RESPONSE: []})

    def unreached(self) -> Iterator[tuple[str, Mention]]:
        for side in (self._key, self._response):
            for mention in side.document.mentions:
                is_own_work = is_within(mention.spans[0], side.document.annotated.ranges)
                if is_own_work and not is_within(mention.spans[0], self._ranges):
                    yield side.name, mention

    def _details(
        self, match: Match, ours: Mention, theirs: Mention, chains: Chains
    ) -> dict[Kind, list[str]]:
        values = self._values(ours, theirs)
        kind = [values.pop("type")] if "type" in values else []
        if ours.referring != theirs.referring:
            kind.append(
                self._both(*("refers" if m.referring else "expletive" for m in (ours, theirs)))
            )
        words = (f"« {self._key.document.text_of(mention)} »" for mention in (ours, theirs))
        is_elided = self._text[slice(*sorted((ours.end, theirs.end)))] in ("'", "’")
        is_same = ours.spans == theirs.spans or (is_elided and ours.start == theirs.start)
        details = {
            Kind.BOUNDARY: [] if is_same else [self._both(*words)],
            Kind.LINK: list(self._antecedents(match, chains)),
            Kind.TYPE: kind,
            Kind.FEATURES: [f"{name}: {said}" for name, said in values.items()],
            Kind.RELATIONS: list(
                self._relations((ours.start, ours.end), (theirs.start, theirs.end))
            ),
        }
        return {kind: lines for kind, lines in details.items() if lines}

    def _values(self, ours: Mention, theirs: Mention) -> dict[str, str]:
        pairs = differing_values(ours, theirs, self._skipped, self._key.document.scheme)
        return {
            name: self._both(one or "nothing", other or "nothing")
            for name, (one, other) in pairs.items()
        }

    def _antecedents(self, match: Match, chains: Chains) -> Iterator[str]:
        for name, before, chain in zip(self.names, match.antecedents or (), chains, strict=False):
            where = f"to {in_context(self._text, before)}" if before else "it opens a chain"
            yield f"{name}: {where}"
            shown = [" ".join(self._text[start:end].split()) for start, end in chain[:_MEMBERS]]
            yield f"   chain of {len(chain)}: {', '.join(shown)}{', …' * (len(chain) > _MEMBERS)}"

    def _relations(self, ours: Span, theirs: Span) -> Iterator[str]:
        one, other = self._key.relation_types.get(ours), self._response.relation_types.get(theirs)
        if one and other and one != other:
            yield self._both(one, other)
        own = self._key.bridges[ours]
        their = {(kind, self._in_key.get(to) or to) for kind, to in self._response.bridges[theirs]}
        for name, links in zip(self.names, (own - their, their - own), strict=True):
            for kind, anchor in sorted(links):
                yield f"Only {name}: {kind} to {in_context(self._text, anchor)}"

    def _both(self, ours: str, theirs: str) -> str:
        return f"{ours} for {self.names[0]}, {theirs} for {self.names[1]}"


def in_context(text: str, span: Span) -> str:
    start, end = span
    left, right = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
    return " ".join(f"…{left}« {text[start:end]} »{right}…".split())
