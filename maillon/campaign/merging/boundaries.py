"""Annotators who marked one mention with different boundaries have one dispute, and not two.

`editor/inception/boundaries.js` has the same rule. One table of annotators tests both.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from glozz_io.chains.relations import POSSESSIVES
from maillon.campaign.merging.ballots import Ballot, Place

Rivals = dict[Place, list[Ballot]]
"""The places that one mention was given, each with those who chose it."""


def rival_boundaries(ballots: list[Ballot]) -> list[Rivals]:
    """Of the mentions that at least half of the annotators marked, with whatever boundaries."""
    every = {place for ballot in ballots for place in ballot.mentions}
    twins = {place.spans for place in every if place.twin}
    markers = {place: [b for b in ballots if place in b.mentions] for place in sorted(every)}
    disputed = [
        place
        for place, marking in markers.items()
        if len(marking) < len(ballots)
        and place.spans not in twins
        and all(ballot.has_marked(place) for ballot in marking)
    ]
    group_of = {place: {place: markers[place]} for place in disputed}
    for _, one, other in sorted(_likenesses(disputed, ballots[0].document.text)):
        joined = group_of[one] | group_of[other]
        voters = [ballot for marking in joined.values() for ballot in marking]
        has_one_each = len(set(voters)) == len(voters)
        if has_one_each and all(ballot.covers(place) for ballot in voters for place in joined):
            group_of |= dict.fromkeys(joined, joined)
    groups = (group for place, group in group_of.items() if place == min(group))
    return [g for g in groups if len(g) > 1 and 2 * sum(map(len, g.values())) >= len(ballots)]


def elected_place(rivals: Rivals, model: Callable[[], Ballot] | None) -> Place:
    most = max(map(len, rivals.values()))
    best = [place for place in sorted(rivals) if len(rivals[place]) == most]
    detected = model().mentions if model and len(best) > 1 else {}
    return next((place for place in best if place in detected), best[0])


def moved(ballot: Ballot, places: dict[Place, Place]) -> Ballot:
    """With these mentions on the elected words, so that all else about them can be compared."""
    if places.keys().isdisjoint(ballot.mentions):
        return ballot
    mentions = [
        replace(mention, spans=list(places.get(place, place).spans))
        for place, mention in ballot.mentions.items()
    ]
    return Ballot(ballot.name, replace(ballot.document, mentions=mentions))


def _likenesses(places: list[Place], text: str) -> Iterator[tuple[float, Place, Place]]:
    """Two that begin alike, or share half of their stretch. The likeliest sort first."""
    for rank, one in enumerate(places):
        for later in range(rank + 1, len(places)):
            other = places[later]
            if other.start >= one.end:
                break
            share = (min(one.end, other.end) - other.start) / (max(one.end, other.end) - one.start)
            is_possessive = (
                text[other.start : other.end].lower() in POSSESSIVES
            )  # "sa" in "sa sœur"
            if not is_possessive and (one.start == other.start or share >= 0.5):
                yield -share, one, other
