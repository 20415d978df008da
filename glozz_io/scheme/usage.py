"""Finding the scheme that documents follow."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace

from glozz_io.document import COREFERENCE_TYPES, Document, Mention, RelationTypes, Scheme
from glozz_io.scheme.bookkeeping import NEW, is_bookkeeping
from glozz_io.scheme.declaration import SAME_ENTITY, shipped_scheme

MOST_VALUES = 30
"""A feature that has more is free text."""
_ENOUGH = 20
"""Mentions, to tell what a feature is from its values."""
_NEARLY_ALWAYS = 0.97
_BRIDGING = re.compile("assoc|bridg|pont", re.IGNORECASE)
_MEMBER = re.compile("memb|split|group", re.IGNORECASE)
_ONESELF = "je", "j'", "j’"


def scheme_of(documents: Iterable[Document], usual: Scheme | None = None) -> Scheme:
    """The declared one, with whatever else they use. `usual` is the model's."""
    return Usage(documents).scheme(usual)


def following(documents: Iterable[Document], scheme: Scheme) -> list[Document]:
    return [replace(document, scheme=scheme) for document in documents]


def scheme_of_labels(labels: Mapping[str, Sequence[str]]) -> Scheme:
    """A model's, from the values that it knows for the type and for each feature."""
    usage = Usage()
    for name in labels.keys() - {"referring"}:
        usage.values[name].update(dict.fromkeys(labels[name], _ENOUGH))
    usage.values = defaultdict(Counter, sorted(usage.values.items()))
    scheme = usage.scheme()
    for name in scheme.features.keys() & labels.keys():  # however many values it has
        scheme.features[name] += [x for x in labels[name] if x not in scheme.features[name]]
    return scheme


def relation_types_of(names: Iterable[str], usual: RelationTypes) -> RelationTypes:
    """Each under the kind that its name suggests. Without any link, the usual ones are offered."""
    names = list(dict.fromkeys(names))
    links = [n for n in names if n not in COREFERENCE_TYPES and not SAME_ENTITY.fullmatch(n)]
    if set(links) <= set(usual.links):
        return deepcopy(usual)
    bridging = sorted(filter(_BRIDGING.search, links), key=len)
    found = RelationTypes(
        list(usual.coreference),
        bridging=next(iter(bridging), ""),
        pronoun_bridging=next((name for name in bridging[1:] if "pro" in name.lower()), ""),
        member=next(filter(_MEMBER.search, links), ""),
    )
    found.other = [name for name in links if name not in found.links]
    return found


@dataclass
class UsageCounts:
    """What a `Usage` has counted, in a form that can be stored."""

    values: dict[str, dict[str, int]]
    signs: dict[str, dict[str, int]]
    relations: list[str]
    chained_speakers: dict[bool, int]


class Usage:
    """What documents use, counted one document at a time."""

    def __init__(self, documents: Iterable[Document] = ()) -> None:
        self.values: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """By feature, or under "type"."""
        self.documents = 0
        self._declared: Scheme | None = None
        self._relations: dict[str, None] = {}
        self._signs: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._chained_speakers: Counter[bool] = Counter()
        for document in documents:
            self.add(document)

    def declare(self, scheme: Scheme | None) -> None:
        self._declared = scheme

    def counting(self, documents: Iterable[Document]) -> Iterator[Document]:
        """The same documents, each counted as it goes by."""
        for document in documents:
            self.add(document)
            yield document

    def add(self, document: Document) -> None:
        self.documents += 1
        self._declared = self._declared or document.scheme
        self._relations |= dict.fromkeys(relation.type for relation in document.relations)
        self.add_values(document.mentions)
        if not document.scheme:
            self._look_for_signs(document)

    def counts(self) -> UsageCounts:
        return UsageCounts(
            dict(self.values), dict(self._signs), list(self._relations), self._chained_speakers
        )

    def include(self, counts: UsageCounts) -> None:
        for own, other in ((self.values, counts.values), (self._signs, counts.signs)):
            for name, counted in other.items():
                own[name].update(counted)
        self._relations |= dict.fromkeys(counts.relations)
        self._chained_speakers.update(counts.chained_speakers)

    def add_values(self, mentions: Iterable[Mention]) -> None:
        for mention in mentions:
            for name, value in mention.values().items():
                if value:
                    self.values[name][value] += 1

    def scheme(self, usual: Scheme | None = None) -> Scheme:
        usual = usual or shipped_scheme()
        bookkeeping = [
            name for name in self.values if name != "type" and self._is_bookkeeping(name)
        ]
        scheme = deepcopy(self._declared) or self._undeclared(usual, bookkeeping)
        scheme.types += [x for x in sorted(self.values.get("type", ())) if x not in scheme.types]
        for name in (name for name in self.values if name not in ("type", *bookkeeping)):
            is_listed = name in scheme.features
            listed = scheme.features.setdefault(name, [])
            if listed or (not is_listed and self._is_closed(name)):
                listed += [value for value in sorted(self.values[name]) if value not in listed]
        links = relation_types_of(self._relations, RelationTypes()).links
        scheme.relations.other += [name for name in links if name not in scheme.relations.links]
        return scheme

    def _undeclared(self, usual: Scheme, bookkeeping: list[str]) -> Scheme:
        own = [name for name in self.values if name != "type" and name not in bookkeeping]
        shared = [name for name in own if self._fits(name, usual.features.get(name, []))]
        has_its_types = "type" not in self.values or self._fits("type", usual.types)
        if has_its_types and (shared or not any(map(self._is_closed, own))):
            scheme = deepcopy(usual)
            for name in scheme.features.keys() & set(own) - set(shared):
                scheme.features[name] = sorted(self.values[name])[:MOST_VALUES]
        else:
            known = [NEW] * (NEW in self.values and NEW in usual.features) + shared
            scheme = Scheme(features={name: list(usual.features[name]) for name in known})
        scheme.bookkeeping = [name for name in bookkeeping if not is_bookkeeping(name)]
        scheme.relations = relation_types_of(self._relations, usual.relations)
        chained = self._chained_speakers
        scheme.chain_speakers = chained[True] >= _ENOUGH / 4 and chained[True] > chained[False]
        return scheme

    def _fits(self, name: str, listed: list[str]) -> bool:
        return 2 * sum(self.values[name][value] for value in listed) > self.values[name].total()

    def _is_closed(self, name: str) -> bool:
        counts = self.values[name]
        are_repeated = counts.total() < _ENOUGH or 2 * len(counts) <= counts.total()
        are_short = all(len(value.split()) <= 3 for value in counts)
        quotes = 2 * self._signs[name]["its own words"] > counts.total()
        return len(counts) <= MOST_VALUES and are_repeated and are_short and not quotes

    def _is_bookkeeping(self, name: str) -> bool:
        if self._declared or is_bookkeeping(name):
            return is_bookkeeping(name, self._declared)
        signs, total = self._signs[name], self.values[name].total()
        nearly_all = _NEARLY_ALWAYS * total
        names_chains = signs["its chain's alone"] >= nearly_all and signs["in another chain"] > 0
        tells_firsts = signs["first or not"] >= nearly_all and len(self.values[name]) > 1
        return signs["its speaker"] >= nearly_all or (
            total >= _ENOUGH and (names_chains or tells_firsts)
        )

    def _look_for_signs(self, document: Document) -> None:
        """Of features that only repeat the chains, the speakers or the words."""
        starts = [utterance.start for utterance in document.utterances]

        def speaker_of(mention: Mention) -> str | None:
            rank = bisect_right(starts, mention.start)
            return document.utterances[rank - 1].speaker if rank else None

        holders: defaultdict[tuple[str, str], list[tuple[int, bool]]] = defaultdict(list)
        entities = document.entities
        for entity in entities:
            for mention in entity.mentions:
                words, speaker = document.text_of(mention).lower(), speaker_of(mention)
                if speaker and words in _ONESELF and not mention.chain_unknown:
                    self._chained_speakers[len(entity.mentions) > 1] += 1
                for name, value in mention.features.items():
                    holders[name, value].append((entity.number, mention is entity.first))
                    if value == speaker:
                        self._signs[name]["its speaker"] += 1
                    elif value[2:] and value.lower() in words:
                        self._signs[name]["its own words"] += 1
        for (name, _), held in holders.items():
            chains, are_first = map(set, zip(*held, strict=True))
            is_whole_chain = len(chains) == 1 and len(held) == len(entities[min(chains)].mentions)
            self._signs[name]["its chain's alone"] += len(held) * is_whole_chain
            self._signs[name]["in another chain"] += min(chains) > 0
            has_chains = len(entities) < len(document.mentions) - _ENOUGH / 4
            self._signs[name]["first or not"] += len(held) * (has_chains and len(are_first) == 1)
