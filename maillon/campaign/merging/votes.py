"""Who said what about a mention, wherever the annotators differed.

The votes say enough to restore any annotator's version, if they are followed in the text's order.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from typing import Any

from glozz_io.document import Vote, VoteKind
from maillon.campaign.merging.ballots import Place


class Disputes:
    """The votes on a mention that is left out stand on its nearest neighbour, which is its host."""

    def __init__(self, kept: list[Place]) -> None:
        self.by_host: defaultdict[Place, list[Vote]] = defaultdict(list)
        """They have yet to be given their host's id."""
        self.targets: set[Place] = set()
        self.expletives: set[Place] = set()
        self._kept = kept

    def add(self, place: Place, kind: VoteKind, target: Place | None = None, **parts: Any) -> None:
        """`parts` are further fields of the vote."""
        host = self._host(place)
        vote = Vote("", kind, **parts)
        if target:
            self.targets.add(target)
            vote.target = list(target.spans)
            if vote.link and not self._can_be_linked(target):
                host = max(host, self._host(target))
        if place != host:
            vote.spans = list(place.spans)
        self.by_host[host].append(vote)

    def add_on_text(self, vote: Vote) -> None:
        (start, end), *_ = vote.spans
        middle = (start + end) // 2 if vote.kind == "wording" else start
        self.by_host[self._host(Place((middle, -end), ((middle, end),), 0))].append(vote)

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
