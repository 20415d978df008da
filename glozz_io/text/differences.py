"""What a person would say has changed between two versions of a text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from glozz_io.document import Span, Utterance
from glozz_io.text.alignment import Alignment, Words
from glozz_io.text.word_matching import BREAK, Pair

DifferenceKind = Literal["words", "speaker", "cut", "join", "moved", "times"]
_SAME_TIME = 0.002
"""In seconds. Formats round times differently."""


class Difference(NamedTuple):
    kind: DifferenceKind
    old_place: Span
    new_place: Span
    """Either is empty where that text has no words. For a speaker or times, they are turns."""
    old: str = ""
    new: str = ""
    """The words, the speakers or the times."""


def differences_of(alignment: Alignment, is_same_format: bool = False) -> list[Difference]:
    """In the order of the new text. Spacing and the kind of apostrophe make none."""
    old, new = alignment.old, alignment.new
    if (old.text, old.utterances) == (new.text, new.utterances):
        return []
    in_order, *moved = alignment.passages
    found = list(_of_turns(alignment, is_same_format))
    away: tuple[set[int], set[int]] = set(), set()
    for pairs in filter(None, moved):
        whole = Pair(pairs[0].old_start, pairs[-1].old_end, pairs[0].new_start, pairs[-1].new_end)
        found.append(_of_words("moved", alignment, *alignment.spans_of(whole)))
        found += _within(alignment, pairs, whole, (set(), set()))
        away[0].update(range(*whole[:2]))
        away[1].update(range(*whole[2:]))
    found += _within(alignment, in_order, Pair(0, len(old.forms), 0, len(new.forms)), away)
    return sorted(found, key=lambda difference: difference.new_place[0])


def _within(
    alignment: Alignment, pairs: list[Pair], whole: Pair, away: tuple[set[int], set[int]]
) -> Iterator[Difference]:
    old, new = alignment.old, alignment.new
    first = Pair(whole.old_start, whole.old_start, whole.new_start, whole.new_start)
    last = Pair(whole.old_end, whole.old_end, whole.new_end, whole.new_end)
    for before, after in pairwise([first, *filter(alignment.is_same_spelling, pairs), last]):
        gaps = range(before.old_end, after.old_start), range(before.new_end, after.new_start)
        if not any(gaps):
            continue
        ours, theirs = _said(old, gaps[0], away[0]), _said(new, gaps[1], away[1])
        places = _place(old, ours, gaps[0]), _place(new, theirs, gaps[1])
        if ours or theirs:
            yield _of_words("words", alignment, *places)
        are_cut = _is_cut(old, gaps[0]), _is_cut(new, gaps[1])
        if are_cut[0] != are_cut[1] and all(map(set.isdisjoint, away, gaps)):
            yield Difference("cut" if are_cut[1] else "join", *places)


def _said(words: Words, gap: range, away: set[int]) -> list[int]:
    return [rank for rank in gap if words.forms[rank] != BREAK and rank not in away]


def _place(words: Words, said: list[int], gap: range) -> Span:
    """Without words, it is the end of the word before, or the start of the turn."""
    if said:
        return words.span_of(said[0], said[-1] + 1)
    before = max(0, gap.start - 1)
    if words.forms[before] == BREAK and gap.start < len(words.spans):
        return (words.spans[gap.start][0],) * 2
    return (words.spans[before][1],) * 2


def _is_cut(words: Words, gap: range) -> bool:
    """Whether a turn ends in it, between two words that have stayed."""
    around = words.forms[max(0, gap.start - 1) : gap.stop + 1]
    return BREAK in around and BREAK not in (around[0], around[-1])


def _of_words(kind: DifferenceKind, alignment: Alignment, old: Span, new: Span) -> Difference:
    words = alignment.old.text[slice(*old)], alignment.new.text[slice(*new)]
    return Difference(kind, old, new, *words)


def _of_turns(alignment: Alignment, is_same_format: bool) -> Iterator[Difference]:
    """A format that has no speakers, or no times, has not changed them."""
    sides = alignment.old.utterances, alignment.new.utterances
    have_speakers = is_same_format or all(any(turn.speaker for turn in turns) for turns in sides)
    links = alignment.turn_links
    counts = Counter(rank for rank, _ in links), Counter(other for _, other in links)
    for rank, other in links:
        old, new = sides[0][rank], sides[1][other]
        places = (old.start, old.end), (new.start, new.end)
        if have_speakers and old.speaker != new.speaker:
            yield Difference("speaker", *places, old.speaker or "", new.speaker or "")
        is_whole = counts[0][rank] == counts[1][other] == 1
        if is_whole and not _have_same_times(old, new):
            yield Difference("times", *places, _times(old), _times(new))


def _have_same_times(old: Utterance, new: Utterance) -> bool:
    pairs = (old.start_time, new.start_time), (old.end_time, new.end_time)
    return all(
        one is None or other is None or abs(one - other) < _SAME_TIME for one, other in pairs
    )


def _times(turn: Utterance) -> str:
    return f"{turn.start_time or 0:.3f}–{turn.end_time or 0:.3f} s"
