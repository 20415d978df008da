"""Who said what about a mention, wherever the annotators differed.

The votes say enough to restore any annotator's version, if they are followed in the text's order.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass

from maillon.campaign.merging.ballots import Place


@dataclass
class Marked:
    """Some annotators marked the mention, and others passed over it."""

    by: list[str]
    not_by: list[str]


@dataclass
class LeftOut:
    """Only a minority marked the mention."""

    marked_by: list[str]


@dataclass
class Doubted:
    by: list[str]


@dataclass
class Joined:
    """An annotator put the mention in the chain of another."""

    annotator: str
    other: Place


@dataclass
class Opened:
    """An annotator began a chain with the mention."""

    annotator: str
    is_alone: bool
    apart_from: Place | None
    """Where a colleague put it."""


@dataclass
class Valued:
    """By annotator, the value of a feature, of "type", of "referring" or of "relation"."""

    feature: str
    values: dict[str, str]


@dataclass
class Named:
    """By annotator, the name of the mention's entity."""

    names: dict[str, str]


@dataclass
class Linked:
    """Only some annotators drew this link from the mention."""

    type: str
    target: Place
    by: list[str]


@dataclass
class LinkValued:
    """By annotator, the value of a feature of this link."""

    type: str
    target: Place
    feature: str
    values: dict[str, str]


Vote = Marked | LeftOut | Doubted | Joined | Opened | Valued | Named | Linked | LinkValued


class Disputes:
    """The votes on a mention that is left out stand on its nearest neighbour, which is its host."""

    def __init__(self, kept: list[Place]) -> None:
        self.by_host: defaultdict[Place, list[tuple[Place, Vote]]] = defaultdict(list)
        """Each vote, after the mention that it is about."""
        self.expletives: set[Place] = set()
        self._kept = kept

    def add(self, place: Place, vote: Vote) -> None:
        host = self._host(place)
        if isinstance(vote, Linked | LinkValued) and not self._can_be_linked(vote.target):
            host = max(host, self._host(vote.target))
        self.by_host[host].append((place, vote))

    def cited(self) -> set[Place]:
        """The mentions that a vote points at."""
        votes = (vote for cast in self.by_host.values() for _, vote in cast)
        return {x for vote in votes for x in vars(vote).values() if isinstance(x, Place)}

    def turn(self, place: Place) -> tuple[Place, bool, Place]:
        """Sorts mentions in the order in which an adjudicator meets them."""
        host = self._host(place)
        return host, host != place, place

    def _can_be_linked(self, place: Place) -> bool:
        """Or else its own votes come first, since they can mark it again, or make it refer."""
        return self._host(place) == place and place not in self.expletives

    def _host(self, place: Place) -> Place:
        return nearest(self._kept, place)


def nearest(places: list[Place], place: Place) -> Place:
    """Among sorted places. It is the place itself, if that is one of them."""
    rank = bisect_left(places, place)
    neighbours = places[max(0, rank - 1) : rank + 1]
    return min(neighbours, key=lambda other: (abs(other.start - place.start), other != place))
