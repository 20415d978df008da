"""Giving places in a text another person's reading of them, which may cut or join turns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from glozz_io.document import Document, Span, Vote
from glozz_io.editing.turns import Rewriting, Said, turns_of
from glozz_io.text.readings import THROUGHOUT, turns_in
from glozz_io.text.segmentation import WordIndex


class Rewording(NamedTuple):
    """Two that follow each other may share a word, which both then have."""

    span: Span
    reading: str


def following(document: Document, vote: Vote, annotator: str) -> list[Rewriting]:
    """What gives the text that annotator's words or speaker, where this vote is."""
    turns, value = turns_of(document), vote.values[annotator]
    start, end = vote.spans[0]
    ranks: Sequence[int] = WordIndex([(x.start, x.end) for x in turns]).touched((start, end))
    if not ranks:
        return []
    if vote.kind == "wording":
        return as_rewritings(document, [Rewording((start, end), value)])
    if vote.feature == THROUGHOUT:
        ranks = [n for n, turn in enumerate(turns) if turn.speaker == turns[ranks[0]].speaker]
    return [
        Rewriting(n, n + 1, [Said(value or None, document.text[turns[n].start : turns[n].end])])
        for n in ranks
    ]


def as_rewritings(document: Document, rewordings: list[Rewording]) -> list[Rewriting]:
    """Only of the turns that change, so that the others keep their times."""
    text, turns = document.text, turns_of(document)
    index = WordIndex([(turn.start, turn.end) for turn in turns])
    groups: list[list[Rewording]] = []
    for rewording in sorted(rewordings):
        if not groups or index.touched(groups[-1][-1].span)[-1] < index.touched(rewording.span)[0]:
            groups.append([])
        groups[-1].append(rewording)
    rewritings: list[Rewriting] = []
    for group in groups:
        ranks = index.touched((group[0].span[0], group[-1].span[1]))
        old = [Said(turns[n].speaker, text[turns[n].start : turns[n].end]) for n in ranks]
        new, position = [Said(old[0].speaker, "")], turns[ranks[0]].start
        for (start, end), reading in group:
            words, later = turns_in(reading)
            shared = max(0, position - start)
            new[-1] = Said(new[-1].speaker, new[-1].words + text[position:start] + words[shared:])
            speaker = turns[index.touched((start, end))[-1]].speaker
            new += (Said(name or speaker, said) for name, said in later)
            position = end
        new[-1] = Said(new[-1].speaker, new[-1].words + text[position : turns[ranks[-1]].end])
        rewritings += _changes(old, [turn for turn in new if turn.words.strip()], ranks[0])
    return rewritings


def _changes(old: list[Said], new: list[Said], first: int) -> Iterator[Rewriting]:
    if len(old) == len(new):
        changed = (rank for rank, turn in enumerate(new) if turn != old[rank])
        yield from (Rewriting(first + rank, first + rank + 1, [new[rank]]) for rank in changed)
        return
    changes = [x[1:] for x in SequenceMatcher(None, old, new).get_opcodes() if x[0] != "equal"]
    if any(start == stop for start, stop, _, _ in changes):  # an added turn needs time from another
        changes = [(0, len(old), 0, len(new))]
    for start, stop, new_start, new_stop in changes:
        yield Rewriting(first + start, first + stop, new[new_start:new_stop])
