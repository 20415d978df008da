"""Coreference metrics, with counts pooled over documents as the reference scorer pools them."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from math import comb
from typing import Any

import numpy as np

Entities = list[set[int]]
METRICS = ("mentions", "muc", "bcub", "ceafm", "ceafe", "blanc", "lea")
LONGEST_CHAINS = "longest_chains"
MAIN_CHAINS = 10
"""How many of a text's chains are taken for its main characters."""
_COUNTED = ("mentions", "muc", "bcub", "ceafm", "ceafe", "lea", "coreferent", "distinct")


@dataclass(frozen=True)
class Score:
    """One metric's result, from 0 to 1."""

    precision: float
    recall: float
    f1: float


@dataclass
class Counts:
    """The numerators and denominators of a metric's recall and precision."""

    recalled: float = 0.0
    key: float = 0.0
    precise: float = 0.0
    response: float = 0.0

    def add(self, recalled: float, key: float, precise: float, response: float) -> None:
        self.recalled += recalled
        self.key += key
        self.precise += precise
        self.response += response

    def score(self) -> Score:
        precision = float(self.precise / self.response) if self.response else 0.0
        recall = float(self.recalled / self.key) if self.key else 0.0
        total = precision + recall
        return Score(precision, recall, 2 * precision * recall / total if total else 0.0)


@dataclass
class Scores:
    """Running totals. `scores["muc"]` gives a metric, and `as_dict()` all of them."""

    _counts: defaultdict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))

    def add(
        self, key: Iterable[Iterable[Hashable]], response: Iterable[Iterable[Hashable]]
    ) -> None:
        """Count one document, given as chains of anything that identifies a mention."""
        key, response = [list(chain) for chain in key], [list(chain) for chain in response]
        self.add_mentions(
            itertools.chain.from_iterable(key), itertools.chain.from_iterable(response)
        )
        self.add_chains(key, response)

    def add_mentions(self, key: Iterable[Hashable], response: Iterable[Hashable]) -> None:
        expected, found = set(key), set(response)
        common = len(expected & found)
        self._counts["mentions"].add(common, len(expected), common, len(found))

    def add_chains(
        self, key: Iterable[Iterable[Hashable]], response: Iterable[Iterable[Hashable]]
    ) -> None:
        numbers: dict[Hashable, int] = {}
        keys, responses = _entities(key, numbers), _entities(response, numbers)
        owner = {mention: n for n, entity in enumerate(responses) for mention in entity}
        shared = Counter(
            (n, owner[mention])
            for n, entity in enumerate(keys)
            for mention in entity
            if mention in owner
        )
        self._count_links(keys, responses, shared)
        self._count_longest(keys, responses, shared)
        for group in _connected_groups(keys, responses, shared):
            self._count_with_scorch(*group)

    def __getitem__(self, metric: str) -> Score:
        if metric != "blanc":
            return self._counts[metric].score()
        # A kind of link that the key lacks is left out of the mean (Luo et al. 2014).
        halves = [self._counts[kind] for kind in ("coreferent", "distinct")]
        scores = [half.score() for half in halves if half.key] or [Score(0.0, 0.0, 0.0)]
        means = (
            sum(vars(score)[name] for score in scores) / len(scores) for name in vars(scores[0])
        )
        return Score(*means)

    def has_counted(self, metric: str) -> bool:
        """False if neither side had anything for it to score."""
        return bool(self._counts[metric].key or self._counts[metric].response)

    @property
    def conll(self) -> float:
        return sum(self[metric].f1 for metric in ("muc", "bcub", "ceafe")) / 3

    def as_row(self) -> list[float]:
        """The counts. Rows can be summed, as a bootstrap does, and given to `of_row`."""
        return [value for name in _COUNTED for value in vars(self._counts[name]).values()]

    @classmethod
    def of_row(cls, row: Sequence[float]) -> Scores:
        scores = cls()
        for rank, name in enumerate(_COUNTED):
            scores._counts[name].add(*row[4 * rank : 4 * rank + 4])
        return scores

    def as_dict(self) -> dict[str, Any]:
        scores = {metric: dict(vars(self[metric])) for metric in METRICS}
        return {**scores, "conll": self.conll, LONGEST_CHAINS: dict(vars(self[LONGEST_CHAINS]))}

    def _count_with_scorch(self, key: Entities, response: Entities) -> None:
        from scorch import scores  # it imports scipy, which annotating has no use for

        in_key, in_response = sum(map(len, key)), sum(map(len, response))
        for name, metric, key_total, response_total in (
            ("muc", scores.muc, in_key - len(key), in_response - len(response)),
            ("bcub", scores.b_cubed, in_key, in_response),
            ("ceafm", scores.ceaf_m, in_key, in_response),
            ("ceafe", scores.ceaf_e, len(key), len(response)),
        ):
            if key == response:
                recall = precision = 1.0
            else:
                recall, precision, _ = metric(key, response) if key and response else (0, 0, 0)
            self._counts[name].add(
                recall * key_total, key_total, precision * response_total, response_total
            )

    def _count_longest(
        self, key: Entities, response: Entities, shared: Counter[tuple[int, int]]
    ) -> None:
        """The key's longest chains, each paired with one of the response's, so as to share most."""
        from scipy.optimize import linear_sum_assignment

        longest = sorted(range(len(key)), key=lambda k: -len(key[k]))[:MAIN_CHAINS]
        touched = sorted({r for k, r in shared if k in longest})
        overlaps = np.array([[shared[k, r] for r in touched] for k in longest], ndmin=2)
        pairs = zip(*linear_sum_assignment(overlaps, maximize=True), strict=True)
        paired = {touched[column]: int(overlaps[row, column]) for row, column in pairs}
        in_key = sum(len(key[k]) for k in longest)
        in_response = sum(len(response[r]) for r, size in paired.items() if size)
        common = sum(paired.values())
        self._counts[LONGEST_CHAINS].add(common, in_key, common, in_response)

    def _count_links(
        self, key: Entities, response: Entities, shared: Counter[tuple[int, int]]
    ) -> None:
        in_key, in_response, common = sum(map(len, key)), sum(map(len, response)), shared.total()
        by_key: Counter[int] = Counter()
        by_response: Counter[int] = Counter()
        recalled = precise = 0.0
        for (k, r), size in shared.items():
            by_key[k] += size
            by_response[r] += size
            recalled += _resolved(len(key[k]), len(response[r]), size)
            precise += _resolved(len(response[r]), len(key[k]), size)
        self._counts["lea"].add(recalled, in_key, precise, in_response)
        both = _pairs(shared.values())
        key_links, response_links = _pairs(map(len, key)), _pairs(map(len, response))
        self._counts["coreferent"].add(both, key_links, both, response_links)
        neither = comb(common, 2) - _pairs(by_key.values()) - _pairs(by_response.values()) + both
        self._counts["distinct"].add(
            neither, comb(in_key, 2) - key_links, neither, comb(in_response, 2) - response_links
        )


def _pairs(sizes: Iterable[int]) -> int:
    return sum(comb(size, 2) for size in sizes)


def _resolved(size: int, other_size: int, shared: int) -> float:
    """LEA's share for one overlap. A singleton has one link, to itself."""
    return float(other_size == 1) if size == 1 else size * comb(shared, 2) / comb(size, 2)


def _entities(chains: Iterable[Iterable[Hashable]], numbers: dict[Hashable, int]) -> Entities:
    """A mention that stands in several chains counts in the first."""
    seen: set[int] = set()
    entities = []
    for chain in chains:
        entity = {numbers.setdefault(mention, len(numbers)) for mention in chain} - seen
        seen |= entity
        entities.append(entity)
    return [entity for entity in entities if entity]


def _connected_groups(
    key: Entities, response: Entities, overlaps: Iterable[Sequence[int]]
) -> list[tuple[Entities, Entities]]:
    """scorch is quadratic in entities, and those that share no mention do not interact."""
    groups = [[n] for n in range(len(key) + len(response))]
    for k, r in overlaps:
        small, large = sorted((groups[k], groups[len(key) + r]), key=len)
        if small is not large:
            large += small
            for member in small:
                groups[member] = large
    return [
        (
            [key[n] for n in group if n < len(key)],
            [response[n - len(key)] for n in group if n >= len(key)],
        )
        for position, group in enumerate(groups)
        if group[0] == position
    ]
