"""Choosing which corrected documents to learn from, and which to judge the result on."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace

from glozz_io.document import Document
from glozz_io.text.coverage import stopping_point, worked_words
from glozz_io.text.resemblance import fingerprint

FEWEST_MENTIONS = 50
"""To learn from, and again to hold out."""
HELD_OUT_SHARE = 0.1
LARGEST_SHARE = 0.3
WANTED_WORDS = 600


@dataclass
class Split:
    """The corrected documents, in two parts that share no text."""

    learned: list[Document]
    held_out: list[Document]


def with_plausible_ranges(document: Document, note: Callable[[str], None]) -> Document:
    """Few formats can say that a document is unfinished, and its rest would teach "no mention"."""
    is_whole = document.annotated.ranges is None and document.mentions
    if not is_whole or (stop := stopping_point(document)) is None:
        return document
    note(
        f"note: {document.id}: its mentions stop {stop / len(document.text):.0%} of the way in, so "
        'the rest is left out. If it is finished, say so in its JSON, under "annotated": "ranges".'
    )
    return replace(document, annotated=replace(document.annotated, ranges=[(0, stop)]))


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
