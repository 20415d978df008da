"""One text's dependency trees, worked out a window at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from model.arrays import Floats, softmax
from model.heads.bridging import SIZE, BridgingNetwork
from model.inputs.windows import Window, windows_over
from model.syntax.labels import Role, Tag
from model.syntax.network import SyntaxNetwork

CANDIDATES = 3
_TAGS, _ROLES = list(Tag), list(Role)
_TAG_RANKS = {tag: rank for rank, tag in enumerate(_TAGS)}
_ROLE_RANKS = {role: rank for rank, role in enumerate(_ROLES)}
_WORD = np.dtype(
    [
        ("tag", np.int8),
        ("role", np.int8),
        ("candidates", np.int32, CANDIDATES),  # its likeliest governors, counted in the window
        ("probabilities", np.float32, CANDIDATES),
        ("sketch", np.float16, 3 * SIZE),
    ]
)
Words = NDArray[np.void]
Keep = Callable[[list[Window], Words, Callable[[], Words]], Words]
"""Gives what was kept for a window, or else computes and keeps it."""


def word_states(hidden: Floats, window: Window) -> Floats:
    """From the trunk's subwords, for the window's words and their context."""
    states: Floats = (hidden[window.firsts] + hidden[window.lasts]) / 2
    return states


class Parse:
    """Lists by word, which hold once `prepare` has been given that word."""

    def __init__(
        self,
        network: SyntaxNetwork,
        windows: list[Window],
        trunk: Callable[[Window], Floats],
        bridging: BridgingNetwork,
        keep: Keep | None = None,
    ) -> None:
        self._keep = keep
        self._network, self._windows, self._trunk = network, windows, trunk
        self._done: set[Window] = set()
        count = windows[-1].core.stop if windows else 0
        self.tags, self.roles = [Tag.OTHER] * count, [Role.OTHER] * count
        self.governors = list(range(count))
        self._bridging = bridging
        self.sketches = np.zeros((count, 3 * SIZE), np.float16)
        """What the head for bridging keeps of the trunk's states, which are then let go."""
        self._candidates = np.zeros((count, CANDIDATES), np.int32)
        self._probabilities = np.zeros((count, CANDIDATES), np.float32)

    def missing(self, stretches: Iterable[range]) -> list[Window]:
        return [w for w in windows_over(self._windows, stretches) if w not in self._done]

    def read(self, window: Window, hidden: Floats | None = None) -> None:
        """Whoever has just run the trunk on this window gives its states."""
        if window in self._done:
            return
        words = np.zeros(len(window.core), _WORD)
        compute = partial(self._parsed, window, hidden, words)
        words = self._keep([window], words, compute) if self._keep else compute()
        self._take(window, words)

    def take_over(self, window: Window, earlier: Parse, twin: Window) -> None:
        """From the text before a correction, in which `twin` had the same words."""
        if twin in earlier._done:
            old, words = slice(twin.core.start, twin.core.stop), np.zeros(len(twin.core), _WORD)
            words["tag"] = [_TAG_RANKS[tag] for tag in earlier.tags[old]]
            words["role"] = [_ROLE_RANKS[role] for role in earlier.roles[old]]
            words["candidates"] = earlier._candidates[old] - twin.words.start
            words["probabilities"] = earlier._probabilities[old]
            words["sketch"] = earlier.sketches[old]
            self._take(window, words)

    def _take(self, window: Window, words: Words) -> None:
        core = slice(window.core.start, window.core.stop)
        self.tags[core] = [_TAGS[n] for n in words["tag"].tolist()]
        self.roles[core] = [_ROLES[n] for n in words["role"].tolist()]
        self._candidates[core] = words["candidates"] + window.words.start
        self.governors[core] = self._candidates[core, 0].tolist()
        self._probabilities[core] = words["probabilities"]
        self.sketches[core] = words["sketch"]
        self._done.add(window)

    def _parsed(self, window: Window, hidden: Floats | None, words: Words) -> Words:
        states = word_states(self._trunk(window) if hidden is None else hidden, window)
        tags, roles, governors = (scores[window.own] for scores in self._network(states))
        probabilities = softmax(governors)
        best = np.argsort(-probabilities, axis=1)[:, :CANDIDATES]
        words["tag"] = tags.argmax(axis=1)
        words["role"] = roles.argmax(axis=1)
        words["candidates"][:, : best.shape[1]] = best
        words["probabilities"][:, : best.shape[1]] = np.take_along_axis(probabilities, best, 1)
        words["sketch"] = self._bridging.sketch(states[window.own])
        return words

    def inwardness(self, first: int, last: int) -> list[float]:
        """For each of these words, the probability that another of them governs it."""
        candidates = self._candidates[first : last + 1]
        is_other = candidates != np.arange(first, last + 1)[:, None]
        is_inside = (first <= candidates) & (candidates <= last) & is_other
        shares: list[float] = (self._probabilities[first : last + 1] * is_inside).sum(1).tolist()
        return shares
