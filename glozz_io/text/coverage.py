"""Guessing which stretches of a document an annotator has worked through."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from glozz_io.document import Document, Span
from glozz_io.text.segmentation import WordIndex, with_tokens

LONGEST_GAP = 30
FEWEST_MENTIONS = 5
MARGIN = 8


def worked_ranges(
    text: str, spans: Iterable[Span], longest_gap: int = LONGEST_GAP, fewest: int = FEWEST_MENTIONS
) -> list[Span]:
    """Runs of at least `fewest` spans, with at most `longest_gap` words between them.

    A finished text has a mention every four words or so. A run that comes within a few words
    of either end of the text takes that end in.
    """
    words = _words_in(text)
    runs: list[tuple[int, int, int]] = []
    for start, end in sorted(spans):
        if runs and bisect_right(words, start) - bisect_right(words, runs[-1][1]) <= longest_gap:
            first, last, count = runs.pop()
            runs.append((first, max(last, end), count + 1))
        else:
            runs.append((start, end, 1))
    ranges = []
    for start, end, count in runs:
        start = 0 if bisect_right(words, start) <= MARGIN else start
        end = len(text) if len(words) - bisect_right(words, end) <= MARGIN else end
        fills_short_text = end - start == len(text) and count >= max(2, len(words) / MARGIN)
        if count >= fewest or fills_short_text:
            ranges.append((start, end))
    return ranges


def guessed_ranges(document: Document) -> list[Span]:
    """For work in progress, of which nobody has said how far it has got."""
    return worked_ranges(document.text, (span for m in document.mentions for span in m.spans))


def stopping_point(document: Document) -> int | None:
    """Where the mentions stop dead, if they do: long before the end, and after no such gap."""
    ends = [0, *sorted(mention.end for mention in document.mentions)]
    longest_gap = max((later - earlier for earlier, later in pairwise(ends)), default=0)
    rest = document.text[ends[-1] :]
    is_long = len(rest) > max(3 * longest_gap, len(document.text) / 4)
    return ends[-1] if is_long and len(rest.split()) > LONGEST_GAP else None


def shared_ranges(versions: Iterable[list[Span] | None]) -> list[Span] | None:
    """What all of them have worked through. None is the whole text."""
    shared: list[Span] | None = None
    for own in (ranges for ranges in versions if ranges is not None):
        overlaps = ((max(a, c), min(b, d)) for a, b in own for c, d in shared or ())
        shared = own if shared is None else [(a, b) for a, b in overlaps if a < b]
    return shared


def without_ranges(ranges: list[Span], removed: list[Span]) -> list[Span]:
    """What is left of the ranges."""
    holes = sorted(removed)
    left = []
    for start, end in sorted(ranges):
        for first, last in holes:
            if first < end and start < last:
                left.append((start, first))
                start = last
        left.append((start, end))
    return [(start, end) for start, end in left if start < end]


def all_words(document: Document) -> int:
    return len(with_tokens(document).tokens)


def worked_words(document: Document) -> int:
    """As in every report, a word is a token, and so is a punctuation mark."""
    if not document.annotated.mentions:
        return 0
    words, ranges = WordIndex(with_tokens(document).tokens), document.annotated.ranges
    if ranges is None:
        return len(words.starts)
    return len({word for span in ranges for word in words.touched(span)})


@lru_cache(maxsize=16)
def _words_in(text: str) -> list[int]:
    """A server is sent the same text after each edit."""
    return [match.start() for match in re.finditer(r"\S+", text)]
