"""Carrying spans from one document to another that has much the same words."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher

from glozz_io.document import Document, Span, set_chains
from glozz_io.text.segmentation import segmented
from glozz_io.text.tokeniser import normalise

_ANCHOR = 4
_LARGEST_GAP = 4_000_000
_CONTRACTIONS = {"de le": "du", "de les": "des", "à le": "au", "à les": "aux"}
_CONTRACTIONS |= {"de lequel": "duquel", "de lesquels": "desquels", "de lesquelles": "desquelles"}
_CONTRACTIONS |= {"à lequel": "auquel", "à lesquels": "auxquels", "à lesquelles": "auxquelles"}


class Alignment:
    """Matches the characters of words, so that spacing and tokenisation do not matter."""

    def __init__(self, origin: Document, target: Document) -> None:
        self.is_identical = origin.text == target.text
        self.same_words = True
        self.share = 1.0
        """Of the characters of both documents, the share that found a match."""
        self._starts: dict[int, int] = {}
        self._ends: dict[int, int] = {}
        self._our_articles: dict[int, int] = {}
        self._their_articles: dict[int, int] = {}
        """Where "le" and "de" start, wherever a side has spelt out "du"."""
        if self.is_identical:
            return
        (ours, our_letters), (theirs, their_letters) = _words(origin), _words(target)
        if "".join(ours) != "".join(theirs):
            self._our_articles = {b: a for a, b in _contract(ours, our_letters).items()}
            self._their_articles = _contract(theirs, their_letters)
            self._origin, self._marked = origin.text, {m.spans[0] for m in target.mentions}
        our_places, their_places = (
            [p for w in side for p in w] for side in (our_letters, their_letters)
        )
        if "".join(ours) == "".join(theirs):
            self._pair(our_places, their_places)
            return
        self.same_words, matched = False, 0
        for a, b, is_same in _blocks(ours, theirs):
            if is_same or "".join(ours[a]) == "".join(theirs[b]):
                places = [place for word in our_letters[a] for place in word]
                self._pair(places, [place for word in their_letters[b] for place in word])
                matched += len(places)
            elif a.stop - a.start == b.stop - b.start:  # the same words, spelt otherwise
                for one, other in zip(our_letters[a], their_letters[b], strict=True):
                    self._pair([one[0], one[-1]], [other[0], other[-1]])
        self.share = 2 * matched / (len(our_places) + len(their_places))

    def carry(self, span: Span) -> Span | None:
        if self.is_identical:
            return span
        start = self._starts.get(self._our_articles.get(span[0], span[0]))
        end = self._ends.get(span[1])
        if start in self._their_articles:
            article = self._their_articles[start]
            # "du maire" can stand for "de le maire" or for "le maire".
            is_either = self._origin[span[0] : span[0] + 2].lower() in ("du", "au")
            is_either |= self._origin[span[0] : span[0] + 3].lower() == "des"
            if span[0] in self._our_articles or (is_either and (article, end) in self._marked):
                start = article
        return None if start is None or end is None or start >= end else (start, end)

    def carry_stretch(self, span: Span) -> Span | None:
        """From its first letter that has a match to its last."""
        if self.is_identical:
            return span
        inside = range(span[0], span[1] + 1)
        start = next((self._starts[n] for n in inside if n in self._starts), None)
        end = next((self._ends[n] for n in reversed(inside) if n in self._ends), None)
        return None if start is None or end is None or start >= end else (start, end)

    def carry_annotations(self, origin: Document, target: Document) -> Document:
        """The target with the origin's annotations, less the mentions that have no place in it."""
        mentions = []
        for mention in origin.mentions:
            spans = list(filter(None, map(self.carry, mention.spans)))
            if len(spans) == len(mention.spans):
                mentions.append(replace(mention, spans=spans, head=None))
        stated = origin.annotated.ranges
        ranges = stated and list(filter(None, map(self.carry_stretch, stated)))
        coverage = replace(origin.annotated, ranges=ranges)
        carried = replace(target, mentions=mentions, relations=origin.relations, annotated=coverage)
        set_chains(carried, origin.chains)
        return carried

    def _pair(self, ours: list[Span], theirs: list[Span]) -> None:
        for one, other in zip(ours, theirs, strict=True):
            self._starts.setdefault(one[0], other[0])
            self._ends[one[1]] = other[1]


def _words(document: Document) -> tuple[list[str], list[list[Span]]]:
    """Normalised words, and where each of their letters lies."""
    words, letters = [], []
    for start, end in document.tokens or segmented("", document.text, document.utterances).tokens:
        if word := normalise(document.text[start:end]):
            places = [(min(n, end - 1), min(n + 1, end)) for n in range(start, start + len(word))]
            places[-1] = places[-1][0], end
            words.append(word)
            letters.append(places)
    return words, letters


def _contract(words: list[str], letters: list[list[Span]]) -> dict[int, int]:
    """Turns "de le" into "du", in place. Returns where each article began, by its preposition."""
    articles = {}
    for rank in reversed(range(len(words) - 1)):
        if short := _CONTRACTIONS.get(f"{words[rank]} {words[rank + 1]}".lower()):
            first, last = letters[rank][0], letters[rank + 1][-1]
            articles[first[0]] = letters[rank + 1][0][0]
            words[rank : rank + 2] = [short if words[rank][0].islower() else short.capitalize()]
            letters[rank : rank + 2] = [[first] * (len(short) - 1) + [last]]
    return articles


def _blocks(ours: list[str], theirs: list[str]) -> Iterator[tuple[slice, slice, bool]]:
    """difflib is quadratic, so it runs only between runs of words that each side has once."""
    a = b = 0
    for next_a, next_b in (*_anchors(ours, theirs), (len(ours), len(theirs))):
        left, right = ours[a:next_a], theirs[b:next_b]
        if left == right:
            yield slice(a, next_a), slice(b, next_b), True
        elif len(left) * len(right) <= _LARGEST_GAP:
            for tag, i, j, k, m in SequenceMatcher(None, left, right, False).get_opcodes():
                yield slice(a + i, a + j), slice(b + k, b + m), tag == "equal"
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
