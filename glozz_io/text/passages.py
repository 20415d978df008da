"""Cutting a text into passages: a few sentences or short turns, to be checked at a glance.

They follow from the text alone, so they stay where they are whatever is annotated.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from glozz_io.document import Document, Span, Utterance
from glozz_io.text.cut_words import has_cuts
from glozz_io.text.segmentation import utterances_of

MOST_WORDS = 60
SHORTEST_CUT = 36
"""A sentence that is too long for a passage is cut after that many words at least."""
MOST_TURNS = 10
_WORD = re.compile(r"\S+(?:\s+[^\w\s«“(\[—–-]+(?!\S))*")
"""With the punctuation that French sets off by a space."""
_SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\bMM)(?<!\b[DS][rt])[.!?…][\s»”\")\]]*$")
HINGES = frozenset("mais alors donc parce puis enfin bon quand car si oui non voilà".split())
"""Words that seldom stand inside a mention."""


@dataclass(frozen=True)
class Line:
    """An utterance, or the part of it that lies in one passage."""

    start: int
    end: int
    utterance: Utterance


def passages_of(document: Document) -> list[list[Line]]:
    passages: list[list[Line]] = []
    room = 0
    for utterance in _with_every_mention(document):
        for words in _pieces(document.text, utterance):
            is_continued = bool(passages) and passages[-1][-1].utterance is utterance
            if len(words) > room or (len(passages[-1]) == MOST_TURNS and not is_continued):
                passages.append([])
                room = MOST_WORDS
                is_continued = False
            room -= len(words)
            lines = passages[-1]
            start = lines.pop().start if is_continued else words[0][0]
            lines.append(Line(start, words[-1][1], utterance))
    return passages


def _with_every_mention(document: Document) -> list[Utterance]:
    """What lies between utterances is a name or a header, unless somebody has annotated it."""
    utterances = document.utterances or utterances_of(document.text)
    ends = [0, *(utterance.end for utterance in utterances)]
    starts = [*(utterance.start for utterance in utterances), len(document.text)]
    marked = {mention.start for mention in document.mentions}
    gaps = [
        Utterance(start, end)
        for start, end in zip(ends, starts, strict=True)
        if not marked.isdisjoint(range(start, end))
    ]
    return sorted([*utterances, *gaps], key=lambda utterance: utterance.start)


def sentences_of(text: str, utterance: Utterance) -> Iterator[list[Span]]:
    sentence: list[Span] = []
    for word in _WORD.finditer(text, utterance.start, utterance.end):
        if sentence and not word[0][0].islower() and _SENTENCE_END.search(text, *sentence[-1]):
            yield sentence
            sentence = []
        sentence.append(word.span())
    if sentence:
        yield sentence


def _pieces(text: str, utterance: Utterance) -> Iterator[list[Span]]:
    """Its sentences, each cut short enough for a passage."""
    for sentence in sentences_of(text, utterance):
        yield from _shortened(text, sentence)


def _shortened(text: str, words: list[Span]) -> Iterator[list[Span]]:
    def ease_of_cut(before: int) -> tuple[bool, bool, bool, int]:
        is_whole = not has_cuts(text[words[before - 1][1] - 1 : words[before][0]])
        has_comma = text[words[before - 1][1] - 1] in ",;:"
        return is_whole, has_comma, text[slice(*words[before])] in HINGES, before

    start = 0
    while len(words) - start > MOST_WORDS:
        earliest = start + SHORTEST_CUT
        cut = max(range(earliest, start + MOST_WORDS + 1), key=ease_of_cut)
        yield words[start:cut]
        start = cut
    if words:
        yield words[start:]
