"""Finding utterances, speakers and tokens in bare text."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import pairwise

from glozz_io.document import Document, Span, Utterance
from glozz_io.text.tokeniser import tokenise
from glozz_io.text.turns import speaker_prefixes

_ONE_BREAK = re.compile(r"[^\S\n]*\n[^\S\n]*")
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")


def trim(text: str, start: int, end: int) -> Span:
    inside = text[start:end]
    start += len(inside) - len(inside.lstrip())
    return start, start + len(inside.strip())


def split_lines(text: str, speakers: bool = True) -> list[Utterance]:
    """An utterance per line, without the name or the time stamp that may stand before it."""
    lines = list(_LINE.finditer(text))
    prefixes = speaker_prefixes([line[0] for line in lines]) if speakers else [None] * len(lines)
    utterances, speaker, waiting = [], None, None
    for line, prefix in zip(lines, prefixes, strict=True):
        start = line.start()
        if prefix:
            start, speaker = start + prefix.length, prefix.speaker or speaker
            waiting = prefix if prefix.start_time is not None else waiting
        if start < line.end():
            times = (waiting.start_time, waiting.end_time) if waiting else (None, None)
            utterances.append(Utterance(start, line.end(), speaker, *times))
            waiting = None
    return utterances


def unwrapped(text: str, lines: list[Utterance]) -> list[Utterance]:
    """Lines that only a line break parts become one utterance."""
    joined: list[Utterance] = []
    for line in lines:
        if joined and _ONE_BREAK.fullmatch(text, joined[-1].end, line.start):
            joined[-1].end = line.end
        else:
            joined.append(replace(line))
    return joined


def segmented(name: str, text: str, utterances: list[Utterance] | None = None) -> Document:
    utterances = utterances or split_lines(text)
    tokens = [token for line in utterances for token in tokenise(text, line.start, line.end)]
    return Document(name, text, utterances, tokens)


def words_by_utterance(document: Document) -> list[tuple[Utterance, list[Span]]]:
    """For formats that can only point at words: tokens, cut wherever a mention starts or ends."""
    text = document.text
    cuts = sorted({edge for m in document.mentions for span in m.spans for edge in span})
    utterances = document.utterances or split_lines(text)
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
