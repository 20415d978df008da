"""Chains by majority. They are matched by their members, so their labels do not matter."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field
from itertools import combinations

from glozz_io import Mention
from glozz_io.scheme.relations import is_pronoun
from maillon.campaign.ballots import Ballot, Place, Remarks

Votes = tuple[int | None, ...]
"""For each annotator, the chain that they put a mention in."""


@dataclass(eq=False)
class _Chain:
    """A merged chain, and the chain of each annotator that it stands for."""

    votes: list[int | None]
    places: list[Place] = field(default_factory=list)

    def lead(self, votes: Votes) -> int:
        """The annotators who put such mentions in this chain, less those who keep them out."""
        pairs = zip(votes, self.votes, strict=True)
        return sum(
            1 if ours == theirs else -1 for ours, theirs in pairs if None not in (ours, theirs)
        )


def elect_chains(
    places: Iterable[Place], ballots: list[Ballot], model: Callable[[], Ballot] | None
) -> list[list[Place]]:
    """Mentions that everyone treats alike go together, the least disputed groups first."""
    chains: list[_Chain] = []
    standing_for: defaultdict[tuple[int, int], dict[_Chain, None]] = defaultdict(dict)
    for votes, group in _groups(places, ballots):
        cast = [(voter, chain) for voter, chain in enumerate(votes) if chain is not None]
        leads = {chain: chain.lead(votes) for vote in cast for chain in standing_for[vote]}
        if (chosen := _winner(group, leads, model)) is None:
            chains.append(chosen := _Chain(list(votes)))
        chosen.places += group
        for voter, chain in cast:
            if chosen.votes[voter] in (None, chain):
                chosen.votes[voter] = chain
                standing_for[voter, chain][chosen] = None
    return [sorted(chain.places, key=lambda p: (p[0][0], -p[-1][1])) for chain in chains]


def note_dissent(
    chain: list[Place], ballots: list[Ballot], kept: Container[Place], remarks: Remarks
) -> None:
    """Wherever somebody linked a mention otherwise, say what each annotator did."""
    disputed = {place for ballot in ballots for place in _strays(chain, ballot, kept)}
    for place in sorted(disputed):
        voters = [ballot for ballot in ballots if place in ballot.chain_at]
        own = {ballot: _disputed_mates(place, ballot, voters) for ballot in voters}
        for ballot, mates in own.items():
            chain_mates = [p for p in ballot.chains[ballot.chain_at[place]] if p != place]
            others = [mate for listed in own.values() for mate in listed]
            if not chain_mates:
                verdict = "leaves it alone"
            elif mates or not others:
                verdict = f"links it to {_telling(mates or chain_mates, place, ballot)}"
            else:
                verdict = f"keeps it apart from {_telling(others, place, ballot)}"
            remarks[place].append(f"{ballot.name} {verdict}")


def _disputed_mates(place: Place, ballot: Ballot, voters: list[Ballot]) -> list[Place]:
    """Those that this annotator chains with it, and that another puts elsewhere."""
    return [
        mate
        for mate in ballot.chains[ballot.chain_at[place]]
        if any(mate in v.chain_at and v.chain_at[mate] != v.chain_at[place] for v in voters)
    ]


def _telling(mates: list[Place], place: Place, ballot: Ballot) -> str:
    """The nearest that is no pronoun, since a pronoun does not say which entity is meant."""

    def demerit(mate: Place) -> tuple[bool, int]:
        return is_pronoun(ballot.document, Mention("", list(mate))), abs(mate[0][0] - place[0][0])

    return ballot.quote(min(mates, key=demerit))


def _strays(chain: list[Place], ballot: Ballot, kept: Container[Place]) -> list[Place]:
    if not (own := [place for place in chain if place in ballot.chain_at]):
        return []
    usual = Counter(ballot.chain_at[place] for place in own).most_common(1)[0][0]
    strays = [place for place in own if ballot.chain_at[place] != usual]
    their_chain = {place for place in ballot.chains[ballot.chain_at[own[0]]] if place in kept}
    is_minor_part = 2 * len(their_chain.intersection(own)) <= len(their_chain)
    return [own[0], *strays] if is_minor_part else strays


def _groups(places: Iterable[Place], ballots: list[Ballot]) -> list[tuple[Votes, list[Place]]]:
    """First those whose chains most often go together, from one annotator to another."""
    groups: defaultdict[Votes, list[Place]] = defaultdict(list)
    for place in places:
        groups[tuple(ballot.chain_at.get(place) for ballot in ballots)].append(place)
    support = Counter[object]()
    for votes, members in groups.items():
        support.update(dict.fromkeys(_pairs(votes), len(members)))
    return sorted(groups.items(), key=lambda group: -sum(support[p] for p in _pairs(group[0])))


def _pairs(votes: Votes) -> Iterable[object]:
    return combinations((vote for vote in enumerate(votes) if vote[1] is not None), 2)


def _winner(
    group: list[Place], leads: dict[_Chain, int], model: Callable[[], Ballot] | None
) -> _Chain | None:
    """The chain that these mentions join, or None if they begin one."""
    best = max(leads, key=leads.__getitem__, default=None)
    if best is None or leads[best] < 0:
        return None
    if leads[best] > 0 or not model:
        return best
    chain_at = model().chain_at
    opinions = Counter(chain_at[place] for place in group if place in chain_at)
    backing = {
        chain: sum(opinions[chain_at[place]] for place in chain.places if place in chain_at)
        for chain, lead in leads.items()
        if lead == 0
    }
    return max(backing, key=backing.__getitem__) if any(backing.values()) else None
