"""Which words of one text are which words of another.

difflib finds the runs that both have. It cannot say that "chevel" is "cheval", nor that either "le"
of "le le" may be the one that went, so the few words around each difference are weighed again.
"""

from __future__ import annotations

import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

BREAK = "\n"
"""It stands between two utterances. The other forms are words and signs, in lower case."""
CONTRACTIONS = {"de le": "du", "de les": "des", "à le": "au", "à les": "aux"}
CONTRACTIONS |= {"de lequel": "duquel", "de lesquels": "desquels", "de lesquelles": "desquelles"}
CONTRACTIONS |= {"à lequel": "auquel", "à lesquels": "auxquels", "à lesquelles": "auxquelles"}

_ANCHOR = 4
"""A run of so many words that each text has once is taken to be the same run."""
_LARGEST_GAP, _LARGEST_WINDOW = 4_000_000, 20_000
"""In pairs of words: what difflib is given, and what is weighed again."""
_MARGIN, _WIDEST_MARGIN = 2, 12
_SAME_WORD, _JOINED_WORDS, _SAME_SIGN, _NEXT_TO_A_PAIR = 2.0, 2.6, 0.5, 0.5
_NEARLY_AS_GOOD = 0.45


class Pair(NamedTuple):
    """Ranks of forms on each side, from a start to an exclusive end."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int

    def shifted(self, old: int, new: int) -> Pair:
        return Pair(self[0] + old, self[1] + old, self[2] + new, self[3] + new)


@dataclass
class Matching:
    """Of two lists of forms that are in the same order."""

    pairs: list[Pair] = field(default_factory=list)
    rivals: list[Pair] = field(default_factory=list)
    """Those that could as well have been chosen."""


def is_word(form: str) -> bool:
    return form[0].isalnum()


def shared_letters(one: str, other: str) -> int:
    """How many letters two spellings of a word share. It is 0 for two different words."""
    one, other = without_accents(one), without_accents(other)
    longest = max(len(one), len(other))
    shared = len(same_start(one, other))
    shared += len(same_start(one[shared:][::-1], other[shared:][::-1]))
    if len(one) == len(other) == shared + 2 and sorted(one) == sorted(other):
        shared += 1  # two letters were swapped
    return shared if 2 * shared >= longest else 0


def same_start(one: str, other: str) -> str:
    differing = (rank for rank, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return one[: next(differing, len(other))]


@lru_cache(maxsize=4096)
def without_accents(word: str) -> str:
    return "".join(x for x in unicodedata.normalize("NFD", word) if not unicodedata.combining(x))


def match_in_order(ours: list[str], theirs: list[str]) -> Matching:
    matching = Matching()
    our_ranks, their_ranks = ranks_without_signs(ours), ranks_without_signs(theirs)
    our_words, their_words = [ours[n] for n in our_ranks], [theirs[n] for n in their_ranks]
    runs = list(_equal_runs(our_words, their_words))
    old = new = 0
    for run in _trusted(runs, our_words, their_words):
        trusted = zip(our_ranks[run[0] : run[1]], their_ranks[run[2] : run[3]], strict=True)
        for next_old, next_new in trusted:
            if old < next_old and new < next_new:
                _weigh(ours, theirs, Pair(old, next_old, new, next_new), matching)
            old, new = next_old + 1, next_new + 1
            matching.pairs.append(Pair(next_old, old, next_new, new))
    _weigh(ours, theirs, Pair(old, len(ours), new, len(theirs)), matching)
    return matching


def ranks_without_signs(forms: list[str]) -> list[int]:
    """Punctuation may have been added all along, so it anchors nothing."""
    return [rank for rank, form in enumerate(forms) if form == BREAK or is_word(form)]


def anchors(ours: list[str], theirs: list[str]) -> tuple[list[Pair], list[Pair]]:
    """The runs that each side has once: the most that are in the same order, and the others."""
    places = []
    for words in (ours, theirs):
        runs = list(zip(*(words[n:] for n in range(_ANCHOR)), strict=False))
        counts = Counter(runs)
        places.append({run: n for n, run in enumerate(runs) if counts[run] == 1})
    tails: list[int] = []
    found: list[tuple[int, Pair]] = []
    for run, old in places[0].items():
        if (new := places[1].get(run)) is not None:
            length = bisect_left(tails, new)
            tails[length : length + 1] = [new]
            found.append((length, Pair(old, old + _ANCHOR, new, new + _ANCHOR)))
    in_order: list[Pair] = []
    others: list[Pair] = []
    for length, pair in reversed(found):
        (in_order if length == len(tails) - 1 - len(in_order) else others).append(pair)
    return in_order[::-1], others[::-1]


def _equal_runs(ours: list[str], theirs: list[str]) -> Iterator[Pair]:
    """Each as long as it can be. difflib is quadratic, so it runs only between anchors."""
    stops = [(anchor.old_start, anchor.new_start) for anchor in anchors(ours, theirs)[0]]
    old = new = 0
    run = Pair(0, 0, 0, 0)
    for next_old, next_new in (*stops, (len(ours), len(theirs))):
        left, right = ours[old:next_old], theirs[new:next_new]
        blocks: Sequence[tuple[int, int, int]] = []
        if left == right:
            blocks = [(0, 0, len(left))]
        elif len(left) * len(right) <= _LARGEST_GAP:
            blocks = [*SequenceMatcher(None, left, right, False).get_matching_blocks()][:-1]
        for a, b, size in blocks:
            if (old + a, new + b) != (run.old_end, run.new_end):
                yield run
                run = Pair(old + a, old + a, new + b, new + b)
            run = Pair(run.old_start, run.old_end + size, run.new_start, run.new_end + size)
        old, new = next_old, next_new
    yield run


def _trusted(runs: list[Pair], ours: list[str], theirs: list[str]) -> Iterator[Pair]:
    """Each run without the words at its ends, which a difference beside them puts in doubt."""
    end = Pair(len(ours), len(ours), len(theirs), len(theirs))
    last = Pair(0, 0, 0, 0)
    for before, run, after in zip([last, *runs], runs, [*runs[1:], end], strict=False):
        words = ours[run.old_start : run.old_end]
        head = _margin(words, ours[before[1] : run[0]] + theirs[before[3] : run[2]])
        tail = _margin(words[::-1], ours[run[1] : after[0]] + theirs[run[3] : after[2]])
        if head + tail >= len(words):
            if 4 * (after[0] - last[1]) * (after[2] - last[3]) <= _LARGEST_WINDOW:
                continue
            head = tail = 0  # among so many differences, difflib's answer has to do
        yield (last := Pair(run[0] + head, run[1] - tail, run[2] + head, run[3] - tail))


def _margin(words: list[str], differing: list[str]) -> int:
    """It takes in the words that repeat those that differ."""
    if not differing:
        return 0
    repeated = set(differing)
    head = words[:_WIDEST_MARGIN]
    return _MARGIN + next((n for n, word in enumerate(head) if word not in repeated), len(head))


def _weigh(ours: list[str], theirs: list[str], window: Pair, matching: Matching) -> None:
    """Adds the best pairs in this window, and those of any choice that is nearly as good."""
    ours = ours[window.old_start : window.old_end]
    theirs = theirs[window.new_start : window.new_end]
    height, width = len(ours), len(theirs)
    if height * width > _LARGEST_WINDOW:
        return

    def mirrored(pair: Pair) -> Pair:
        return Pair(height - pair[1], height - pair[0], width - pair[3], width - pair[2])

    gains = dict(_possible_pairs(ours, theirs))
    up_to, chosen = _best_scores(gains, height, width)
    back_to, _ = _best_scores({mirrored(pair): x for pair, x in gains.items()}, height, width)
    scores = {pair: up_to[pair] + back_to[mirrored(pair)] - gain for pair, gain in gains.items()}
    floor = max(scores.values(), default=0) - _NEARLY_AS_GOOD
    rivals = {pair for pair, score in scores.items() if score >= floor}.difference(chosen)
    matching.pairs += (pair.shifted(window.old_start, window.new_start) for pair in chosen)
    matching.rivals += (pair.shifted(window.old_start, window.new_start) for pair in sorted(rivals))


def _possible_pairs(ours: list[str], theirs: list[str]) -> Iterator[tuple[Pair, float]]:
    our_compounds, their_compounds = _compounds(ours), _compounds(theirs)
    for old, one in enumerate(ours):
        for new, other in enumerate(theirs):
            if gain := _gain(one, other):
                yield Pair(old, old + 1, new, new + 1), gain
            if other in our_compounds[old]:
                yield Pair(old, old + 2, new, new + 1), _JOINED_WORDS
            if one in their_compounds[new]:
                yield Pair(old, old + 1, new, new + 2), _JOINED_WORDS


@lru_cache(maxsize=65536)
def _gain(one: str, other: str) -> float:
    if one == other:
        return _SAME_WORD if is_word(one) else _SAME_SIGN
    shared = is_word(one) and is_word(other) and shared_letters(one, other)
    return shared and 0.5 + 0.9 * shared / max(len(one), len(other))


def _compounds(forms: list[str]) -> list[tuple[str, ...]]:
    """The words that each makes with the next: "parceque", "du"."""
    return [
        (one + other, CONTRACTIONS.get(f"{one} {other}", "")) if other and is_word(other) else ()
        for one, other in zip(forms, [*forms[1:], ""], strict=False)
    ]


def _best_scores(
    gains: dict[Pair, float], height: int, width: int
) -> tuple[dict[Pair, float], list[Pair]]:
    """The score of the best choice that ends with each pair, and the best choice of all."""
    scores: dict[Pair, float] = {}
    previous: dict[Pair, Pair | None] = {}
    best: list[tuple[float, Pair | None]] = [(0.0, None)] * (width + 1)
    ending: dict[tuple[int, int], tuple[float, Pair | None]] = {(0, 0): (0.0, None)}
    by_start: list[list[Pair]] = [[] for _ in range(height + 1)]
    by_end: list[list[Pair]] = [[] for _ in range(height + 1)]
    for pair in gains:
        by_start[pair.old_start].append(pair)
        by_end[pair.old_end].append(pair)
    for row in range(height + 1):
        for pair in by_end[row]:
            score = scores[pair]
            if score > ending.get((row, pair.new_end), (0.0,))[0]:
                ending[row, pair.new_end] = score, pair
            for column in range(pair.new_end, width + 1):
                if best[column][0] >= score:
                    break
                best[column] = score, pair
        for pair in by_start[row]:
            score, previous[pair] = best[pair.new_start]
            touching = ending.get((row, pair.new_start))
            if touching and touching[0] + _NEXT_TO_A_PAIR >= score:
                score, previous[pair] = touching[0] + _NEXT_TO_A_PAIR, touching[1]
            scores[pair] = score + gains[pair]
    last = best[width][1]
    if (touching := ending.get((height, width))) and touching[0] + _NEXT_TO_A_PAIR >= best[width][
        0
    ]:
        last = touching[1]
    chosen = []
    while last:
        chosen.append(last)
        last = previous[last]
    return scores, chosen[::-1]
