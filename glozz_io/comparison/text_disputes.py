"""Where several people's versions of a text differ in their words, speakers or turns."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from glozz_io.document import Document, Span, Vote
from glozz_io.text.alignment import Alignment, Words
from glozz_io.text.readings import THROUGHOUT, new_turn, turns_in
from glozz_io.text.word_matching import BREAK, is_word

_JOINTS = {"'", "-"}
"""A reading does not begin or end inside "c'est"."""
_MASK = re.compile(r"[\[*]|\bX+\b")


@dataclass(frozen=True)
class TextDispute:
    """A place in the text that all versions are compared with."""

    span: Span
    """It takes in a word on each side that everybody has."""
    readings: dict[str, str]
    """By annotator. See `text/readings.py`."""
    standing: str
    """That text's own."""
    speakers: dict[str, str] | None = None
    """By annotator, if they differ only on who speaks the turn that the span ends in."""
    is_throughout: bool = False
    has_moved: bool = False
    """Somebody has these words elsewhere."""

    def elected(self) -> str:
        """The commonest reading. In a tie, one that masks, or else that has the most words."""
        if self.has_moved or self.is_throughout:
            return self.standing
        counts = Counter(self.readings.values())

        def rank(reading: str) -> tuple[int, int, int, bool]:
            first, turns = turns_in(reading)
            words = " ".join([first, *(said for _, said in turns)])
            masks = len(_MASK.findall(words))
            return counts[reading], masks, len(words.split()), reading == self.standing

        return max(counts, key=rank)

    def vote(self, document: Document, host: str = "") -> Vote:
        if self.speakers is None:
            return Vote(host, "wording", spans=[self.span], values=self.readings)
        turn = next(turn for turn in document.utterances if self.span[1] <= turn.end)
        feature = THROUGHOUT * self.is_throughout
        return Vote(
            host, "speaker", spans=[(turn.start, turn.end)], feature=feature, values=self.speakers
        )


def text_disputes(alignments: dict[str, Alignment | None]) -> list[TextDispute]:
    """Each leads from an annotator's text to the common one. None is for one who has that text."""
    versions = {name: _Version(own) for name, own in alignments.items() if own}
    if not versions:
        return []
    common = next(iter(versions.values())).common
    agreed = set.intersection(*(set(version.anchors) for version in versions.values()))
    disputes = list(_renamings(alignments, versions))
    for before, after in pairwise(sorted(agreed)):
        if differing := {n: own for n, own in versions.items() if own.differs(before, after)}:
            standing = _reading(common, before, after, {})
            readings = dict.fromkeys(alignments, standing)
            readings |= {name: own.reading(before, after) for name, own in differing.items()}
            span = (
                common.spans[max(before, 0)][0],
                common.spans[min(after, len(common.spans) - 1)][1],
            )
            has_moved = any(own.has_moved(before, after) for own in differing.values())
            disputes.append(
                TextDispute(span, readings, standing, _speakers(readings), False, has_moved)
            )
    return sorted(disputes, key=lambda dispute: dispute.span)


class _Version:
    """One annotator's text, beside the common one."""

    def __init__(self, alignment: Alignment) -> None:
        self.own, self.common = alignment.old, alignment.new
        in_order, *moved = alignment.passages
        same = [pair for pair in in_order if alignment.is_same_spelling(pair)]
        self.anchors = {-1: -1, len(self.common.forms): len(self.own.forms)}
        """By the rank of a word of the common text, that of the same word in hers."""
        for old, old_end, new, new_end in same:
            is_alone = _JOINTS.isdisjoint(self.common.forms[new - 1 : new + 2])
            if old_end - old == new_end - new == 1 and is_word(self.common.forms[new]) and is_alone:
                self.anchors[new] = old
        self._alike = [{rank for x in same for rank in range(x[n], x[n + 1])} for n in (0, 2)]
        self._moved = [{pair[n] for pairs in moved for pair in pairs} for n in (0, 2)]
        sides = self.own.utterances, self.common.utterances
        # Formats cut prose into sentences each in their own way.
        self._has_turns = all(any(turn.speaker for turn in turns) for turns in sides)
        self.renamed = _renamed(alignment) if self._has_turns else {}
        """By her name for a speaker, the common one, where they differ throughout."""

    def differs(self, before: int, after: int) -> bool:
        ours, theirs = self._gaps(before, after)
        if not (ours or theirs):
            return False
        own = self._left(self.own, ours, self._alike[0], self.renamed)
        return own != self._left(self.common, theirs, self._alike[1], {})

    def reading(self, before: int, after: int) -> str:
        return _reading(self.own, self.anchors[before], self.anchors[after], self.renamed)

    def has_moved(self, before: int, after: int) -> bool:
        return not all(map(set.isdisjoint, self._moved, self._gaps(before, after)))

    def _gaps(self, before: int, after: int) -> tuple[range, range]:
        return range(self.anchors[before] + 1, self.anchors[after]), range(before + 1, after)

    def _left(self, words: Words, gap: range, alike: set[int], names: dict[str, str]) -> list[str]:
        """What the other text lacks there, and who takes the floor."""
        left = []
        for rank in gap:
            if words.forms[rank] != BREAK:
                left += [] if rank in alike else [words.spellings[rank]]
            elif self._has_turns and rank + 1 < len(words.forms):
                left.append(BREAK + _speaker(words, rank + 1, names))
        return left


def _reading(words: Words, first: int, last: int, names: dict[str, str]) -> str:
    ranks = range(max(first, 0), min(last + 1, len(words.forms)))
    reading = ""
    for is_break, group in groupby(ranks, key=lambda rank: words.forms[rank] == BREAK):
        if not is_break:
            run = list(group)
            reading += new_turn(_speaker(words, run[0], names)) if run[0] != first else ""
            reading += " ".join(words.text[slice(*words.span_of(run[0], run[-1] + 1))].split())
    return reading


def _speaker(words: Words, rank: int, names: dict[str, str]) -> str:
    speaker = words.utterances[words.turns[rank]].speaker or "" if words.utterances else ""
    return " ".join(names.get(speaker, speaker).split())


def _speakers(readings: dict[str, str]) -> dict[str, str] | None:
    parsed = {name: turns_in(reading) for name, reading in readings.items()}
    words = {(first, *(said for _, said in turns)) for first, turns in parsed.values()}
    if len(words) > 1 or len(words.pop()) != 2:
        return None
    return {name: turns[0][0] for name, (_, turns) in parsed.items()}


def _renamed(alignment: Alignment) -> dict[str, str]:
    sides = alignment.old.utterances, alignment.new.utterances
    ours, theirs = ({turn.speaker for turn in turns} for turns in sides)
    partners: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for rank, other in alignment.turn_links:
        own, common = sides[0][rank].speaker, sides[1][other].speaker
        if own and common and own not in theirs and common not in ours:
            partners[own][common] += 1
    return {own: counts.most_common(1)[0][0] for own, counts in partners.items()}


def _renamings(
    alignments: dict[str, Alignment | None], versions: dict[str, _Version]
) -> Iterator[TextDispute]:
    """Once for each speaker, at their first turn. CoNLL spells a space as an underscore."""
    names: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for annotator, version in versions.items():
        for own, common in version.renamed.items():
            if own.replace("_", " ") != common.replace("_", " "):
                names[common][annotator] = own
    turns = next(iter(versions.values())).common.utterances
    for common, theirs in names.items():
        turn = next(turn for turn in turns if turn.speaker == common)
        speakers = dict.fromkeys(alignments, common) | theirs
        yield TextDispute((turn.start, turn.end), {}, "", speakers, is_throughout=True)
