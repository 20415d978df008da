"""Krippendorff's α with the MASI distance (Passonneau 2006), and Cohen's κ.

An item is a mention that all annotators of its document marked. Its value is the set of the other
such mentions in its chain. Pairs of values are counted chain by chain, so the cost is linear.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import product


def alpha_row(sides: Sequence[Mapping[Hashable, int]]) -> list[float]:
    """One document's sums for `alpha`. Each side gives the chain of every item."""
    sizes = [Counter(side.values()) for side in sides]
    observed = likeness = 0.0
    for one, other in product(range(len(sides)), repeat=2):
        overlaps = Counter((chain, sides[other][item]) for item, chain in sides[one].items())
        for (ours, theirs), both in overlaps.items():
            a, b = sizes[one][ours] - 1, sizes[other][theirs] - 1
            if one != other:
                same_item = _likeness(both - 1, a, b)
                observed += both * (1 - same_item) / (len(sides) - 1)
                likeness += both * same_item * bool(a and b)
            if a and b:
                only_a, only_b = a + 1 - both, b + 1 - both
                likeness += both * (both - 1) * _likeness(both - 2, a, b)
                likeness += both * (only_a + only_b) * _likeness(both - 1, a, b)
                likeness += only_a * only_b * _likeness(both, a, b) if only_a and only_b else 0
    empty = sum(size == 1 for side in sizes for size in side.values())
    return [sum(map(len, sides)), empty, observed, likeness]


def alpha(row: Sequence[float]) -> float | None:
    """From the sum of documents' rows. None if no two values differ."""
    values, empty, observed, likeness = row
    pairs = values * (values - 1)
    expected = pairs - likeness - empty * (empty - 1)
    return float(1 - observed / values / (expected / pairs)) if expected > 1e-9 else None


def kappa(pairs: Counter[tuple[str, str]]) -> float | None:
    """From how often each two values were given together. None if there is only one value."""
    first, second, total = Counter[str](), Counter[str](), pairs.total()
    for (one, other), count in pairs.items():
        first[one] += count
        second[other] += count
    if len(first | second) < 2:
        return None
    chance = sum(first[value] * second[value] for value in first) / total**2
    return (sum(pairs[value, value] for value in first) / total - chance) / (1 - chance)


def _likeness(shared: int, size: int, other_size: int) -> float:
    """One less the MASI distance of two sets."""
    if shared == size == other_size:
        return 1.0
    monotonicity = 2 / 3 if shared == min(size, other_size) else 1 / 3
    return max(shared, 0) / (size + other_size - shared) * monotonicity
