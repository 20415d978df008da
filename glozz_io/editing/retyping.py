"""The replacements that turn some turns into what a person has typed in their place."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from glozz_io.document import Span
from glozz_io.text.text_change import Replacement
from glozz_io.text.tokeniser import normalise
from glozz_io.text.word_matching import Pair, match_in_order

_WORD = re.compile(r"(?:[^\W_][\u0300-\u036f\u00ad]*)+['’]?|\[[^\[\]]{1,40}\]|<[^<>]{1,40}>|\*{2,}")
"""Or a mask, which takes the place of one: [nom], ***."""
_FORM = re.compile(rf"{_WORD.pattern}|\S")
_LONGEST_SLIDE = 30
_NAME = "[name]"
"""The form of a name that is replaced, and of the one that replaces it, so that they match."""


def ends_in_a_name(words: str) -> bool:
    """Or in a mask."""
    last = "".join(_WORD.findall(words)[-1:])
    return last[:1].isupper() or last.startswith(("[", "<", "*"))


class Stretch:
    """Part of a text, and the words and signs of the turns in it."""

    def __init__(
        self, text: str, whole: Span, turns: Sequence[Span], names: Sequence[Span] = ()
    ) -> None:
        """Each of the `names`, which lie in the turns, counts as one word."""
        self.text, self.whole = text, whole
        edges = sorted(edge for span in (*turns, *names) for edge in span)
        others = zip(edges[::2], edges[1::2], strict=True)
        words = (found.span() for piece in others for found in _FORM.finditer(text, *piece))
        self.spans = sorted([*words, *names])
        self.forms = [
            _NAME if (a, b) in names else normalise(text[a:b]).strip().lower() or text[a:b]
            for a, b in self.spans
        ]

    def span_of(self, start: int, end: int) -> Span:
        return self.spans[start][0], self.spans[end - 1][1]


class Retyping:
    """Names and spaces are replaced apart from the words, so that no mention takes them in."""

    def __init__(self, old: Stretch, new: Stretch, marked: Sequence[Span]) -> None:
        """`marked` has the mentions of the old stretch."""
        self._old, self._new, self._marked = old, new, marked
        self._pairs = match_in_order(old.forms, new.forms).pairs
        for rank in range(len(self._pairs) + 1):
            self._slide(rank)
        self.guessed: list[Span] = []
        """The old words that were replaced by more or fewer, none of which resembles them."""
        self.replacements = list(self._replacements())

    def _gap_before(self, rank: int) -> Pair:
        pairs, lengths = self._pairs, (len(self._old.forms), len(self._new.forms))
        old_start, new_start = (pairs[rank - 1][1], pairs[rank - 1][3]) if rank else (0, 0)
        old_end, new_end = (pairs[rank][0], pairs[rank][2]) if rank < len(pairs) else lengths
        return Pair(old_start, old_end, new_start, new_end)

    def _slide(self, rank: int) -> None:
        """Of "le le chat", the "le" that comes or goes is the one outside the mention."""
        gap = self._gap_before(rank)
        sizes = gap.old_end - gap.old_start, gap.new_end - gap.new_start
        if bool(sizes[0]) == bool(sizes[1]):
            return
        steps = [0, *self._possible_steps(rank, gap, -1), *self._possible_steps(rank, gap, 1)]
        step = min(steps, key=lambda step: self._harm(gap.shifted(step, step)))
        way = 1 if step < 0 else -1
        for passed in range(min(rank, rank + step), max(rank, rank + step)):
            self._pairs[passed] = self._pairs[passed].shifted(way * sizes[0], way * sizes[1])

    def _possible_steps(self, rank: int, gap: Pair, way: int) -> Iterator[int]:
        is_removal = gap.old_start < gap.old_end
        forms, size = (
            (self._old.forms, gap[1] - gap[0]) if is_removal else (self._new.forms, gap[3] - gap[2])
        )
        for distance in range(1, _LONGEST_SLIDE):
            old, new = (
                (gap.old_start - distance, gap.new_start - distance)
                if way < 0
                else (gap.old_end + distance - 1, gap.new_end + distance - 1)
            )
            passed = rank - distance if way < 0 else rank + distance - 1
            if passed < 0 or self._pairs[passed : passed + 1] != [(old, old + 1, new, new + 1)]:
                return
            own = old if is_removal else new
            if forms[own] != forms[own - way * size]:
                return
            yield way * distance

    def _harm(self, gap: Pair) -> int:
        """How many mentions it lies in."""
        spans = self._old.spans
        if gap.old_start < gap.old_end:
            start, end = self._old.span_of(gap.old_start, gap.old_end)
        else:
            start = end = spans[gap.old_start][0] if gap.old_start < len(spans) else -1
        return sum(first < end and start < last for first, last in self._marked)

    def _replacements(self) -> Iterator[Replacement]:
        old, new = self._old, self._new
        first = (old.whole[0],) * 2, (new.whole[0],) * 2
        last = (old.whole[1],) * 2, (new.whole[1],) * 2
        pairs = [pair for rank in range(len(self._pairs) + 1) for pair in self._up_to(rank)]
        places = [first, *((old.span_of(*p[:2]), new.span_of(*p[2:])) for p in pairs), last]
        ranks = [Pair(0, 0, 0, 0), *pairs, Pair(len(old.forms), 0, len(new.forms), 0)]
        for (before, after), (left, right) in zip(pairwise(places), pairwise(ranks), strict=True):
            between = (before[0][1], after[0][0]), (before[1][1], after[1][0])
            gap = Pair(left.old_end, right.old_start, left.new_end, right.new_start)
            for (start, end), place in (*self._pieces(gap, *between), after):
                if old.text[start:end] != new.text[slice(*place)]:
                    yield Replacement(start, end, new.text[slice(*place)])

    def _up_to(self, rank: int) -> Iterator[Pair]:
        """That pair, after the words that take the place of others just before it."""
        gap = self._gap_before(rank)
        ours = [n for n in range(*gap[:2]) if _WORD.match(self._old.forms[n])]
        theirs = [n for n in range(*gap[2:]) if _WORD.match(self._new.forms[n])]
        if len(ours) == len(theirs):
            yield from (Pair(a, a + 1, b, b + 1) for a, b in zip(ours, theirs, strict=True))
        elif ours and theirs:
            self.guessed.append(self._old.span_of(ours[0], ours[-1] + 1))
            yield Pair(ours[0], ours[-1] + 1, theirs[0], theirs[-1] + 1)
        yield from self._pairs[rank : rank + 1]

    def _pieces(self, gap: Pair, ours: Span, theirs: Span) -> Iterator[tuple[Span, Span]]:
        """Words that have gone are removed apart from the spaces around them."""
        if gap.old_start == gap.old_end:
            yield ours, theirs
            return
        start, end = self._old.span_of(gap.old_start, gap.old_end)
        stays_before = self._old.text[ours[0] : start] == self._new.text[slice(*theirs)]
        cut = theirs[1] if stays_before else theirs[0]
        yield (ours[0], start), (theirs[0], cut)
        yield (start, end), (cut, cut)
        yield (end, ours[1]), (cut, theirs[1])
