"""Features of a mention and a candidate antecedent, computed from the text alone."""

from __future__ import annotations

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from model.arrays import Integers
from model.inputs.prose import NARRATION
from model.inputs.view import View, WordSpan

DISTANCES = 3
SPEAKER_AND_OVERLAP_FLAGS = 2
ALL_FLAGS = 8
CUES = 16
NONE = -1
_SHORT = 3
_FAR = 4096
# Lee et al. (2017): 0, 1, 2, 3, 4, 5-7, 8-15, 16-31, 32-63, and on by powers of two.
_BUCKETS = np.array([n if n < 5 else n.bit_length() + 2 for n in range(_FAR + 1)])
FUNCTION_WORDS = frozenset(
    "le la les l' un une des du de d' au aux à ce cet cette ces mon ma mes ton ta tes son sa ses "
    "notre nos votre vos leur leurs euh e tout tous toute toutes quel quelle quels quelles".split()
)


class Column:
    """The places in a mention's row. Each of a text's strings has a number of its own."""

    FIRST, LAST, RANK, UTTERANCE, SPEAKER = range(5)
    STRING, CONTENT, FIRST_WORD, LAST_WORD, PREFIX = STRINGS = range(5, 10)
    SENTENCE, SPEECH, REPEATS = range(10, 13)
    SAME_HEAD = 13
    """The rank of the latest mention that has the same head."""
    HEAD, SECOND_STEM, LAST_STEM = STEMS = range(14, 17)
    FIRST_NAME, LAST_NAME = NAMES = range(17, 19)
    COUNT = 19


def bucket(distances: Integers, count: int) -> Integers:
    buckets: Integers = np.minimum(_BUCKETS, count - 1).take(distances, mode="clip")
    return buckets


def describe(view: View, spans: list[WordSpan]) -> Integers:
    """A row of integers for each mention, from which every pair feature follows."""
    return MentionRows(view)(spans)


class MentionRows:
    """Describes one text's mentions, and remembers what does not depend on the others."""

    def __init__(self, view: View) -> None:
        self.view = view
        self._numbers: dict[str, int] = {}
        self._rows: dict[WordSpan, Integers] = {}

    def __call__(self, spans: list[WordSpan]) -> Integers:
        for span in spans:
            if span not in self._rows:
                self._rows[span] = self._row(*span)
        rows = np.array([self._rows[span] for span in spans], np.int32).reshape(-1, Column.COUNT)
        rows[:, Column.RANK] = np.arange(len(rows))
        order = np.argsort(rows[:, Column.HEAD], kind="stable")
        follows = rows[order[1:], Column.HEAD] == rows[order[:-1], Column.HEAD]
        rows[order[1:][follows], Column.SAME_HEAD] = order[:-1][follows]
        return rows

    def take_over(self, earlier: MentionRows, words: int) -> None:
        """From a text whose first so many words are the same."""
        self._numbers = dict(earlier._numbers)
        self._rows = {span: row for span, row in earlier._rows.items() if span[1] < words}

    def _row(self, first: int, last: int) -> Integers:
        view, places = self.view, range(first, last + 1)
        words = [word.lower() for word in view.words[first : last + 1]]
        full = [n for n in places if words[n - first] not in FUNCTION_WORDS] or [*places]
        content = [words[n - first] for n in full]
        strings = (" ".join(words), " ".join(content), words[0], words[-1], content[0][:5])
        long = [word for word in content[1:] if len(word) > _SHORT] or content[:1]
        names = [view.words[n] for n in full if _is_name(view, n)]
        row = [first, last, 0, view.utterances[first], view.speakers[first]]
        row += map(self._number, strings)
        row += [view.sentences[first], view.speeches[first], view.repeats[full[0]], NONE]
        row += [self._number(word.rstrip("sx")) for word in (content[0], long[0], long[-1])]
        row += [self._number(names[n].lower()) if names else NONE for n in (0, -1)]
        return np.array(row, np.int32)

    def _number(self, string: str) -> int:
        return self._numbers.setdefault(string, len(self._numbers))


def _is_name(view: View, position: int) -> bool:
    word = view.words[position]
    return word[0].isupper() and len(word) > 1 and word.lower() not in view.common_words


def every_pair(pair_inputs: Integers, count: int) -> tuple[Integers, Integers]:
    """The last `count` mentions, to broadcast against all of them."""
    return pair_inputs[-count:, None], np.asfortranarray(pair_inputs)[None]


def within_reach(mentions: Integers, antecedents: Integers, reach: int) -> NDArray[np.bool_]:
    back = mentions[..., Column.RANK] - antecedents[..., Column.RANK]
    return (back > 0) & (back <= reach)


def distances(
    mentions: Integers, antecedents: Integers, buckets: int, in_sentences: bool
) -> list[Integers]:
    """In mentions, words, and utterances or sentences. The arrays broadcast against each other."""
    return [
        bucket(mentions[..., column] - antecedents[..., column], buckets)
        for column in (
            Column.RANK,
            Column.FIRST,
            Column.SENTENCE if in_sentences else Column.UTTERANCE,
        )
    ]


def flags(mentions: Integers, antecedents: Integers) -> list[NDArray[np.bool_]]:
    """Same speaker, overlap, other speaker; then same string, content, first, last, prefix."""
    known = mentions[..., Column.SPEAKER] > 0
    same = mentions[..., Column.SPEAKER] == antecedents[..., Column.SPEAKER]
    return [
        known & same,
        mentions[..., Column.FIRST] <= antecedents[..., Column.LAST],
        known & ~same,
        *(mentions[..., column] == antecedents[..., column] for column in Column.STRINGS),
    ]


def cues(mentions: Integers, antecedents: Integers) -> list[NDArray[np.bool_]]:
    """Further flags, too slow for every pair: nearness, shared words, and direct speech."""
    gap = mentions[..., Column.FIRST] - antecedents[..., Column.LAST]
    own, other = mentions[..., Column.SPEECH], antecedents[..., Column.SPEECH]
    spoken, was_spoken = own != NARRATION, other != NARRATION
    named = (mentions[..., Column.FIRST_NAME] != NONE) & (
        antecedents[..., Column.FIRST_NAME] != NONE
    )
    same_name = _share(mentions, antecedents, Column.NAMES)
    return [
        gap == 1,
        gap == 2,
        (gap > 2) & (gap <= 5),
        mentions[..., Column.HEAD] == antecedents[..., Column.HEAD],
        mentions[..., Column.SAME_HEAD] == antecedents[..., Column.RANK],
        _share(mentions, antecedents, Column.STEMS),
        named & same_name,
        named & ~same_name,
        antecedents[..., Column.REPEATS] >= 2,
        antecedents[..., Column.REPEATS] >= 8,
        spoken & (own == other),
        spoken & was_spoken & (own - other == 1),
        spoken & was_spoken & (own - other == 2),
        spoken & was_spoken & (own - other > 2),
        spoken & ~was_spoken,
        ~spoken & was_spoken,
    ]


def _share(mentions: Integers, antecedents: Integers, columns: range) -> NDArray[np.bool_]:
    same = [mentions[..., a] == antecedents[..., b] for a in columns for b in columns]
    shared: NDArray[np.bool_] = reduce(np.logical_or, same)
    return shared
