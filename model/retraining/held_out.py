"""Choosing which corrections to learn from, and which to judge the result on."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace

from glozz_io.document import Document, Span, is_within
from glozz_io.text.coverage import shared_ranges, stopping_point, without_ranges, worked_words
from glozz_io.text.resemblance import fingerprint

FEWEST_MENTIONS = 50
"""To learn from, and again to hold out."""
HELD_OUT_SHARE = 0.1
LARGEST_SHARE = 0.3
WANTED_WORDS = 600
STRETCH_CHARACTERS = 1500
"""Without white space, so that every copy of a text is cut alike. That is some 300 words."""
ONE_SPARE_IN, FIRST_SPARE = 6, 2
_STRETCH = re.compile(rf"(?:\s*\S){{1,{STRETCH_CHARACTERS}}}")
_TO_A_BREAK = re.compile(r".{0,300}?(?:[.!?…]\s|\n)|\S*")


@dataclass
class Split:
    """The corrected documents, in two parts that share no worked stretch."""

    learned: list[Document]
    held_out: list[Document]

    @property
    def suffices(self) -> bool:
        return min(map(mention_count, (self.learned, self.held_out))) >= FEWEST_MENTIONS


def mention_count(documents: list[Document]) -> int:
    return sum(is_within(m.spans[0], d.annotated.ranges) for d in documents for m in d.mentions)


def with_plausible_ranges(document: Document, note: Callable[[str], None]) -> Document:
    """Few formats can say that a document is unfinished, and its rest would teach "no mention"."""
    is_whole = document.annotated.ranges is None and document.mentions
    if not is_whole or (stop := stopping_point(document)) is None:
        return document
    note(
        f"note: {document.id}: its mentions stop {stop / len(document.text):.0%} of the way in, so "
        'the rest is left out. If it is finished, say so in its JSON, under "annotated": "ranges".'
    )
    return _with_ranges(document, [(0, stop)])


def split(documents: Iterable[Document], seen: Collection[str]) -> Split:
    """One version of each text. Those in `seen`, which a baseline has learned, cannot judge it."""
    best: dict[str, tuple[int, Document]] = {}
    for document in documents:
        words, name = worked_words(document), fingerprint(document.text)
        if document.mentions and words > best.get(name, (0, None))[0]:
            best[name] = words, document
    total = sum(words for words, _ in best.values())
    wanted = max(HELD_OUT_SHARE * total, WANTED_WORDS)
    unseen = [name for name in sorted(best) if name not in seen]
    held_out, held = [], 0
    for name in unseen:
        if held < wanted and held + best[name][0] <= LARGEST_SHARE * total:
            held_out.append(name)
            held += best[name][0]
    left = [name for name in unseen if name not in held_out]
    if held < WANTED_WORDS and left and len(best) - len(held_out) > 1:
        held_out.append(min(left, key=lambda name: best[name][0]))  # a few long documents
    return Split(
        [best[name][1] for name in sorted(best) if name not in held_out],
        [best[name][1] for name in held_out],
    )


def split_by_stretches(documents: list[Document], may_judge: Callable[[str, int], bool]) -> Split:
    """For want of whole documents. `may_judge` takes a fingerprint and a stretch's number."""
    learned, held_out = [], []
    for document in documents:
        text, spare = fingerprint(document.text), worked_spare_stretches(document)
        held = [span for number in spare if may_judge(text, number) for span in spare[number]]
        ranges = document.annotated.ranges or [(0, len(document.text))]
        learned.append(_with_ranges(document, without_ranges(ranges, held)))
        held_out.append(_with_ranges(document, held))
    return Split(*([d for d in side if mention_count([d])] for side in (learned, held_out)))


def worked_spare_stretches(document: Document) -> dict[int, list[Span]]:
    """By number, what is worked of the stretches that may be held out.

    They depend on the text alone, so they stay the same while the work on it grows.
    """
    text, cuts = document.text, [0]
    for stretch in _STRETCH.finditer(text.rstrip()):
        to_a_break = _TO_A_BREAK.match(text, stretch.end())
        assert to_a_break is not None
        cuts.append(to_a_break.end())
    spare = {
        number: shared_ranges([[(cuts[number], cuts[number + 1])], document.annotated.ranges])
        for number in range(FIRST_SPARE, len(cuts) - 1, ONE_SPARE_IN)
    }
    return {number: worked for number, worked in spare.items() if worked}


def _with_ranges(document: Document, ranges: list[Span]) -> Document:
    return replace(document, annotated=replace(document.annotated, ranges=ranges))
