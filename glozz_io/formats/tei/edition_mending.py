"""Giving an edition's own tree the words that its document now has."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from glozz_io.disk.safe_xml import Element, xml_safe
from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.formats.old_words import OldWords
from glozz_io.formats.payloads import Unmendable
from glozz_io.formats.tei.edition import says_the_same
from glozz_io.formats.tei.edition_places import Places
from glozz_io.formats.tei.mending import STRUCTURAL
from glozz_io.formats.tei.untokenised import read_untokenised
from glozz_io.text.revision import Revision, spaced_turns
from glozz_io.text.text_change import Replacement
from glozz_io.text.word_matching import match_in_order


def mend(root: Element, document: Document) -> None:
    source = Source.kept(document.id)
    read = read_untokenised(root, source)
    old_words = OldWords(Revision(spaced_turns(read.document), spaced_turns(document)), document)
    places = Places(read.document.text, read.runs, root)
    edits = [
        (run, "" if rank else words)
        for start, end, words in _replacements(read.document.text, document.text)
        for rank, run in enumerate(places.runs_of((start, end)))
    ]
    for (element, is_tail, start, end), words in reversed(edits):
        has_variants = next(element.iterancestors("{*}app", "{*}choice"), None) is not None
        if has_variants and old_words.masked_turns:
            raise Unmendable  # they may spell the name otherwise
        slot = "tail" if is_tail else "text"
        text = getattr(element, slot) or ""
        setattr(element, slot, text[:start] + xml_safe(words) + text[end:])
    old_words.scrub(root, {*STRUCTURAL, "break", "rend", "place"})
    if not says_the_same(read_untokenised(root, source).document, document):
        raise Unmendable


def _replacements(old: str, new: str) -> Iterator[Replacement]:
    """Each has a letter of the old text at both ends, since only letters have a place."""
    spans, theirs = [word.span() for word in re.finditer(r"\S+", old)], new.split()
    ours = [old[start:end] for start, end in spans]
    pairs = match_in_order(ours, theirs).pairs
    same = [(a, c) for a, b, c, d in pairs if b - a == 1 and ours[a:b] == theirs[c:d]]
    if not same:
        raise Unmendable
    if same[0] != (0, 0):  # what is added or removed there needs a word to hold on to
        same.pop(0)
    for (a, c), (b, d) in pairwise([(-1, -1), *same, (len(ours), len(theirs))]):
        first = 0 if a >= 0 and 1 in (b - a, d - c) else 1
        if b - a > 1 or d - c > 1:
            start, end = spans[a + first][0], spans[b - 1][1]
            yield _narrowed(old, Replacement(start, end, " ".join(theirs[c + first : d])))


def _narrowed(text: str, replacement: Replacement) -> Replacement:
    """So that the markup inside a word stays where it is."""
    start, end, words = replacement
    head = _shared(text[start : end - 1], words)
    head -= text[start + head].isspace()
    start, words = start + head, words[head:]
    tail = _shared(text[start + 1 : end][::-1], words[::-1])
    tail -= text[end - tail - 1].isspace()
    return Replacement(start, end - tail, words[: len(words) - tail])


def _shared(one: str, other: str) -> int:
    """How many characters they begin with alike."""
    differing = (rank for rank, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
