"""Finding the change that leads from one text to another that has much the same words."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from glozz_io.document import Document, Span
from glozz_io.text.segmentation import segmented
from glozz_io.text.text_change import Replacement, TextChange
from glozz_io.text.tokeniser import normalise

_ANCHOR = 4
_LARGEST_GAP = 4_000_000
_CONTRACTIONS = {"de le": "du", "de les": "des", "à le": "au", "à les": "aux"}
_CONTRACTIONS |= {"de lequel": "duquel", "de lesquels": "desquels", "de lesquelles": "desquelles"}
_CONTRACTIONS |= {"à lequel": "auquel", "à lesquels": "auxquels", "à lesquelles": "auxquelles"}


class _Word(NamedTuple):
    """Its normal form, and its place."""

    form: str
    start: int
    end: int


class Alignment:
    """Matches the letters of words, so that spacing and tokenisation do not matter."""

    def __init__(self, origin: Document, target: Document) -> None:
        self.share = 1.0
        """Of the letters of both documents, the share that found a match."""
        self.change = TextChange()
        """It turns the origin's text into the target's."""
        self._unmatched = TextChange()
        """The part of that change which lies between the words that were paired."""
        self._articles: dict[int, int] = {}
        """Where the target spells out the origin's "du": by the start of "de", that of "le"."""
        self._marked = {mention.spans[0] for mention in target.mentions}
        if origin.text != target.text:
            self._find_change(origin.text, target.text, self._pairs(_words(origin), _words(target)))

    @property
    def same_words(self) -> bool:
        return self.share == 1

    def carry(self, span: Span) -> Span | None:
        """None if its first or last word has no counterpart."""
        if self._unmatched.cuts(span):
            return None
        start, end = self.change.carry(span)
        # "du maire" can stand for "de le maire" or for "le maire".
        if (self._articles.get(start), end) in self._marked:
            start = self._articles[start]
        return (start, end) if start < end else None

    def carry_stretch(self, span: Span) -> Span | None:
        """From its first word that has a counterpart to its last."""
        start, end = span
        for gap in self._unmatched.touching(span):
            start = gap.end if gap.start <= start else start
            end = gap.start if gap.end >= end else end
        return self.change.carry((start, end)) if start < end else None

    def _pairs(self, ours: list[_Word], theirs: list[_Word]) -> list[tuple[Span, Span]]:
        """The places that correspond, in order."""
        if _spelt(ours) == _spelt(theirs):
            return _by_letter(ours, theirs)
        pairs = []
        matched = 0
        for a, b in _blocks([word.form for word in ours], [word.form for word in theirs]):
            if _spelt(ours[a]) == _spelt(theirs[b]):
                pairs += _by_letter(ours[a], theirs[b])
                matched += 2 * len(_spelt(ours[a]))
                continue
            old_groups = _contracted(ours[a])
            new_groups = _contracted(theirs[b])
            if len(old_groups) != len(new_groups):
                continue
            for old, new in zip(old_groups, new_groups, strict=True):  # spelt otherwise
                pairs.append(((old[0].start, old[-1].end), (new[0].start, new[-1].end)))
                if len(old) < len(new):
                    self._articles[new[0].start] = new[1].start
                if _as_one_word(old) == _as_one_word(new):
                    matched += len(_spelt(old + new))
        self.share = matched / len(_spelt(ours + theirs))
        return pairs

    def _find_change(self, old: str, new: str, pairs: list[tuple[Span, Span]]) -> None:
        gaps = []
        replacements = []
        our_end = their_end = 0
        for ours, theirs in (*pairs, ((len(old), len(old)), (len(new), len(new)))):
            between = new[their_end : theirs[0]]
            if old[our_end : ours[0]] != between:
                gaps.append(Replacement(our_end, ours[0], between))
                replacements.append(gaps[-1])
            if old[slice(*ours)] != new[slice(*theirs)]:
                replacements.append(Replacement(*ours, new[slice(*theirs)]))
            our_end = ours[1]
            their_end = theirs[1]
        self._unmatched = TextChange(gaps)
        self.change = TextChange(replacements)


def _words(document: Document) -> list[_Word]:
    tokens = document.tokens or segmented("", document.text, document.utterances).tokens
    words = (_Word(normalise(document.text[start:end]), start, end) for start, end in tokens)
    return [word for word in words if word.form]


def _spelt(words: list[_Word]) -> str:
    return "".join(word.form for word in words)


def _by_letter(ours: list[_Word], theirs: list[_Word]) -> list[tuple[Span, Span]]:
    """Of words that have the same letters. One sign, such as "…", can stand for several."""
    pairs: list[tuple[Span, Span]] = []
    for one, other in zip(_letters(ours), _letters(theirs), strict=True):
        if pairs and (one[0] < pairs[-1][0][1] or other[0] < pairs[-1][1][1]):
            our_last, their_last = pairs.pop()
            one, other = (our_last[0], one[1]), (their_last[0], other[1])
        pairs.append((one, other))
    return pairs


def _letters(words: list[_Word]) -> Iterator[Span]:
    for form, start, end in words:
        last = start + len(form) - 1
        yield from ((min(n, end - 1), min(n + 1, end)) for n in range(start, last))
        yield min(last, end - 1), end


def _contracted(words: list[_Word]) -> list[list[_Word]]:
    """Each word alone, but for those that make one, as "de le" makes "du"."""
    groups: list[list[_Word]] = []
    for word in words:
        if groups and _as_one_word([*groups[-1], word]) in _CONTRACTIONS.values():
            groups[-1].append(word)
        else:
            groups.append([word])
    return groups


def _as_one_word(words: list[_Word]) -> str:
    spelt = " ".join(word.form for word in words).lower()
    return _CONTRACTIONS.get(spelt, spelt)


def _blocks(ours: list[str], theirs: list[str]) -> Iterator[tuple[slice, slice]]:
    """difflib is quadratic, so it runs only between runs of words that each side has once."""
    a = b = 0
    for next_a, next_b in (*_anchors(ours, theirs), (len(ours), len(theirs))):
        left, right = ours[a:next_a], theirs[b:next_b]
        if left == right:
            yield slice(a, next_a), slice(b, next_b)
        elif len(left) * len(right) <= _LARGEST_GAP:
            for _, i, j, k, m in SequenceMatcher(None, left, right, False).get_opcodes():
                yield slice(a + i, a + j), slice(b + k, b + m)
        a, b = next_a, next_b


def _anchors(ours: list[str], theirs: list[str]) -> list[tuple[int, int]]:
    """The longest increasing sequence of the places of such runs."""
    places = []
    for words in (ours, theirs):
        runs = [tuple(words[n : n + _ANCHOR]) for n in range(len(words) - _ANCHOR + 1)]
        counts = Counter(runs)
        places.append({run: n for n, run in enumerate(runs) if counts[run] == 1})
    tails: list[int] = []
    chosen: list[tuple[int, tuple[int, int]]] = []
    for run, a in places[0].items():
        if (b := places[1].get(run)) is not None:
            length = bisect_left(tails, b)
            tails[length : length + 1] = [b]
            chosen.append((length, (a, b)))
    anchors, wanted = [], len(tails) - 1
    for length, pair in reversed(chosen):
        if length == wanted:
            anchors.append(pair)
            wanted -= 1
    return anchors[::-1]
