"""Finding utterances, speakers and tokens in bare text."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from itertools import pairwise

from glozz_io.document import Document, Span, Utterance
from glozz_io.text.tokeniser import normalise, tokenise

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_NAME_PART = r"[^\W_][\w.'’\u0300-\u036f-]{0,24}"
_PREFIX = re.compile(rf"({_NAME_PART}(?: {_NAME_PART}){{0,2}})\s?:(?:\s+|$|(?=[^\W\d]))")


def trim(text: str, start: int, end: int) -> Span:
    inside = text[start:end]
    start += len(inside) - len(inside.lstrip())
    return start, start + len(inside.strip())


def split_lines(text: str) -> list[Utterance]:
    """An utterance per line. If most lines begin with "Name:", that is their speaker."""
    lines = [match.span() for match in _LINE.finditer(text)]
    prefixes = [_PREFIX.match(text, *line) for line in lines]
    named = [prefix[1] for prefix in prefixes if prefix]
    # Names that come back are speakers, even where long turns are wrapped over many lines.
    if len(named) < 2 or (2 * len(named) < len(lines) and len(named) < 2 * len(set(named))):
        return [Utterance(*line) for line in lines]
    utterances, speaker = [], None
    for (start, end), prefix in zip(lines, prefixes, strict=True):
        if prefix:
            start, speaker = prefix.end(), normalise(prefix[1])
        if start < end:
            utterances.append(Utterance(start, end, speaker))
    return utterances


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
