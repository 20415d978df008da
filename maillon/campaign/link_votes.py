"""Relations by majority. A link points at an entity, through any of its mentions."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from glozz_io import Mention, Relation
from glozz_io.document import COREFERENCE_TYPES, Span
from glozz_io.scheme.relations import first_relations
from maillon.campaign.ballots import Ballot, Place, Remarks


@dataclass(frozen=True)
class _Drawn:
    """One annotator's link."""

    source: Place
    target: Place
    relation: Relation


_Votes = dict[str, _Drawn]
"""For one link, by annotator."""


def elect_links(
    ballots: list[Ballot],
    kept: Mapping[Place, Mention],
    chains: list[list[Place]],
    remarks: Remarks,
) -> Iterator[Relation]:
    firsts = {place: place for place in kept} | {p: chain[0] for chain in chains for p in chain}
    by_source: defaultdict[Place, defaultdict[tuple[str, Place], _Votes]]
    by_source = defaultdict(lambda: defaultdict(dict))
    for ballot in ballots:
        for link in _drawn(ballot):
            if link.source in kept and link.target in kept:
                votes = by_source[firsts[link.source]][link.relation.type, firsts[link.target]]
                votes.setdefault(ballot.name, link)
    winners = (
        next(iter(votes.values()))
        for links in by_source.values()
        for votes in _winners(list(links.values()), ballots, remarks)
    )
    for number, link in enumerate(winners, 1):
        ends = kept[link.source].id, kept[link.target].id
        yield Relation(f"b{number}", link.relation.type, *ends, link.relation.features)


def elect_relation_types(
    ballots: list[Ballot], chains: list[list[Place]], remarks: Remarks
) -> dict[Span, str]:
    """The type of each mention's relation to its antecedent, where annotators gave one."""
    later = {place for chain in chains for place in chain[1:]}
    votes: defaultdict[Place, dict[str, str]] = defaultdict(dict)
    for ballot in ballots:
        for name, relation in first_relations(ballot.document).items():
            if relation.type != "COREFERENCE" and ballot.places.get(name) in later:
                votes[ballot.places[name]][ballot.name] = relation.type
    for place, own in votes.items():
        if len(set(own.values())) > 1:
            remarks[place].append(f"relation: {said(own)}")
    return {place[0]: Counter(own.values()).most_common(1)[0][0] for place, own in votes.items()}


def said(votes: dict[str, str]) -> str:
    return ", ".join(f"{value} ({annotator})" for annotator, value in votes.items())


def _drawn(ballot: Ballot) -> Iterator[_Drawn]:
    for link in ballot.document.relations:
        ends = [ballot.places[name] for name in (link.source, link.target) if name in ballot.places]
        if link.type not in COREFERENCE_TYPES and ends[1:] and not link.doubtful:
            yield _Drawn(ends[0], ends[1], link)


def _winners(links: list[_Votes], ballots: list[Ballot], remarks: Remarks) -> list[_Votes]:
    """Of one entity's links. Of tied ones, one annotator's stay: a mixture is nobody's."""
    won, tied = [], []
    for votes in links:
        link = next(iter(votes.values()))
        voters = sum(ballot.covers(link.source) for ballot in ballots)
        if len(votes) < voters:
            target = ballots[0].quote(link.target)
            remarks[link.source].append(
                f"{link.relation.type} to {target}: only {', '.join(votes)}"
            )
        if 2 * len(votes) > voters:
            won.append(votes)
        elif 2 * len(votes) == voters:
            tied.append(votes)
    return won + [votes for votes in tied if next(iter(tied[0])) in votes]
