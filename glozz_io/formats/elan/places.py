"""Finding a mention's words again, in speech that may have been edited or moved in ELAN.

Its time alone would lead to another word without anybody knowing. So the file's header keeps, for
each mention, checksums of its utterance and of the words beside it. They are too short to give a
word away.
"""

from __future__ import annotations

import re
import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import accumulate
from operator import eq
from typing import NamedTuple

from glozz_io.document import Mention, Span, Utterance
from glozz_io.formats.elan.mention_tiers import GAP, Clock

PROPERTY = "maillon-places"
_LONGEST_MENTION = 999
_SAME_TIME = 2
"""In milliseconds, for rounding."""
_WORD = re.compile(r"\w+")


class Place(NamedTuple):
    """Where a mention was when it was written."""

    utterance: int
    """The checksum of its words."""
    twin: int
    twins: int
    """Its utterance's rank among those that have that checksum, and their number."""
    offset: int
    before: int
    after: int


class Found(NamedTuple):
    spans: list[Span]
    is_sure: bool


def spelt(places: dict[str, Place]) -> str:
    return " ".join(f"{name}={'.'.join(map(str, place))}" for name, place in places.items())


def parsed(text: str) -> dict[str, Place]:
    entries = re.findall(r"(\S+)=((?:[0-9]{1,9}\.){5}[0-9]{1,9})(?!\S)", text)
    return {name: Place(*map(int, numbers.split("."))) for name, numbers in entries}


class Finder:
    """For one document."""

    def __init__(self, clock: Clock) -> None:
        self.clock, self.utterances = clock, clock.document.utterances
        self.text = clock.document.text.replace("\n", " ")
        self._checksums = [
            _checksum(" ".join(self.text[u.start : u.end].split()), 16) for u in self.utterances
        ]
        self._twins: defaultdict[int, list[int]] = defaultdict(list)
        for rank, checksum in enumerate(self._checksums):
            self._twins[checksum].append(rank)
        self._by_time = sorted(range(len(clock.times)), key=clock.times.__getitem__)
        self._starts = [clock.times[rank][0] for rank in self._by_time]
        self._reach = list(accumulate((clock.times[rank][1] for rank in self._by_time), max))

    def place_of(self, mention: Mention) -> Place:
        rank = self.clock.utterance_at(mention.start)
        twins = self._twins[self._checksums[rank]]
        said_before = self.text[self.utterances[rank].start : mention.start]
        offset = len(re.sub(r"\s+", " ", said_before).lstrip())
        context = self._context(mention.spans)
        return Place(
            self._checksums[rank], bisect_right(twins, rank) - 1, len(twins), offset, *context
        )

    def find(
        self, words: str, time: int, speakers: Collection[str], place: Place | None
    ) -> Found | None:
        twins = self._twins.get(place.utterance, []) if place else []
        if place and place.twin < len(twins) == place.twins:
            start = self.utterances[twins[place.twin]].start + place.offset
            if spans := next(self._matches(words, start, start + 1), None):
                return Found(spans, is_sure=True)
        found = [
            spans
            for turn in self._said_at(time, speakers)
            for spans in self._matches(words, turn.start, turn.end)
        ]
        nearest = sorted(found, key=lambda spans: abs(self.clock.time_at(spans[0][0]) - time))
        if not place and nearest and abs(self.clock.time_at(nearest[0][0][0]) - time) <= _SAME_TIME:
            return Found(nearest[0], is_sure=True)
        whole = [spans for spans in nearest if self._are_whole_words(spans)]
        if not (place and whole):
            return Found(whole[0], is_sure=False) if whole else None
        scores = [sum(map(eq, self._context(spans), place[-2:])) for spans in whole]
        best = max(scores)
        is_sure = scores.count(best) == 1 and (best == 2 or (best == 1 and len(whole) == 1))
        return Found(whole[scores.index(best)], is_sure)

    def _said_at(self, time: int, speakers: Collection[str]) -> Iterator[Utterance]:
        for position in reversed(range(bisect_right(self._starts, time))):
            if self._reach[position] < time:
                return
            rank = self._by_time[position]
            is_theirs = not speakers or self.utterances[rank].speaker in speakers
            if time <= self.clock.times[rank][1] and is_theirs:
                yield self.utterances[rank]

    def _matches(self, words: str, start: int, stop: int) -> Iterator[list[Span]]:
        """Those that begin in this stretch. A mention in pieces is written with gaps."""
        for pieces in ([words], words.split(GAP))[: 1 + (GAP in words)]:
            first = self.text.find(pieces[0], start, stop - 1 + len(pieces[0]))
            while first >= 0:
                spans = [(first, first + len(pieces[0]))]
                for piece in pieces[1:]:
                    later = self.text.find(piece, spans[-1][1], first + _LONGEST_MENTION)
                    spans += [(later, later + len(piece))] * (later >= 0)
                if len(spans) == len(pieces) and all(pieces):
                    yield spans
                first = self.text.find(pieces[0], first + 1, stop - 1 + len(pieces[0]))

    def _are_whole_words(self, spans: list[Span]) -> bool:
        edges = (edge for span in spans for edge in span if 0 < edge < len(self.text))
        return not any(self.text[edge - 1 : edge + 1].isalnum() for edge in edges)

    def _context(self, spans: list[Span]) -> tuple[int, int]:
        """Of the word before and the word after, within its utterance."""
        (start, _), (_, end) = spans[0], spans[-1]
        turn = self.utterances[self.clock.utterance_at(start)]
        before = _WORD.findall(self.text, max(turn.start, start - 40), start)[-1:]
        after = _WORD.findall(self.text, end, min(turn.end, end + 40))[:1]
        return _checksum("".join(before), 8), _checksum("".join(after), 8)


def _checksum(words: str, bits: int) -> int:
    return zlib.crc32(words.encode("utf-8", "replace")) % (1 << bits)
