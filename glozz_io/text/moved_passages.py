"""Finding the passages that stand elsewhere in another version of a text."""

from __future__ import annotations

from collections.abc import Iterator

from glozz_io.text.word_matching import BREAK, Pair, anchors, ranks_without_signs

_LONGEST_SLIP = 12
"""So many words may differ inside a moved passage, or at one of its ends."""
_SHORTEST = 8
"""Fewer words, unless they are a whole turn, may be the same by chance."""


def moved_passages(ours: list[str], theirs: list[str]) -> list[Pair]:
    """They do not overlap. Both lists of forms begin and end with a break."""
    our_ranks, their_ranks = ranks_without_signs(ours), ranks_without_signs(theirs)
    words = [ours[n] for n in our_ranks], [theirs[n] for n in their_ranks]
    in_order, others = anchors(*words)
    if not others:
        return []
    # An anchor that stays in order can share its first or last word with a moved one by chance.
    taken = (
        {rank for anchor in in_order for rank in range(anchor[0] + 1, anchor[1] - 1)},
        {rank for anchor in in_order for rank in range(anchor[2] + 1, anchor[3] - 1)},
    )
    passages = []
    for run in _runs(others):
        old = _free_part(run[0], run[1], words[0], taken[0])
        new = _free_part(run[2], run[3], words[1], taken[1])
        if not (old and new):
            continue
        old_turn = _whole_turns(old, words[0], taken[0])
        new_turn = _whole_turns(new, words[1], taken[1])
        if old_turn and new_turn:
            old, new = old_turn, new_turn
        elif min(len(old), len(new)) < _SHORTEST:
            continue
        taken[0].update(old)
        taken[1].update(new)
        passages.append(Pair(*_with_signs(old, our_ranks), *_with_signs(new, their_ranks)))
    return passages


def _runs(moved: list[Pair]) -> Iterator[Pair]:
    """Anchors that follow each other on both sides."""
    run = moved[0]
    for anchor in moved[1:]:
        slips = anchor.old_start - run.old_end, anchor.new_start - run.new_end
        if anchor.new_end > run.new_end and max(slips) <= _LONGEST_SLIP:
            run = Pair(run.old_start, anchor.old_end, run.new_start, anchor.new_end)
        else:
            yield run
            run = anchor
    yield run


def _free_part(start: int, end: int, words: list[str], taken: set[int]) -> range:
    """Without breaks or taken words at its ends. It is empty if a word inside it is taken."""
    free = [rank for rank in range(start, end) if rank not in taken and words[rank] != BREAK]
    part = range(free[0], free[-1] + 1) if free else range(0)
    return part if taken.isdisjoint(part) else range(0)


def _whole_turns(part: range, words: list[str], taken: set[int]) -> range | None:
    """The part up to the breaks around it, if those are near."""
    edges = []
    for rank, step in ((part.start - 1, -1), (part.stop, 1)):
        for _ in range(_LONGEST_SLIP):
            if words[rank] == BREAK or rank in taken:
                break
            rank += step
        if words[rank] != BREAK:
            return None
        edges.append(rank)
    return range(edges[0] + 1, edges[1])


def _with_signs(part: range, ranks: list[int]) -> tuple[int, int]:
    return ranks[part.start], ranks[part.stop]
