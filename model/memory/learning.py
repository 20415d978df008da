"""Learning from examples, one batch after another. Pure functions: no network, no state.

A remembered span adds its weight, times its likeness, to the log-odds of every other span.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from model.arrays import Floats, softmax
from model.memory.examples import Examples, Vectors

STATE_SCALE = 3.0
"""States are whole numbers of about this size, so their products are exact on any processor."""
_LIKENESS_STEPS, _WEIGHT_STEPS = 32, 256
"""These are rounded too, so that a sum of effects is exact, in whatever order it is made."""
SUREST = 9.0
"""In log-odds."""
LEAST_WEIGHT = 0.035
"""An example that weighs less is not remembered."""
BATCH = 96
"""About this many examples get their weights together."""
_NEWTON_STEPS = 6
HALF_LIFE = 2000
"""After this many examples, a past success counts half."""
PACE = 1.0
"""How quickly trust follows success."""
LEAST_GAIN = 0.06
"""Full trust must lower the model's loss by this share: a smaller gain is as likely to harm."""


@dataclass(frozen=True)
class Kind:
    """One way to generalise from a correction."""

    sharpness: float
    strength: float
    surest: float = SUREST
    """It takes the model's log-odds as at most these, so that fewer examples overturn them."""

    def likeness(self, cosines: Floats) -> Floats:
        """From 0 for unrelated spans, to nearly `strength` for the same span."""
        sharpness = np.float32(self.sharpness)
        likeness: Floats = np.exp(sharpness * (cosines - 1))
        likeness -= np.exp(-sharpness)
        likeness *= np.float32(self.strength * _LIKENESS_STEPS)
        np.rint(likeness, out=likeness)
        likeness /= _LIKENESS_STEPS
        return likeness

    def shift(self, log_odds: Floats) -> Floats:
        return np.minimum(self.surest - np.minimum(log_odds, SUREST), 0)


BROAD, NARROW = Kind(2.5, 25.0, surest=3.0), Kind(6.0, 15.0)
KINDS: tuple[Kind, ...] = BROAD, NARROW
LONE = Kind(4.5, 20.0)
_SHARES = np.array([mix for mix in product(range(5), repeat=len(KINDS)) if sum(mix) <= 4]) / 4
"""(mixtures, kinds). The first mixture is the model alone."""


@dataclass(frozen=True)
class Remembered:
    """The examples of a batch that taught something."""

    examples: Examples
    vectors: Floats
    weights: Floats
    """(kinds, examples, claims)"""

    def effects(self, kinds: Sequence[Kind], vectors: Floats) -> Floats:
        """What they add to the log-odds of these spans: (kinds, spans, claims)."""
        alike = cosines(vectors, self.vectors)
        pairs = zip(kinds, self.weights, strict=True)
        return np.array([kind.likeness(alike) @ weights for kind, weights in pairs])


def as_floats(vectors: Vectors) -> Floats:
    return vectors.astype(np.float32)


def cosines(some: Floats, others: Floats) -> Floats:
    products: Floats = some @ others.T
    products /= np.float32(some.shape[1] * (STATE_SCALE**2 + 1 / 12))  # with what rounding adds
    return products


def probability_of(log_odds: Floats) -> Floats:
    probabilities: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return probabilities


def log_odds_of(probabilities: Floats) -> Floats:
    least = 1 / (1 + np.exp(SUREST))
    bounded = np.clip(probabilities, least, 1 - least)
    log_odds: Floats = np.log(bounded / (1 - bounded)).astype(np.float32)
    return log_odds


def shifts(kinds: Sequence[Kind], log_odds: Floats, effects: Floats) -> Floats:
    """All that each kind of memory would change in the model's log-odds."""
    total: Floats = effects + np.array([kind.shift(log_odds) for kind in kinds])
    return total


def learn(
    kinds: Sequence[Kind], examples: Examples, log_odds: Floats, truths: Floats, effects: Floats
) -> tuple[Remembered, Floats]:
    """`effects` are those of all that was learned before.

    Also returns what each kind said of each example before it learned it, as shifts.
    """
    vectors, said = as_floats(examples.vectors), shifts(kinds, log_odds, effects)
    weights = np.zeros_like(said)
    count = max(1, round(len(examples) / BATCH))
    for start, stop in pairwise(len(examples) * n // count for n in range(count + 1)):
        batch = slice(start, stop)
        alike = cosines(vectors[batch], vectors[:stop])
        for rank, kind in enumerate(kinds):
            likeness = kind.likeness(alike)
            said[rank, batch] += likeness[:, :start] @ weights[rank, :start]
            guesses = log_odds[batch] + said[rank, batch]
            weights[rank, batch] = _weights(likeness[:, start:], guesses, truths[batch])
        heaviest = np.abs(weights[:, batch]).max(axis=(0, 2))
        weights[:, batch] *= heaviest[:, None] > LEAST_WEIGHT
    rows = np.flatnonzero(weights.any(axis=(0, 2)))
    return Remembered(examples[rows], vectors[rows], weights[:, rows]), said


def _weights(likeness: Floats, log_odds: Floats, truths: Floats) -> Floats:
    """Each weight is the error that is left once all of them count: kernel logistic regression."""
    is_answered = ~np.isnan(truths)
    errors = np.where(is_answered, truths - probability_of(log_odds), 0)
    wrong = np.flatnonzero((np.abs(errors) > LEAST_WEIGHT).any(axis=0))
    # (claims, spans)
    is_answered, log_odds = is_answered.T[wrong], log_odds.T[wrong]
    right = np.nan_to_num(truths.T[wrong])
    weights, identity = np.zeros_like(log_odds), np.eye(len(likeness), dtype=np.float32)
    for _ in range(_NEWTON_STEPS if len(wrong) else 0):
        probabilities = probability_of(log_odds + weights @ likeness)
        left = (right - probabilities) * is_answered - weights
        # A sure error has a flat slope, from which a plain step of Newton's would overshoot.
        slopes = np.maximum(probabilities * (1 - probabilities), np.abs(left) / 4) * is_answered
        weights += np.linalg.solve(identity + slopes[..., None] * likeness, left[..., None])[..., 0]
    found = np.zeros_like(truths)
    found[:, wrong] = np.rint(weights.T * _WEIGHT_STEPS) / _WEIGHT_STEPS
    return found


def with_losses(record: Floats, log_odds: Floats, said: Floats, truths: Floats) -> Floats:
    """The record, (mixtures, claims), with each mixture's squared errors on these examples.

    Log loss would reward a memory for making the model less sure, which mends no suggestion.
    """
    mixed = log_odds + np.tensordot(_SHARES, said, 1)  # (mixtures, spans, claims)
    losses = np.nansum(np.square(probability_of(mixed) - truths), axis=1)
    answered = (~np.isnan(truths)).sum(axis=0)
    faded: Floats = record * 0.5 ** (answered / HALF_LIFE) + losses
    return faded


def blank_record(claims: int) -> Floats:
    return np.zeros((len(_SHARES), claims))


def trust_from(record: Floats) -> Floats:
    """(kinds, claims): the share of each kind's shift that counts. The rest is the model's."""
    losses = record.T * (1 + LEAST_GAIN * _SHARES.sum(axis=1))  # (claims, mixtures)
    trust: Floats = (softmax(-PACE * losses) @ _SHARES).T.astype(np.float32)
    return trust
