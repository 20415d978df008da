"""Cutting a document into the windows of subwords that the transformer reads."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from tokenizers import Tokenizer

from model.inputs.view import View

WINDOW = 224
CONTEXT = 16
LONGEST_WORD = 12
FEWEST_SUBWORDS = 16
_FILLING = "Le soir , on ferma les portes et la pluie se mit à tomber sur les toits de la ville ."
"""It follows a text of a few words, as context only. Any plain sentence would do.

The networks have learned from full windows, and find little in one that is nearly empty.
"""
POSITIONS = WINDOW + 2 * CONTEXT + 2
SPEAKERS = 5
"""Speaker embeddings: unknown, the first three speakers, and all others."""


class SpecialTokens(NamedTuple):
    """The subwords that open a window, end an utterance, and stand for what cannot be spelt."""

    start: int
    separator: int
    unknown: int


@dataclass(eq=False)
class Window:
    """A stretch of words as subwords, with the first and last subword of each word."""

    core: range
    """The words that this window answers for."""
    words: range
    """The core, and the context on each side."""
    subwords: list[int]
    speakers: list[int]
    firsts: list[int]
    lasts: list[int]

    @property
    def own(self) -> slice:
        """The core's place among the window's words."""
        return slice(self.core.start - self.words.start, self.core.stop - self.words.start)

    def inputs(self) -> Hashable:
        """All that its states depend on."""
        lists = self.subwords, self.speakers, self.firsts, self.lasts
        return self.own.start, self.own.stop, *map(tuple, lists)


def cut_windows(
    view: View, tokenizer: Tokenizer, special: SpecialTokens, kept_cores: Iterable[range] = ()
) -> list[Window]:
    """Without `kept_cores`, one more word in a corrected text could move every later cut."""
    spellings = {word: _spell(word, tokenizer, special) for word in set(view.words)}
    pieces = [spellings[word] for word in view.words]
    utterances = view.utterance_ranges()
    costs = [len(word) for word in pieces]
    for utterance in utterances:
        costs[utterance[-1]] += 1  # its separator
    before = [0, *accumulate(costs)]
    windows = []
    for core in _cores_around(kept_cores, {utterance.stop for utterance in utterances}, before):
        start, stop = core.start, core.stop
        while start > 0 and before[core.start] - before[start - 1] <= CONTEXT:
            start -= 1
        while stop < len(view) and before[stop + 1] - before[core.stop] <= CONTEXT:
            stop += 1
        window = Window(core, range(start, stop), [special.start], [0], [], [])
        for word in window.words:
            window.firsts.append(len(window.subwords))
            window.subwords += pieces[word]
            window.lasts.append(len(window.subwords) - 1)
            window.subwords += [special.separator] * (costs[word] - len(pieces[word]))
            window.speakers += [min(view.speakers[word], SPEAKERS - 1)] * costs[word]
        windows.append(window)
    if 0 < before[-1] < FEWEST_SUBWORDS:
        filling = [*tokenizer.encode(_FILLING, add_special_tokens=False).ids, special.separator]
        windows[0].subwords += filling
        windows[0].speakers += [0] * len(filling)
    return windows


def _spell(word: str, tokenizer: Tokenizer, special: SpecialTokens) -> list[int]:
    pieces: list[int] = tokenizer.encode(word[:100], add_special_tokens=False).ids
    if len(pieces) > LONGEST_WORD:
        return pieces[: LONGEST_WORD - 1] + pieces[-1:]
    return pieces or [special.unknown]


def _cores_around(kept: Iterable[range], boundaries: set[int], before: list[int]) -> list[range]:
    cores: list[range] = []
    position = 0
    for core in kept:
        cost = before[core.stop] - before[core.start]
        gap = before[core.start] - before[position]
        if cost <= WINDOW and not 0 < gap < WINDOW // 4:  # a few words need a neighbour's company
            # A window that has overflowed is cut near its middle, and not before its last word.
            room = 2 * WINDOW // 3 if WINDOW < gap < 1.25 * WINDOW else WINDOW
            cores += [*_cores(range(position, core.start), boundaries, before, room), core]
            position = core.stop
    return cores + _cores(range(position, len(before) - 1), boundaries, before, WINDOW)


def _cores(words: range, boundaries: set[int], before: list[int], room: int) -> list[range]:
    """Fill each window, and end it with an utterance if that leaves it at least half full."""
    cores: list[range] = []
    start = words.start
    while start < words.stop:
        stop = start + 1
        while stop < words.stop and before[stop + 1] - before[start] <= room:
            stop += 1
        if stop < words.stop:
            stop = next((n for n in range(stop, (start + stop) // 2, -1) if n in boundaries), stop)
        cores.append(range(start, stop))
        start = stop
        room = WINDOW
    return cores


def windows_over(windows: list[Window], stretches: Iterable[range]) -> list[Window]:
    """Those that answer for any of these words, in order."""
    numbers: set[int] = set()
    for words in stretches:
        first = bisect_right(windows, words.start, key=lambda window: window.core.stop)
        stop = bisect_left(windows, words.stop, key=lambda window: window.core.start)
        numbers.update(range(first, stop))
    return [windows[number] for number in sorted(numbers)]
