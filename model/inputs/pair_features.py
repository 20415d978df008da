"""Features of a mention and a candidate antecedent, computed from the text alone."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from model.arrays import Integers
from model.inputs.view import View, WordSpan

DISTANCES = 3
SPEAKER_AND_OVERLAP_FLAGS = 2
ALL_FLAGS = 8
_FIRST, _LAST, _RANK, _UTTERANCE, _SPEAKER, _STRINGS = range(6)
_FAR = 4096
# Lee et al. (2017): 0, 1, 2, 3, 4, 5-7, 8-15, 16-31, 32-63, and on by powers of two.
_BUCKETS = np.array([n if n < 5 else n.bit_length() + 2 for n in range(_FAR + 1)])
FUNCTION_WORDS = frozenset(
    "le la les l' un une des du de d' au aux à ce cet cette ces mon ma mes ton ta tes son sa ses "
    "notre nos votre vos leur leurs euh e tout tous toute toutes quel quelle quels quelles".split()
)


def bucket(distances: Integers, count: int) -> Integers:
    buckets: Integers = np.minimum(_BUCKETS, count - 1).take(distances, mode="clip")
    return buckets


def describe(view: View, spans: list[WordSpan]) -> Integers:
    """A row of integers for each mention, from which every pair feature follows."""
    numbers: dict[str, int] = {}
    rows = []
    for rank, (first, last) in enumerate(spans):
        words = [word.lower() for word in view.words[first : last + 1]]
        content = [word for word in words if word not in FUNCTION_WORDS] or words
        strings = (" ".join(words), " ".join(content), words[0], words[-1], content[0][:5])
        rows.append(
            [first, last, rank, view.utterances[first], view.speakers[first]]
            + [numbers.setdefault(string, len(numbers)) for string in strings]
        )
    return np.array(rows, dtype=np.int32).reshape(-1, _STRINGS + 5)


def every_pair(pair_inputs: Integers, count: int) -> tuple[Integers, Integers]:
    """The last `count` mentions, to broadcast against all of them."""
    return pair_inputs[-count:, None], np.asfortranarray(pair_inputs)[None]


def within_reach(mentions: Integers, antecedents: Integers, reach: int) -> NDArray[np.bool_]:
    back = mentions[..., _RANK] - antecedents[..., _RANK]
    return (back > 0) & (back <= reach)


def distances(mentions: Integers, antecedents: Integers, buckets: int) -> list[Integers]:
    """In mentions, words and utterances. The two arguments broadcast against each other."""
    return [
        bucket(mentions[..., column] - antecedents[..., column], buckets)
        for column in (_RANK, _FIRST, _UTTERANCE)
    ]


def flags(mentions: Integers, antecedents: Integers) -> list[NDArray[np.bool_]]:
    """Same speaker, overlap, other speaker; then same string, content, first, last, prefix."""
    known = mentions[..., _SPEAKER] > 0
    same = mentions[..., _SPEAKER] == antecedents[..., _SPEAKER]
    return [
        known & same,
        mentions[..., _FIRST] <= antecedents[..., _LAST],
        known & ~same,
        *(mentions[..., column] == antecedents[..., column] for column in range(_STRINGS, 10)),
    ]
