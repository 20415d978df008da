"""One annotation from several. The majority decides.

A mention on which the votes tie is kept, as doubtful: removing one takes a key, and finding one
again takes a reading. The model breaks the other ties.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from itertools import combinations

from glozz_io import Coverage, Document, Mention, Relation
from glozz_io.document import COREFERENCE_TYPES, VOTES, Span, is_within, join_touching, set_chains
from glozz_io.scheme.ancor import new_value
from glozz_io.scheme.relations import complete_relations
from model.inference.loaded_model import Model

Place = tuple[Span, ...]
Signature = tuple[int | None, ...]
"""For each annotator, the chain that they put a mention in."""


class _Side:
    """One annotator's version, by the places of its mentions."""

    def __init__(self, name: str, document: Document) -> None:
        self.name, self.document = name, document
        self.mentions = {tuple(m.spans): m for m in reversed(document.mentions)}
        self.places = {m.id: tuple(m.spans) for m in document.mentions}
        known = {
            m.id for m in document.mentions if document.annotated.chains and not m.chain_unknown
        }
        self.chains = [[self.places[n] for n in chain if n in known] for chain in document.chains]
        self.chain_of = {place: n for n, chain in enumerate(self.chains) for place in chain}

    def covers(self, place: Place) -> bool:
        return place in self.mentions or is_within(place[0], self.document.annotated.ranges)


def merge_versions(versions: dict[str, Document], model: Callable[[], Model] | None) -> Document:
    """`model` loads a model, and is called only if there is a tie."""
    return _Merge(versions, model).run()


class _Merge:
    """The state of one merging, which is run once."""

    def __init__(self, versions: dict[str, Document], model: Callable[[], Model] | None) -> None:
        self.sides = [_Side(name, document) for name, document in versions.items()]
        self.first, self._model = self.sides[0].document, model
        self.remarks: defaultdict[Place, list[str]] = defaultdict(list)
        self.kept: dict[Place, Mention] = {}

    def run(self) -> Document:
        places = sorted({place for side in self.sides for place in side.mentions})
        self.kept = {place: self._mention(place) for place in places if self._is_kept(place)}
        for number, mention in enumerate(self.kept.values(), 1):
            mention.id = f"m{number}"
        self._report_dropped([place for place in places if place not in self.kept])
        chains, stated = self._chains(), [side.document.annotated.ranges for side in self.sides]
        worked = join_touching(self.first.text, (span for own in stated for span in own or ()))
        merged = replace(self.first, mentions=list(self.kept.values()), relations=self._links())
        merged.annotated, merged.annotator = (
            Coverage(ranges=None if None in stated else worked),
            None,
        )
        for chain in chains:
            self._describe(chain)
        for place, remarks in self.remarks.items():
            self.kept[place].doubtful, self.kept[place].metadata[VOTES] = True, "; ".join(remarks)
        set_chains(merged, [[self.kept[place].id for place in chain] for chain in chains])
        merged.relations = complete_relations(merged)
        return merged

    def _is_kept(self, place: Place) -> bool:
        voters = [side for side in self.sides if side.covers(place)]
        against = [side.name for side in voters if place not in side.mentions]
        is_kept = len(voters) >= 2 * len(against)
        if is_kept and against:
            self.remarks[place].append(f"not marked by {', '.join(against)}")
        return is_kept

    def _mention(self, place: Place) -> Mention:
        versions = {s.name: s.mentions[place] for s in self.sides if place in s.mentions}
        votes: defaultdict[str, dict[str, str]] = defaultdict(dict)
        predicted: dict[str, str] = {}
        for annotator, mention in versions.items():
            predicted = mention.still_predicted() | predicted
            for name, value in _values(mention).items():
                votes[name][annotator] = value
        predicted = {name: value for name, value in predicted.items() if name not in votes}
        values = {name: self._elect(place, name, own) for name, own in votes.items()} | predicted
        kind, referring = values.pop("type", None), values.pop("referring") == "yes"
        return Mention("", list(place), kind, referring, values, predicted=predicted)

    def _elect(self, place: Place, name: str, votes: dict[str, str]) -> str:
        if len(set(votes.values())) == 1:
            return next(iter(votes.values()))
        if name != "NEW":  # which follows from the chains
            self.remarks[place].append(f"{name}: {_said(votes)}")
        counts = Counter(votes.values())
        best = [value for value in counts if counts[value] == max(counts.values())]
        opinion = self._detected.mentions.get(place) if best[1:] and self._model else None
        return next((x for x in best if opinion and x == _values(opinion).get(name)), best[0])

    def _report_dropped(self, dropped: list[Place]) -> None:
        """On the next mention, or the lead would never see them."""
        kept = list(self.kept)
        for place in dropped if kept else ():
            names = ", ".join(side.name for side in self.sides if place in side.mentions)
            near = kept[max(0, (rank := bisect_left(kept, place)) - 1) : rank + 1]
            nearest = min(near, key=lambda other: abs(other[0][0] - place[0][0]))
            self.remarks[nearest].append(f"left out {self._quote(place)}, marked by {names}")

    def _chains(self) -> list[list[Place]]:
        """Mentions that everyone treats alike go together, the least disputed groups first."""
        groups: defaultdict[Signature, list[Place]] = defaultdict(list)
        for place in (place for place, mention in self.kept.items() if mention.referring):
            groups[tuple(side.chain_of.get(place) for side in self.sides)].append(place)
        unchained = groups.pop((None,) * len(self.sides), [])
        for place in unchained:
            self.kept[place].chain_unknown = True
        support = Counter[object]()
        for signature, members in groups.items():
            support.update(dict.fromkeys(_pairs(signature), len(members)))
        chains: list[tuple[list[int | None], list[Place]]] = []
        holders: defaultdict[tuple[int, int | None], set[int]] = defaultdict(set)
        for signature in sorted(groups, key=lambda s: -sum(support[pair] for pair in _pairs(s))):
            known = [(n, chain) for n, chain in enumerate(signature) if chain is not None]
            leads = {c: _lead(signature, chains[c][0]) for item in known for c in holders[item]}
            chosen = self._choose(groups[signature], leads, {c: chains[c][1] for c in leads})
            if chosen is None:
                chosen = len(chains)
                chains.append((list(signature), []))
            chains[chosen][1].extend(groups[signature])
            for side, chain in known:
                if chains[chosen][0][side] in (None, chain):
                    chains[chosen][0][side] = chain
                    holders[side, chain].add(chosen)
        return [sorted(places, key=lambda p: (p[0][0], -p[-1][1])) for _, places in chains]

    def _choose(
        self, places: list[Place], leads: dict[int, int], chains: dict[int, list[Place]]
    ) -> int | None:
        """The chain that these mentions join, or None if they begin one."""
        best = max(leads, key=leads.__getitem__, default=None)
        if best is None or leads[best] < 0:
            return None
        if leads[best] > 0 or not self._model:
            return best
        return self._break_tie(places, {n: chains[n] for n in leads if leads[n] == 0})

    def _break_tie(self, places: list[Place], tied: dict[int, list[Place]]) -> int | None:
        chain_of = self._linked.chain_of
        opinions = Counter(chain_of[place] for place in places if place in chain_of)
        backing = {
            number: sum(opinions[chain_of[place]] for place in chain if place in chain_of)
            for number, chain in tied.items()
        }
        return max(backing, key=backing.__getitem__) if any(backing.values()) else None

    def _describe(self, chain: list[Place]) -> None:
        """Name it, and say who linked a mention otherwise."""
        labels = (s.mentions[p].entity for p in chain for s in self.sides if p in s.mentions)
        label = next(iter(Counter(filter(None, labels)).most_common(1)), (None, 0))[0]
        for place in chain:
            mention = self.kept[place]
            mention.entity = label
            if mention.features.get("NEW") != "UNK":
                mention.derive("NEW", new_value(place == chain[0], mention.type))
        for side in self.sides:
            own = [place for place in chain if place in side.chain_of]
            numbers = [side.chain_of[place] for place in own]
            usual = max(counts := Counter(numbers), key=counts.__getitem__, default=None)
            strays = [p for p, number in zip(own, numbers, strict=True) if number != usual]
            if own and not self._majority_of(side, side.chain_of[own[0]], set(own)):
                strays = list(dict.fromkeys([own[0], *strays]))
            for place in strays:
                mates = [p for p in side.chains[side.chain_of[place]] if p != place]
                mate = min(mates, key=lambda p: abs(p[0][0] - place[0][0]), default=None)
                where = f"links it to {self._quote(mate)}" if mate else "leaves it alone"
                self.remarks[place].append(f"{side.name} {where}")

    def _majority_of(self, side: _Side, number: int, members: set[Place]) -> bool:
        """Whether these are most of that annotator's chain."""
        kept = [place for place in side.chains[number] if place in self.kept]
        return 2 * sum(place in members for place in kept) > len(kept)

    def _links(self) -> list[Relation]:
        """The bridging links that half of the annotators drew."""
        drawn: defaultdict[tuple[str, Place, Place], dict[str, Relation]] = defaultdict(dict)
        for side in self.sides:
            for link in (r for r in side.document.relations if r.type not in COREFERENCE_TYPES):
                a, b = side.places.get(link.source, ()), side.places.get(link.target, ())
                if a in self.kept and b in self.kept:
                    drawn[link.type, a, b][side.name] = link
        links: list[Relation] = []
        for (kind, source, target), votes in drawn.items():
            voters = sum(side.covers(source) for side in self.sides)
            if len(votes) < voters:
                self.remarks[source].append(
                    f"{kind} to {self._quote(target)}: only {', '.join(votes)}"
                )
            if 2 * len(votes) >= voters:
                ends, link = (
                    (self.kept[source].id, self.kept[target].id),
                    next(iter(votes.values())),
                )
                links.append(Relation(f"b{len(links) + 1}", kind, *ends, link.features))
        return links

    def _quote(self, place: Place) -> str:
        return f"« {' … '.join(self.first.text[a:b] for a, b in place)} »"

    @cached_property
    def _detected(self) -> _Side:
        return self._opinion([])

    @cached_property
    def _linked(self) -> _Side:
        return self._opinion(self.kept.values())

    def _opinion(self, mentions: Iterable[Mention]) -> _Side:
        assert self._model is not None
        given = replace(self.first, mentions=list(mentions), chains=[], relations=[])
        return _Side("model", self._model().annotate(given, keep_mentions=bool(given.mentions)))


def _values(mention: Mention) -> dict[str, str]:
    return mention.confirmed_values() | {"referring": "yes" if mention.referring else "no"}


def _said(votes: dict[str, str]) -> str:
    return ", ".join(f"{value} ({annotator})" for annotator, value in votes.items())


def _pairs(signature: Signature) -> Iterable[object]:
    return combinations((item for item in enumerate(signature) if item[1] is not None), 2)


def _lead(signature: Signature, chain: list[int | None]) -> int:
    """The annotators who put the two together, less those who part them."""
    return sum(
        1 if a == b else -1 for a, b in zip(signature, chain, strict=True) if None not in (a, b)
    )
