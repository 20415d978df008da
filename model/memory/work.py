"""The evidence: what a person has settled in one text. Offsets count code points."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import Struct, msgpack
from numpy.typing import NDArray

from glozz_io.document import Span
from model.inputs.view import View
from model.memory.examples import digest


class Confirmed(Struct, frozen=True):
    """A mention that the person drew or accepted."""

    spans: Sequence[Span]
    entity: str | None = None
    """The same for all the mentions of one entity. None if she has not chosen it."""
    referring: bool = True
    values: dict[str, str] = {}
    """Her values, by feature or under "type". An empty one says that the mention has none."""


@dataclass(frozen=True)
class Work:
    """All that the memory learns from. The order inside each list means nothing."""

    stretches: Sequence[Span] = ()
    """Worked through: a span that begins in one, and is not among `mentions`, is no mention."""
    mentions: Sequence[Confirmed] = ()
    """Inside the stretches or not."""
    rejections: Sequence[Span] = ()

    def before(self, offset: int) -> Work:
        return Work(
            [(start, min(end, offset)) for start, end in self.stretches if start < offset],
            [mention for mention in self.mentions if mention.spans[0][0] < offset],
            [span for span in self.rejections if span[0] < offset],
        )


class PlacedWork:
    """The work in the order of the text, to be taken a stretch of words at a time."""

    def __init__(self, work: Work, view: View) -> None:
        self._view = view
        self.is_confirmed: NDArray[np.bool_] = np.zeros(len(view), bool)
        """For each word."""
        for stretch in work.stretches:
            self.is_confirmed[self._word_at(stretch[0]) : bisect_left(view.starts, stretch[1])] = 1
        self._mentions = sorted(work.mentions, key=lambda mention: tuple(mention.spans))
        self._rejections = sorted(work.rejections)
        self._first_words = self._words_at([mention.spans[0][0] for mention in self._mentions])

    def count(self, words: range) -> int:
        """How many of them are confirmed."""
        return int(np.count_nonzero(self.is_confirmed[words.start : words.stop]))

    def key_of(self, words: range) -> bytes:
        """It changes with the confirmed work on these words."""
        is_confirmed = self.is_confirmed[words.start : words.stop].tobytes()
        return digest(msgpack.encode((words.start, is_confirmed, self.mentions_in(words))))

    def mentions_in(self, words: range) -> list[Confirmed]:
        """Those that begin on a confirmed word among these."""
        start, stop = np.searchsorted(self._first_words, [words.start, words.stop]).tolist()
        is_inside = self.is_confirmed[self._first_words[start:stop]]
        return [self._mentions[start + rank] for rank in np.flatnonzero(is_inside).tolist()]

    def lone_mentions(self) -> list[Confirmed]:
        return [self._mentions[rank] for rank in self._outside(self._first_words)]

    def lone_rejections(self) -> list[Span]:
        first_words = self._words_at([start for start, _ in self._rejections])
        return [self._rejections[rank] for rank in self._outside(first_words)]

    def _outside(self, words: NDArray[np.int64]) -> list[int]:
        ranks: list[int] = np.flatnonzero(~np.append(self.is_confirmed, True)[words]).tolist()
        return ranks

    def _word_at(self, offset: int) -> int:
        return bisect_left(self._view.ends, offset + 1)

    def _words_at(self, offsets: list[int]) -> NDArray[np.int64]:
        return np.array([self._word_at(offset) for offset in offsets], np.int64)
