"""Relations by majority. A link points at an entity, through any of its undisputed mentions."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass

from glozz_io import Relation
from glozz_io.document import COREFERENCE_TYPES
from maillon.campaign.merging.ballots import Ballot, Place
from maillon.campaign.merging.votes import Disputes


@dataclass(frozen=True)
class Drawn:
    """One annotator's relation."""

    source: Place
    target: Place
    relation: Relation


_TYPED_COREFERENCE = COREFERENCE_TYPES - {"COREFERENCE"}
_Votes = dict[str, Drawn]
"""For one link, by annotator."""
_End = int | Place
"""A merged chain, or a mention that may yet leave its chain."""


def elect_links(
    ballots: list[Ballot], kept: Container[Place], settled: dict[Place, int], disputes: Disputes
) -> Iterator[Drawn]:
    def end(place: Place) -> _End:
        is_shared = all(place in b.chain_at for b in ballots if b.covers(place))
        return settled.get(place, place) if is_shared else place

    by_source: defaultdict[_End, defaultdict[tuple[str, _End, int], _Votes]]
    by_source = defaultdict(lambda: defaultdict(dict))
    for ballot in ballots:
        repeats = Counter[tuple[_End, str, _End]]()
        for link in _links(ballot):
            source, kind, target = key = end(link.source), link.relation.type, end(link.target)
            by_source[source][kind, target, repeats[key]][ballot.name] = link
            repeats[key] += 1
    for links in by_source.values():
        yield from _winners(list(links.values()), ballots, kept, disputes)


def elect_coreference(
    ballots: list[Ballot], chains: list[list[Place]], disputes: Disputes
) -> list[Drawn]:
    """A typed relation that does not fit the merged chains is led to its chain's first mention."""
    chain_at = {place: number for number, chain in enumerate(chains) for place in chain}
    relations: list[Drawn] = []
    redirected: dict[Place, Drawn] = {}
    for (place, _), own in _coreference_votes(ballots).items():
        if place not in chain_at:
            continue
        kinds = {annotator: link.relation.type for annotator, link in own.items()}
        if len(set(kinds.values())) > 1:
            disputes.add(place, "value", feature="relation", values=kinds)
        winner = Counter(kinds.values()).most_common(1)[0][0]
        fitting = {
            annotator: link
            for annotator, link in own.items()
            if link.relation.type == winner
            and chain_at.get(link.source) == chain_at.get(link.target)
        }
        if fitting:
            described = {name: link for name, link in fitting.items() if link.relation.features}
            relations.append(next(iter((described or fitting).values())))
            _note_features(relations[-1], described, disputes)
        elif place != (first := chains[chain_at[place]][0]):
            redirected[place] = Drawn(place, first, Relation("", winner, "", ""))
    sources = {link.source for link in relations}
    return relations + [link for place, link in redirected.items() if place not in sources]


def _coreference_votes(ballots: list[Ballot]) -> dict[tuple[Place, int], _Votes]:
    """By the later of its two mentions, since some point forwards, and by rank on that mention."""
    votes: defaultdict[tuple[Place, int], _Votes] = defaultdict(dict)
    for ballot in ballots:
        ranks = Counter[Place]()
        typed = [r for r in ballot.document.relations if r.type in _TYPED_COREFERENCE]
        for link in _drawn(ballot, typed):
            later = max(link.source, link.target)
            votes[later, ranks[later]][ballot.name] = link
            ranks[later] += 1
    return votes


def _links(ballot: Ballot) -> Iterator[Drawn]:
    relations = ballot.document.relations
    return _drawn(ballot, [link for link in relations if link.type not in COREFERENCE_TYPES])


def _drawn(ballot: Ballot, relations: list[Relation]) -> Iterator[Drawn]:
    for link in relations:
        if link.source != link.target:
            yield Drawn(ballot.places[link.source], ballot.places[link.target], link)


def _winners(
    links: list[_Votes], ballots: list[Ballot], kept: Container[Place], disputes: Disputes
) -> list[Drawn]:
    """Of one entity's links. Of tied ones, one annotator's stay: a mixture is nobody's."""
    won, tied = [], []
    for votes in links:
        link = next(iter(votes.values()))
        voters = sum(b.name in votes or b.covers_link(link.source, link.target) for b in ballots)
        has_ends = link.source in kept and link.target in kept
        if len(votes) < voters or not has_ends:
            disputes.add(link.source, "link", link.target, link=link.relation.type, by=list(votes))
        _note_features(link, votes, disputes)
        if has_ends and 2 * len(votes) > voters:
            won.append(votes)
        elif has_ends and 2 * len(votes) == voters:
            tied.append(votes)
    won += [votes for votes in tied if next(iter(tied[0])) in votes]
    return [next(iter(votes.values())) for votes in won]


def _note_features(link: Drawn, votes: _Votes, disputes: Disputes) -> None:
    features = {annotator: own.relation.features for annotator, own in votes.items()}
    for name in sorted({name for own in features.values() for name in own}):
        values = {annotator: own.get(name, "") for annotator, own in features.items()}
        if len(set(values.values())) > 1:
            disputes.add(
                link.source,
                "value",
                link.target,
                link=link.relation.type,
                feature=name,
                values=values,
            )
