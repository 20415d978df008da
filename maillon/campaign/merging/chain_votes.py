"""Chains by majority. They are matched by their members, so their labels do not matter."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import combinations

from maillon.campaign.merging.ballots import Ballot, Place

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
    for votes, group in voting_groups(places, ballots):
        cast = [(voter, chain) for voter, chain in enumerate(votes) if chain is not None]
        leads = {chain: chain.lead(votes) for vote in cast for chain in standing_for[vote]}
        if (chosen := _winner(group, leads, model)) is None:
            chains.append(chosen := _Chain(list(votes)))
        chosen.places += group
        for voter, chain in cast:
            if chosen.votes[voter] in (None, chain):
                chosen.votes[voter] = chain
                standing_for[voter, chain][chosen] = None
    return [sorted(chain.places) for chain in chains]


def voting_groups(
    places: Iterable[Place], ballots: list[Ballot]
) -> list[tuple[Votes, list[Place]]]:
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
