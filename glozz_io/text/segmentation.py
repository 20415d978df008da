"""Finding utterances, speakers and tokens in bare text."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Set
from dataclasses import replace
from itertools import pairwise

from glozz_io.document import Document, Span, Utterance
from glozz_io.text.boilerplate import body_of
from glozz_io.text.page_numbers import page_lines
from glozz_io.text.turns.dialogue import said_in
from glozz_io.text.whole_words import tokens_of
from glozz_io.text.wrapping import across_pages, as_paragraphs, without_wrapping

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")


def trim(text: str, start: int, end: int) -> Span:
    inside = text[start:end]
    start += len(inside) - len(inside.lstrip())
    return start, start + len(inside.strip())


def utterances_of(
    text: str, speakers: bool = True, unwrap: bool | None = None, known: Set[str] = frozenset()
) -> list[Utterance]:
    """Its lines, joined where they are hard-wrapped. `unwrap` joins them always, or never."""
    pages = page_lines(text)
    lines = _lines(text, speakers, known, WordIndex(pages))
    if unwrap is False:
        return lines
    joined = as_paragraphs(text, lines) if unwrap else without_wrapping(text, lines, bool(pages))
    return across_pages(text, joined, pages)


def _lines(text: str, speakers: bool, known: Set[str], pages: WordIndex) -> list[Utterance]:
    """An utterance per line, without the name or the time stamp that may stand before it."""
    every = _LINE.finditer(text, *body_of(text))
    lines = [line for line in every if not pages.touched(line.span())]
    if not speakers:
        return [Utterance(*line.span()) for line in lines]
    utterances = []
    for said in said_in([line[0] for line in lines], known=known):
        offset, times = lines[said.line].start(), said.stamp[:2] if said.stamp else ()
        utterances.append(Utterance(offset + said.start, offset + said.end, said.speaker, *times))
    return utterances


def segmented(name: str, text: str, utterances: list[Utterance] | None = None) -> Document:
    utterances = utterances or utterances_of(text)
    return Document(name, text, utterances, tokens_of(text, utterances))


def with_tokens(document: Document) -> Document:
    if document.tokens:
        return document
    bare = segmented(document.id, document.text, document.utterances)
    return replace(document, utterances=bare.utterances, tokens=bare.tokens)


def words_by_utterance(document: Document) -> list[tuple[Utterance, list[Span]]]:
    """For formats that can only point at words: tokens, cut wherever a mention starts or ends."""
    text = document.text
    cuts = sorted({edge for m in document.mentions for span in m.spans for edge in span})
    utterances = document.utterances or utterances_of(text)
    starts = [utterance.start for utterance in utterances]
    words: list[list[Span]] = [[] for _ in utterances]
    for start, end in document.tokens or segmented("", text, utterances).tokens:
        inner = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
        pieces = [trim(text, *piece) for piece in pairwise([start, *inner, end])]
        if words:
            words[max(0, bisect_right(starts, start) - 1)] += [p for p in pieces if p[0] < p[1]]
    return [pair for pair in zip(utterances, words, strict=True) if pair[1]]


class WordIndex:
    """Finds the words that a span touches."""

    def __init__(self, words: list[Span]) -> None:
        self.starts = [start for start, _ in words]
        self.ends = [end for _, end in words]

    def touched(self, span: Span) -> range:
        return range(bisect_right(self.ends, span[0]), bisect_left(self.starts, span[1]))
