"""Where the words of one text stand in another that has much the same ones."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from glozz_io.document import Document, Span
from glozz_io.text.moved_passages import moved_passages
from glozz_io.text.segmentation import WordIndex, with_tokens
from glozz_io.text.text_change import Replacement, TextChange
from glozz_io.text.tokeniser import normalise
from glozz_io.text.word_matching import (
    BREAK,
    CONTRACTIONS,
    Pair,
    is_word,
    match_in_order,
    same_start,
    shared_letters,
)

_FORM = re.compile(r"(?:[^\W_][\u0300-\u036f\u00ad]*)+|\.{2,}|\S")
_LONGEST_REWORDING = 4
"""Up to so many other words between the same neighbours take the place of the old ones."""
_NEIGHBOURS, _FEWEST_TOGETHER = 6, 1 / 3
"""On each side of a word; and the share of them that have to be still near it."""
_SURE_SPELLING = 3
"""Words that share fewer letters, as "il" and "ils" do, may well refer to something else."""


class Placement(NamedTuple):
    span: Span
    is_whole: bool = True
    """Its first and last words are there."""
    is_sure: bool = True
    """They could be no other ones, and are still much the same words."""


class Words:
    """A text's words and signs, however it was tokenised, with a break around each utterance."""

    def __init__(self, document: Document) -> None:
        document = with_tokens(document)
        self.text, self.utterances = document.text, document.utterances
        self.tokens = WordIndex(document.tokens)
        self.spans: list[Span] = [(0, 0)]
        self.spellings = [BREAK]
        self.turns = [-1]
        """The rank of the utterance of each."""
        turn = -1
        for start, end in self._tokenised(document.tokens):
            for found in _FORM.finditer(self.text, start, end):
                while turn + 1 < len(self.utterances):
                    if found.start() < self.utterances[turn + 1].start:
                        break
                    turn += 1
                if turn != self.turns[-1]:
                    self._add_break(turn)
                if spelling := normalise(found[0]).strip():
                    self._add(spelling, found.span(), turn)
        self._add_break(turn)
        self.forms = [spelling.lower() for spelling in self.spellings]
        self.index = WordIndex(self.spans)

    def span_of(self, start: int, end: int) -> Span:
        return self.spans[start][0], self.spans[end - 1][1]

    def _tokenised(self, tokens: list[Span]) -> list[Span]:
        """Tokens that touch are taken together, unless an utterance begins between them."""
        starts = {utterance.start for utterance in self.utterances}
        stretches: list[Span] = []
        for start, end in tokens:
            if stretches and start <= stretches[-1][1] and start not in starts:
                start, end = stretches[-1][0], max(end, stretches.pop()[1])
            stretches.append((start, end))
        return stretches

    def _add_break(self, turn: int) -> None:
        if self.spellings[-1] != BREAK:
            self._add(BREAK, (self.spans[-1][1],) * 2, turn)

    def _add(self, spelling: str, span: Span, turn: int) -> None:
        self.spellings.append(spelling)
        self.spans.append(span)
        self.turns.append(turn)


class Alignment:
    """Spacing, tokenisation, capitals and punctuation do not matter, and a passage may move."""

    def __init__(self, origin: Document, target: Document) -> None:
        self.origin, self.target = origin, target
        self._is_identity = origin.text == target.text

    @cached_property
    def old(self) -> Words:
        return Words(self.origin)

    @cached_property
    def new(self) -> Words:
        return Words(self.target)

    @cached_property
    def passages(self) -> list[list[Pair]]:
        """The pairs of what stayed in order, and then those of each passage that moved."""
        return [self._with_rewordings(pairs) for pairs in self._matched[0]]

    @cached_property
    def share(self) -> float:
        """Of the letters of both documents, the share that found a match."""
        if self.same_words:
            return 1.0
        letters = ["".join(filter(is_word, side.forms)) for side in (self.old, self.new)]
        same = (pair for pairs in self.passages for pair in pairs if self._is_same_form(pair))
        matched = sum(
            len(x) for pair in same for side in self._forms(pair) for x in side if is_word(x)
        )
        return matched / max(1, sum(map(len, letters)))

    @cached_property
    def same_words(self) -> bool:
        """But for spacing, and for "de le" in place of "du"."""
        return self._is_identity or _letters(self.old) == _letters(self.new)

    @cached_property
    def change(self) -> TextChange:
        """It turns the origin's text into the target's. What moved is removed, and added."""
        old, new = self.origin.text, self.target.text
        pairs = () if self._is_identity else self.passages[0]
        places = [self.spans_of(pair) for pair in pairs if self.old.forms[pair[0]] != BREAK]
        replacements = []
        our_end = their_end = 0
        for ours, theirs in (*places, ((len(old), len(old)), (len(new), len(new)))):
            if old[our_end : ours[0]] != (between := new[their_end : theirs[0]]):
                replacements.append(_without_same_spaces(old, our_end, ours[0], between))
            if old[slice(*ours)] != new[slice(*theirs)]:
                replacements.append(Replacement(*ours, new[slice(*theirs)]))
            our_end, their_end = ours[1], theirs[1]
        return TextChange(replacements)

    @cached_property
    def turn_links(self) -> list[tuple[int, int]]:
        """The ranks of an old turn and a new one, wherever they share a word. In the old order."""
        pairs = (pair for own in self.passages for pair in own if self.old.forms[pair[0]] != BREAK)
        links = {(self.old.turns[pair[0]], self.new.turns[pair[2]]) for pair in pairs}
        return sorted(link for link in links if min(link) >= 0)

    def spans_of(self, pair: Pair) -> tuple[Span, Span]:
        return self.old.span_of(*pair[:2]), self.new.span_of(*pair[2:])

    def is_same_spelling(self, pair: Pair) -> bool:
        old, new = self.old.spellings[slice(*pair[:2])], self.new.spellings[slice(*pair[2:])]
        return old == new or self._is_contraction(pair)

    def carry(self, span: Span) -> Span | None:
        """None if its first or last word has no counterpart."""
        placement = self.place(span)
        return placement.span if placement and placement.is_whole else None

    def place(self, span: Span) -> Placement | None:
        """None if all its words have gone."""
        if self._is_identity:
            return Placement(span)
        ranks = [n for n in self.old.index.touched(span) if self.old.forms[n] != BREAK]
        if not ranks:  # such as a speaker's name
            return None if self.change.touches(span) else Placement(self.change.carry(span))
        words = [rank for rank in ranks if is_word(self.old.forms[rank])] or ranks
        if not (found := [rank for rank in words if rank in self._options]):
            return None
        passage = self._options[found[len(found) // 2]][0]
        kept = [rank for rank in ranks if self._options.get(rank, (None,))[0] == passage]
        first, last = self._ends(kept[0], kept[-1])
        start, end = self._start(span, first), self._end(span, last)
        if start >= end:
            return None
        has_swollen = last.new_end - first.new_start > 2 * len(ranks) + _LONGEST_REWORDING
        is_whole = words[0] in kept and words[-1] in kept
        is_whole &= all(self._is_word_for_word(pair) for pair in (first, last))
        is_sure = is_whole and all(self._is_sure(rank, span) for rank in (words[0], words[-1]))
        return Placement((start, end), is_whole, is_sure and not has_swollen)

    def carry_stretch(self, span: Span) -> list[Span]:
        """In each passage, from its first word that has a counterpart to its last."""
        if self._is_identity:
            return [span]
        reached: dict[int, Span] = {}
        for rank in self.old.index.touched(span):
            passage, pairs = self._options.get(rank, (0, []))
            if pairs and self.old.forms[rank] != BREAK and self._is_word_for_word(pairs[0]):
                start, end = self.spans_of(pairs[0])[1]
                reached[passage] = reached.get(passage, (start,))[0], end
        return [(start, end) for start, end in reached.values() if start < end]

    @cached_property
    def _matched(self) -> tuple[list[list[Pair]], list[list[Pair]]]:
        """For each passage, its pairs, and their rivals."""
        ours, theirs = self.old.forms, self.new.forms
        moved = [(range(*x[:2]), range(*x[2:])) for x in moved_passages(ours, theirs)]
        away = [{rank for passage in moved for rank in passage[side]} for side in (0, 1)]
        stayed = _others(ours, away[0]), _others(theirs, away[1])
        pairs: list[list[Pair]] = []
        rivals: list[list[Pair]] = []
        for old, new in (stayed, *moved):
            matching = match_in_order([ours[n] for n in old], [theirs[n] for n in new])
            for found, listed in ((matching.pairs, pairs), (matching.rivals, rivals)):
                whole = (
                    Pair(old[a], old[b - 1] + 1, new[c], new[d - 1] + 1) for a, b, c, d in found
                )
                listed.append([x for x in whole if x[1] - x[0] <= 2 and x[3] - x[2] <= 2])
        return pairs, rivals

    def _with_rewordings(self, pairs: list[Pair]) -> list[Pair]:
        paired = self._paired
        found = pairs[:1]
        for before, after in pairwise(pairs):
            if before.old_end < after.old_start and before.new_end < after.new_start:
                old = _reworded(self.old.forms, range(before.old_end, after.old_start), paired[0])
                new = _reworded(self.new.forms, range(before.new_end, after.new_start), paired[1])
                if len(old) == len(new):
                    found += (Pair(a, a + 1, b, b + 1) for a, b in zip(old, new, strict=True))
                elif old and new:
                    found.append(Pair(old[0], old[-1] + 1, new[0], new[-1] + 1))
            found.append(after)
        return found

    @cached_property
    def _paired(self) -> tuple[set[int], set[int]]:
        pairs = [pair for own in self._matched[0] for pair in own]
        return {pair.old_start for pair in pairs}, {pair.new_start for pair in pairs}

    @cached_property
    def _options(self) -> dict[int, tuple[int, list[Pair]]]:
        """By the rank of an old word: its passage, and its possible pairs, the chosen one first."""
        options: dict[int, tuple[int, list[Pair]]] = {}
        for listed in (self._matched[0], self._matched[1], self.passages):
            for passage, pairs in enumerate(listed):
                for pair in pairs:
                    for rank in range(pair.old_start, pair.old_end):
                        if pair not in (own := options.setdefault(rank, (passage, []))[1]):
                            own.append(pair)
        return options

    @cached_property
    def _contested(self) -> set[int]:
        """The new words that another old word may have become."""
        return {n for own in self._matched[1] for pair in own for n in range(*pair[2:])}

    @cached_property
    def _rewordings(self) -> Counter[tuple[str, ...]]:
        pairs = (pair for own in self.passages for pair in own if not self._is_same_form(pair))
        return Counter(tuple(map(" ".join, self._forms(pair))) for pair in pairs)

    @cached_property
    def _marked(self) -> dict[int, set[int]]:
        """By the start of the target's mentions, their ends."""
        ends = defaultdict(set)
        for mention in self.target.mentions:
            ends[mention.start].add(mention.spans[0][1])
        return ends

    def _ends(self, first: int, last: int) -> tuple[Pair, Pair]:
        """Where a word is now said twice, a span takes the one nearer to its other words."""
        firsts, lasts = self._options[first][1], self._options[last][1]
        if first == last:
            return firsts[0], firsts[0]
        ordered = [(a, b) for a in firsts for b in lasts if a == b or a.new_end <= b.new_start]

        def distortion(ends: tuple[Pair, Pair]) -> int:
            return abs(ends[1].new_end - ends[0].new_start - (ends[1].old_end - ends[0].old_start))

        return min(ordered, key=distortion, default=(firsts[0], firsts[0]))

    def _start(self, span: Span, pair: Pair) -> int:
        old, new = self.spans_of(pair)
        if self._is_contraction(pair) and pair.new_end - pair.new_start == 2:
            # "du maire" can stand for "de le maire" or for "le maire".
            article = self.new.spans[pair.new_start + 1][0]
            if self._marked.get(article) and not self._marked.get(new[0]):
                return article
        if span[0] > old[0] and (inside := self._inside(span[0] + 1, old, new)):
            return inside - 1
        tokens = () if self._is_same_form(pair) else self.new.tokens.touched(new)
        is_at_a_token = span[0] in (self.old.tokens.starts[n] for n in self.old.tokens.touched(old))
        return self.new.tokens.starts[tokens[0]] if tokens and is_at_a_token else new[0]

    def _end(self, span: Span, pair: Pair) -> int:
        old, new = self.spans_of(pair)
        if span[1] < old[1] and (inside := self._inside(span[1], old, new)):
            return inside
        tokens = () if self._is_same_form(pair) else self.new.tokens.touched(new)
        is_at_a_token = span[1] in (self.old.tokens.ends[n] for n in self.old.tokens.touched(old))
        return self.new.tokens.ends[tokens[-1]] if tokens and is_at_a_token else new[1]

    def _inside(self, place: int, old: Span, new: Span) -> int | None:
        """The end of the same letter, if the two have as many letters."""
        ours = [n for n in range(*old) if not self.old.text[n].isspace()]
        theirs = [n for n in range(*new) if not self.new.text[n].isspace()]
        before = sum(n < place for n in ours)
        return theirs[before - 1] + 1 if before and len(ours) == len(theirs) else None

    def _is_sure(self, rank: int, span: Span) -> bool:
        pair, *rivals = self._options[rank][1]
        if rivals or pair.new_start in self._contested or self._is_stranded(rank):
            return False
        if self._is_same_form(pair):
            return True
        start, end = self.spans_of(pair)[0]
        old, new = map(" ".join, self._forms(pair))
        is_respelt = shared_letters(old, new) >= _SURE_SPELLING
        is_a_renaming = len(old) > _SURE_SPELLING and self._rewordings[old, new] > 1
        return span[0] <= start and end <= span[1] and (is_respelt or is_a_renaming)

    def _is_stranded(self, rank: int) -> bool:
        """Where nearly all has changed, a word such as "je" finds a match by chance."""
        forms, shifts = self.old.forms, self._shifts
        near = range(max(0, rank - _NEIGHBOURS), min(rank + _NEIGHBOURS + 1, len(forms)))
        words = [n for n in near if n != rank and is_word(forms[n])]
        shift = self._options[rank][1][0].new_start - rank
        together = sum(n in shifts and abs(shifts[n] - shift) <= _NEIGHBOURS for n in words)
        return together < _FEWEST_TOGETHER * len(words)

    @cached_property
    def _shifts(self) -> dict[int, int]:
        """By the rank of each old word that is still there, how far it has gone."""
        pairs = (pair for own in self._matched[0] for pair in own)
        return {rank: pair.new_start - rank for pair in pairs for rank in range(*pair[:2])}

    def _forms(self, pair: Pair) -> tuple[list[str], list[str]]:
        return self.old.forms[pair[0] : pair[1]], self.new.forms[pair[2] : pair[3]]

    def _is_same_form(self, pair: Pair) -> bool:
        old, new = self._forms(pair)
        return old == new or "".join(old) == "".join(new) or self._is_contraction(pair)

    def _is_word_for_word(self, pair: Pair) -> bool:
        return pair[1] - pair[0] == pair[3] - pair[2] or self._is_same_form(pair)

    def _is_contraction(self, pair: Pair) -> bool:
        old, new = map(" ".join, self._forms(pair))
        return CONTRACTIONS.get(old) == new or CONTRACTIONS.get(new) == old


def _others(forms: list[str], away: set[int]) -> list[int]:
    """The ranks of those that stayed. Where a whole turn went, one break is left of two."""
    ranks: list[int] = []
    for rank, form in enumerate(forms):
        if rank not in away and not (ranks and form == forms[ranks[-1]] == BREAK):
            ranks.append(rank)
    return ranks


def _reworded(forms: list[str], gap: range, paired: set[int]) -> list[int]:
    """The words of a gap between pairs, if they are few and lie in one utterance."""
    words = [rank for rank in gap[: 4 * _LONGEST_REWORDING] if is_word(forms[rank])]
    if not 0 < len(words) <= _LONGEST_REWORDING or len(gap) > 4 * _LONGEST_REWORDING:
        return []
    return words if BREAK not in forms[words[0] : words[-1]] and paired.isdisjoint(gap) else []


def _letters(words: Words) -> str:
    def contracted() -> Iterator[str]:
        is_taken = False
        for one, other in pairwise(words.spellings):
            whole = not is_taken and CONTRACTIONS.get(f"{one} {other}".lower())
            if not is_taken and one != BREAK:
                yield (whole.capitalize() if one.istitle() else whole) if whole else one
            is_taken = bool(whole)

    return "".join(contracted())


def _without_same_spaces(text: str, start: int, end: int, words: str) -> Replacement:
    """The spaces that it leaves as they are stay out of a replacement."""
    same = same_start(text[start:end], words)
    head = len(same) - len(same.lstrip())
    same = same_start(text[start + head : end][::-1], words[head:][::-1])
    tail = len(same) - len(same.lstrip())
    return Replacement(start + head, end - tail, words[head : len(words) - tail])
