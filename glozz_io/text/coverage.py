"""Guessing which stretches of a document an annotator has worked through."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace

from glozz_io.document import Document, Span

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
    words = [match.start() for match in re.finditer(r"\S+", text)]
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


def with_ranges(document: Document) -> Document:
    """The document with its worked ranges filled in, unless it states them itself."""
    if document.annotated.ranges is not None:
        return document
    spans = (span for mention in document.mentions for span in mention.spans)
    ranges = worked_ranges(document.text, spans)
    return replace(document, annotated=replace(document.annotated, ranges=ranges))


def worked_words(document: Document) -> int:
    ranges = with_ranges(document).annotated.ranges or []
    return sum(len(document.text[start:end].split()) for start, end in ranges)
