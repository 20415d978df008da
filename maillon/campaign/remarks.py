"""Who said what, wherever the annotators differed. The editor's `votes.js` reads these sentences.

They say enough to restore any annotator's version, if they are followed in the order of the text.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from functools import cache

from glozz_io.text.offsets import Utf16
from maillon.campaign.ballots import Place

NOTHING = "nothing"


class Remarks:
    """Those on a mention that is left out stand on its nearest neighbour, which is its host."""

    def __init__(self, text: str, kept: list[Place]) -> None:
        self.by_host: defaultdict[Place, list[str]] = defaultdict(list)
        self._text = text
        self._kept = kept
        self._units = Utf16(text)
        self._is_unique = cache(lambda words: text.find(words, text.find(words) + 1) < 0)

    def add(self, place: Place, remark: str, needing: Place | None = None) -> None:
        """A remark that needs a mention which is left out comes after the offer to mark that."""
        host = self._host(place)
        if needing and self._host(needing) != needing:
            host = max(host, self._host(needing))
        self.by_host[host].append(remark if host == place else f"on {self.quote(place)}, {remark}")

    def add_left_out(self, place: Place, names: list[str]) -> None:
        remark = f"left out {self.quote(place)}, marked by {', '.join(names)}"
        self.by_host[self._host(place)].append(remark)

    def turn(self, place: Place) -> tuple[Place, bool, Place]:
        """Sorts mentions in the order in which an adjudicator meets them."""
        host = self._host(place)
        return host, host != place, place

    def quote(self, place: Place) -> str:
        """Where the words alone do not tell the mention, with the offset of each of its pieces."""
        pieces = [self._text[start:end] for start, end in place.spans]
        quoted = f"« {' … '.join(pieces)} »"
        if len(pieces) == 1 and self._is_unique(pieces[0]):
            return quoted
        starts = (str(start) for start, _ in self._units.spans_to_units(list(place.spans)))
        return f"{quoted} at {'+'.join(starts)}"

    def _host(self, place: Place) -> Place:
        return nearest(self._kept, place)


def nearest(places: list[Place], place: Place) -> Place:
    """Among sorted places. It is the place itself, if that is one of them."""
    rank = bisect_left(places, place)
    neighbours = places[max(0, rank - 1) : rank + 1]
    return min(neighbours, key=lambda other: (abs(other.start - place.start), other != place))


def said(votes: dict[str, str]) -> str:
    return ", ".join(f"{value or NOTHING} ({annotator})" for annotator, value in votes.items())
