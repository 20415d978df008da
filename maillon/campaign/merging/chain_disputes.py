"""Which mentions of the merged chains are in dispute, and what each annotator did with them.

The settled mentions are chained as every annotator chained them. Any annotator's chains are
therefore restored by moving the others alone, one at a time.
"""

from __future__ import annotations

from collections import defaultdict
from functools import cache

from glozz_io.chains.relations import is_pronoun
from maillon.campaign.merging.ballots import Ballot, Place
from maillon.campaign.merging.chain_votes import voting_groups
from maillon.campaign.merging.votes import Disputes, nearest


def settled_mentions(chains: list[list[Place]], ballots: list[Ballot]) -> dict[Place, int]:
    """With the number of their merged chain. The largest groups stay, so that few are doubts."""
    groups = [
        (number, [vote for vote in enumerate(votes) if vote[1] is not None], places)
        for number, chain in enumerate(chains)
        for votes, places in voting_groups(chain, ballots)
    ]
    groups.sort(key=lambda group: _precedence(group[2], ballots))
    merged_chain: dict[tuple[int, int | None], int] = {}
    own_chain: dict[tuple[int, int], int | None] = {}
    settled: dict[Place, int] = {}
    for number, votes, places in groups:
        if all(
            merged_chain.get((voter, own), number) == number
            and own_chain.get((voter, number), own) == own
            for voter, own in votes
        ):
            merged_chain |= dict.fromkeys(votes, number)
            own_chain |= {(voter, number): own for voter, own in votes}
            settled |= dict.fromkeys(places, number)
    return settled


def _precedence(group: list[Place], ballots: list[Ballot]) -> tuple[int, int, Place]:
    """Of two groups of one size, the one that unsettles fewer other mentions comes first."""
    first = group[0]
    rivals = sum(len(b.chains[b.chain_at[first]]) for b in ballots if first in b.chain_at)
    return -len(group), rivals, first


class Anchors:
    """For each chain of each annotator, the mentions through which the others can be joined."""

    def __init__(self, settled: dict[Place, int], disputes: Disputes) -> None:
        self.settled = settled
        self._disputes = disputes
        self.of_chain = cache(self._of_chain)

    def nearest(self, place: Place, ballot: Ballot) -> Place:
        return nearest(self.of_chain(ballot, ballot.chain_at[place]), place)

    def _of_chain(self, ballot: Ballot, number: int) -> list[Place]:
        """Its settled mentions, or else the first that an adjudicator meets."""
        chain = ballot.chains[number]
        settled = [place for place in chain if place in self.settled]
        # Neither a pronoun nor a twin says which entity is meant.
        single = [p for p in settled if not p.twin and p._replace(twin=1) not in ballot.mentions]
        nouns = [p for p in single if not is_pronoun(ballot.document, ballot.mentions[p])]
        return nouns or single or settled or [min(chain, key=self._disputes.turn)]


def note_chain_disputes(
    ballots: list[Ballot], anchors: Anchors, kept: set[Place], disputes: Disputes
) -> None:
    voters: defaultdict[Place, list[Ballot]] = defaultdict(list)
    for ballot in ballots:
        for place in ballot.chain_at.keys() - anchors.settled.keys():
            voters[place].append(ballot)
    for place in sorted(voters, key=disputes.turn):
        targets = {ballot: anchors.nearest(place, ballot) for ballot in voters[place]}
        for ballot, target in targets.items():
            own = ballot.chain_at[place]
            if target != place:
                disputes.add(place, "joined", target, by=[ballot.name])
            elif place in kept:  # Otherwise it opens a chain as soon as it is marked.
                strangers = (
                    other for other in targets.values() if ballot.chain_at.get(other) != own
                )
                # Outside her confirmed passages, she may have seen suggestions in its chain.
                if len(ballot.chains[own]) == 1 and ballot.has_worked_through(place):
                    disputes.add(place, "alone", by=[ballot.name])
                else:
                    stranger = next(strangers, None)
                    disputes.add(
                        place, "apart" if stranger else "opened", stranger, by=[ballot.name]
                    )
