"""Spans with a person's answers about them, in the form that the memory learns from."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec import Struct, msgpack
from numpy.typing import NDArray

from glozz_io.document import Span
from model.arrays import Floats, Integers
from model.heads.attributes import REFERRING

MENTION, OPENS_ENTITY = "(mention)", "(opens an entity)"
"""Two of the questions. The others are `REFERRING`, the type, and the features, by their names."""
YES, NO = "yes", "no"
YES_OR_NO = MENTION, OPENS_ENTITY, REFERRING
MOST_VALUES = 32
_UNHEARD_OF = -3.0
"""The log-odds of a value that the model lacks, beside some that it has. Alone, they are 0."""
Claim = tuple[str, str]
"""A question and one of its answers. The memory learns the log-odds of each claim."""
Vectors = NDArray[np.int8]
"""(spans, size): the states of each span's first and last word, side by side."""


def digest(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


class Correction(Struct, frozen=True, array_like=True):
    """What a person said about one span, with the text around it to quote."""

    document: str
    span: Span
    before: str
    wording: str
    after: str
    answers: dict[str, str]
    """By question."""


@dataclass(frozen=True)
class Examples:
    """Corrections, with their spans' vectors and what the model said of them."""

    corrections: list[Correction]
    words: Integers
    """(spans, 2): the first and last word of each, in its own text."""
    vectors: Vectors
    log_odds: Floats
    """(spans, the model's claims)"""

    def __len__(self) -> int:
        return len(self.corrections)

    def __getitem__(self, rows: Integers) -> Examples:
        corrections = [self.corrections[row] for row in rows.tolist()]
        return Examples(corrections, self.words[rows], self.vectors[rows], self.log_odds[rows])

    @classmethod
    def joined(cls, parts: Sequence[Examples]) -> Examples:
        return cls(
            [correction for part in parts for correction in part.corrections],
            np.concatenate([part.words for part in parts]),
            np.concatenate([part.vectors for part in parts]),
            np.concatenate([part.log_odds for part in parts]),
        )

    @cached_property
    def key(self) -> bytes:
        arrays = self.vectors.tobytes(), self.log_odds.tobytes()
        return digest(msgpack.encode(self.corrections), *arrays)

    @cached_property
    def answered(self) -> Counter[Claim]:
        return Counter(claim for each in self.corrections for claim in each.answers.items())


class Claims:
    """Those that a memory learns: the columns of its arrays."""

    def __init__(self, of_model: Sequence[Claim], answered: Mapping[Claim, int]) -> None:
        chosen = {(question, YES) for question, _ in of_model if question in YES_OR_NO}
        for question in {question for question, _ in answered}.difference(YES_OR_NO):
            own = [claim for claim in answered if claim[0] == question and claim[1]]
            chosen.update(sorted(own, key=lambda claim: (-answered[claim], claim))[:MOST_VALUES])
            if not set(own).isdisjoint(of_model):  # or else her values replace the model's
                chosen.update(claim for claim in of_model if claim[0] == question)
        self.listed = sorted(chosen)
        self.key = msgpack.encode(self.listed)
        self.is_known = np.array([claim in of_model for claim in self.listed])
        known = {question for question, answer in self.listed if (question, answer) in of_model}
        self._priors = np.array([_UNHEARD_OF * (q in known) for q, _ in self.listed], np.float32)
        self._columns = [of_model.index(claim) for claim in self.listed if claim in of_model]

    def __len__(self) -> int:
        return len(self.listed)

    def columns_of(self, question: str) -> list[int]:
        return [column for column, claim in enumerate(self.listed) if claim[0] == question]

    def log_odds(self, of_model: Floats) -> Floats:
        """(spans, the model's claims) -> (spans, claims)"""
        log_odds = np.tile(self._priors, (len(of_model), 1))
        log_odds[:, self.is_known] = of_model[:, self._columns]
        return log_odds

    def truths(self, examples: Examples) -> Floats:
        """(spans, claims): 1 or 0, and NaN where the question has no answer."""
        rows = [
            [
                each.answers[question] == answer if question in each.answers else np.nan
                for question, answer in self.listed
            ]
            for each in examples.corrections
        ]
        return np.array(rows, np.float32).reshape(-1, len(self))
