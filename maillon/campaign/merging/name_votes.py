"""Entities' names by majority. A label that only tells chains apart, such as "M12", is no name."""

from __future__ import annotations

from collections import Counter

from glozz_io.chains.labels import given_name
from maillon.campaign.merging.ballots import Ballot, Place
from maillon.campaign.merging.chain_disputes import Anchors
from maillon.campaign.merging.votes import Disputes


def elect_labels(
    chains: list[list[Place]], ballots: list[Ballot], settled: dict[Place, int]
) -> list[str | None]:
    """One for each merged chain. A name stays with the settled part of the chain that bore it."""
    taken = {label for place in settled for label in _labels(place, ballots)}
    labels = []
    for chain in chains:
        given = [x for place in chain if place in settled for x in _labels(place, ballots)]
        free = [x for place in chain for x in _labels(place, ballots) if x not in taken]
        counts = Counter(given or free)
        labels.append(max(counts, key=lambda x: (bool(given_name(x)), counts[x]), default=None))
    return labels


def note_name_disputes(
    ballots: list[Ballot], anchors: Anchors, label_at: dict[Place, str | None], disputes: Disputes
) -> None:
    """Once for each entity. An annotator who names no entity at all has no vote."""
    voters = [ballot for ballot in ballots if any(map(given_name, ballot.labels))]
    disputed = set()
    for ballot in voters:
        for number, chain in enumerate(ballot.chains):
            if not chain:
                continue
            place = anchors.of_chain(ballot, number)[0]
            own, merged = given_name(ballot.labels[number]), given_name(label_at.get(place))
            # An entity that has to be made again may lose its name, or keep another's.
            is_made_again = place not in anchors.settled
            if own != merged or (own and is_made_again):
                disputed.add(place)
    for place in sorted(disputed):
        votes = {
            b.name: given_name(b.labels[b.chain_at[place]]) for b in voters if place in b.chain_at
        }
        disputes.add(place, "name", values=votes)


def _labels(place: Place, ballots: list[Ballot]) -> list[str]:
    labels = (b.labels[b.chain_at[place]] for b in ballots if place in b.chain_at)
    return [label for label in labels if label]
