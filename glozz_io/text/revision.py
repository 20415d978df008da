"""What became of each word and each turn of a transcript, for mending its original file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from glozz_io.document import Document
from glozz_io.text.word_matching import BREAK, Pair, match_in_order

Word = tuple[int, int]
"""The rank of a turn, and that of a word in it."""


@dataclass
class Turn:
    """Its words are whatever the format cuts speech into."""

    words: list[str]
    speaker: str | None = None
    start: float | None = None
    end: float | None = None


@dataclass
class Revision:
    """Two versions of some turns. Words that take each other's place are in the same order."""

    old: list[Turn]
    new: list[Turn]
    origins: dict[Word, Word] = field(init=False, default_factory=dict)
    """By each new word that is an old one or takes its place, that old one."""
    rewordings: list[tuple[int, str, str]] = field(init=False, default_factory=list)
    """The rank of an old turn, some words that have left it, and those that stand for them."""

    def __post_init__(self) -> None:
        head = _same_count(self.old, self.new)
        tail = _same_count(self.old[head:][::-1], self.new[head:][::-1])
        for rank in range(head):
            self._keep(rank, rank)
        self._match(range(head, len(self.old) - tail), range(head, len(self.new) - tail))
        for rank in range(-tail, 0):
            self._keep(len(self.old) + rank, len(self.new) + rank)

    def homes(self) -> list[list[int]]:
        """For each new turn, the old ones that it has words of."""
        homes: defaultdict[int, set[int]] = defaultdict(set)
        for (new, _), (old, _) in self.origins.items():
            homes[new].add(old)
        return [sorted(homes[rank]) for rank in range(len(self.new))]

    def _keep(self, old: int, new: int) -> None:
        self.origins |= {(new, n): (old, n) for n in range(len(self.new[new].words))}

    def _match(self, old_ranks: range, new_ranks: range) -> None:
        ours, theirs = _laid_out(self.old, old_ranks), _laid_out(self.new, new_ranks)
        forms = [[word.lower() for word, _ in side] for side in (ours, theirs)]
        pairs = [pair for pair in match_in_order(*forms).pairs if _is_one_for_one(pair)]
        last = Pair(len(ours), len(ours), len(theirs), len(theirs))
        for before, pair in pairwise([Pair(0, 0, 0, 0), *pairs, last]):
            self._replace(ours[before[1] : pair[0]], theirs[before[3] : pair[2]])
            self._replace(ours[pair[0] : pair[1]], theirs[pair[2] : pair[3]])

    def _replace(self, ours: list[tuple[str, Word]], theirs: list[tuple[str, Word]]) -> None:
        old_runs, new_runs = list(_by_turn(ours)), list(_by_turn(theirs))
        for rank, gone in enumerate(old_runs):
            come = new_runs[rank] if rank < len(new_runs) else []
            self.origins |= {new: old for (_, old), (_, new) in zip(gone, come, strict=False)}
            old_words, new_words = (" ".join(word for word, _ in run) for run in (gone, come))
            if old_words != new_words:
                self.rewordings.append((gone[0][1][0], old_words, new_words))


def spaced_turns(document: Document) -> list[Turn]:
    """With the words that spaces separate. A turn that has none is left out."""
    turns = (
        Turn(document.text[u.start : u.end].split(), u.speaker, u.start_time, u.end_time)
        for u in document.utterances
    )
    return [turn for turn in turns if turn.words]


def _same_count(ours: list[Turn], theirs: list[Turn]) -> int:
    pairs = enumerate(zip(ours, theirs, strict=False))
    differing = (rank for rank, (one, other) in pairs if one.words != other.words)
    return next(differing, min(len(ours), len(theirs)))


def _laid_out(turns: list[Turn], ranks: range) -> list[tuple[str, Word]]:
    words = [(BREAK, (-1, -1))]
    for rank in ranks:
        words += ((word, (rank, number)) for number, word in enumerate(turns[rank].words))
        words.append(words[0])
    return words


def _by_turn(words: list[tuple[str, Word]]) -> Iterator[list[tuple[str, Word]]]:
    return (list(run) for turn, run in groupby(words, key=lambda word: word[1][0]) if turn >= 0)


def _is_one_for_one(pair: Pair) -> bool:
    return pair.old_end - pair.old_start == pair.new_end - pair.new_start
