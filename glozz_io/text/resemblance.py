"""Whether two texts are one text, give or take some words, without keeping either of them.

A sketch is a sample of a text's runs of three words, as checksums: the smallest ones, so that two
texts choose alike (Broder 1997).
"""

from __future__ import annotations

import hashlib
import heapq
import re
import zlib
from functools import lru_cache

from glozz_io.text.boilerplate import body_of
from glozz_io.text.tokeniser import normalise

Sketch = frozenset[int]
SAME_TEXT = 1 / 3
"""The resemblance of two texts when each has half of its runs in the other."""
_SIZE = 256
_WORD = re.compile(r"\w+")


def fingerprint(text: str) -> str:
    """The same for every exact copy of a text, however it was saved."""
    letters = "".join(normalise(text).split())
    return hashlib.sha256(letters.encode()).hexdigest()[:16]


@lru_cache(maxsize=16)  # a server is sent the same text after each edit
def sketch_of(text: str) -> Sketch:
    words = ["", "", *_WORD.findall(normalise(text[slice(*body_of(text))]).casefold()), "", ""]
    runs = map(" ".join, zip(words, words[1:], words[2:], strict=False))
    return frozenset(heapq.nsmallest(_SIZE, {zlib.crc32(run.encode()) for run in runs}))


def resemblance(one: Sketch, other: Sketch) -> float:
    """Of all the runs that either text has, the share that both have."""
    if not (shared := one & other):
        return 0.0
    sample = sorted(one | other)[:_SIZE]
    return len(shared.intersection(sample)) / len(sample)


def are_alike(one: Sketch, other: Sketch) -> bool:
    return resemblance(one, other) >= SAME_TEXT
