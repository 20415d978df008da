"""The model's view of a document: normalised words, and nothing that an annotator supplied."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, groupby

import numpy as np

from glozz_io.document import Document, Span
from glozz_io.text.boilerplate import body_of
from glozz_io.text.cut_words import CUT_SIGNS, HYPHENS
from glozz_io.text.marks import without_marks
from glozz_io.text.page_numbers import pages_inside
from glozz_io.text.tokeniser import normalise, without_hyphens
from glozz_io.text.whole_words import mended, tokens_of, word_spans
from model.arrays import Integers
from model.inputs import prose

MAX_WIDTH = 25
WordSpan = tuple[int, int]
"""The first and last word of a span, both included."""


@dataclass
class View:
    """The words that were said, each with its place in the text, its utterance and its speaker."""

    words: list[str]
    starts: list[int]
    ends: list[int]
    utterances: list[int]
    """For each word, the rank of its utterance."""
    speakers: list[int]
    """For each word, its speaker in order of appearance from 1; 0 is unknown."""
    speeches: list[int]
    """For each word, the rank of the direct speech that it stands in; 0 is narration."""

    @classmethod
    def of(cls, document: Document) -> View:
        text = without_marks(document.text)
        cut = document.tokens or tokens_of(document.text, document.utterances or None)
        tokens = word_spans(document.text, cut, text)
        beginnings = [utterance.start for utterance in document.utterances]
        view = cls([], [], [], [], [], [])
        numbers: dict[str | None, int] = {None: 0}
        previous, rank = -1, -1
        body = range(*body_of(document.text))
        for start, end in tokens:
            written = document.text[start:end]
            word = normalise(mended(written))
            if not word or start not in body:
                continue
            if view.ends and _is_one_word(text, view.ends[-1], start):
                view.words[-1], view.ends[-1] = view.words[-1] + word, end
                continue
            speaker = None
            if document.utterances:
                index = bisect_right(beginnings, start) - 1
                if index < 0 or start >= document.utterances[index].end:
                    continue  # a speaker's name, or a heading, between utterances
                speaker = document.utterances[index].speaker
                rank += index != previous
                previous = index
            else:
                rank += not view.ends or "\n" in text[view.ends[-1] : start]
            if view.utterances[-1:] == [rank] and _has_page_inside(text, view.ends[-1], start):
                halves = f"{text[view.starts[-1] : view.ends[-1]]}\n{written}"
                view.words[-1], view.ends[-1] = normalise(mended(halves)), end
                continue
            view.words.append(word)
            view.starts.append(start)
            view.ends.append(end)
            view.utterances.append(rank)
            view.speakers.append(numbers.setdefault(speaker, len(numbers)))
        view.speeches = prose.speeches(view.words, [text[n] for n in view.starts], view.utterances)
        return view

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def sentences(self) -> list[int]:
        return prose.sentences(self.words, self.utterances)

    @cached_property
    def common_words(self) -> frozenset[str]:
        """Those that are no names, even with a capital: the text has them without one too."""
        return prose.NO_NAMES.union(word for word in self.words if word[0].islower())

    @cached_property
    def turns(self) -> prose.Turns:
        return prose.turns(self.words, self.speakers, self.speeches, self.utterances)

    @cached_property
    def repeats(self) -> list[int]:
        """For each word, how often it has come before."""
        counters: defaultdict[str, count[int]] = defaultdict(count)
        return [next(counters[word.lower()]) for word in self.words]

    def word_span(self, pieces: Sequence[Span]) -> WordSpan | None:
        """The words that a mention touches. Of pieces that lie far apart, the last one's."""
        first = bisect_right(self.ends, pieces[0][0])
        last = bisect_left(self.starts, pieces[-1][1]) - 1
        if first < last and self.words[first][-1] == "-" and pieces[0][0] == self.ends[first] - 1:
            first += 1  # "dit-" is no part of "-elle"
        if len(pieces) > 1 and last - first >= MAX_WIDTH:
            return self.word_span(pieces[-1:])
        return (first, last) if first <= last else None

    def character_span(self, span: WordSpan) -> Span:
        first, last = self.words[span[0]], self.words[span[1]]
        start, end = self.starts[span[0]], self.ends[span[1]]
        if "-" in (first[0], last[-1]):
            start += without_hyphens(first, (0, len(first)))[0]
            end -= len(last) - without_hyphens(last, (0, len(last)))[1]
        return start, end

    def utterance_ranges(self) -> list[range]:
        ranges: list[range] = []
        for _, words in groupby(self.utterances):
            start = ranges[-1].stop if ranges else 0
            ranges.append(range(start, start + sum(1 for _ in words)))
        return ranges

    def candidates(self, start: int, stop: int, limit: int | None = None) -> Integers:
        """Each span of one utterance that begins in `start:stop` and ends before `limit`."""
        limit = min(len(self) if limit is None else limit, stop + MAX_WIDTH)
        utterances = np.array(self.utterances[start:limit] + [-1] * MAX_WIDTH)
        first = np.arange(stop - start)[:, None]
        first, widths = np.nonzero(utterances[first] == utterances[first + np.arange(MAX_WIDTH)])
        return np.stack([first, first + widths], axis=1) + start  # (spans, 2)


def _has_page_inside(text: str, end: int, start: int) -> bool:
    """Whether a word is cut at the foot of one page, and goes on after the number of the next."""
    if text[end - 1] not in HYPHENS + CUT_SIGNS or not text[end - 2 : end - 1].isalpha():
        return False
    return (
        text[start].islower() and "\n" in text[end:start] and bool(pages_inside(text, (end, start)))
    )


def _is_one_word(text: str, end: int, start: int) -> bool:
    """Whether only a mark parts two runs of letters, as in "bon::jour"."""
    is_marked = end < start and not text[end:start].strip("\0")
    return is_marked and text[end - 1].isalpha() and text[start].isalpha()
