"""Counting hits by one column, or by two, with Pearson's χ²."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import sqrt

from glozz_io.formats.tables.csv_files import Cell
from glozz_io.messages import _
from maillon.campaign.statistics.bins import Bin
from maillon.campaign.statistics.metadata import PERSON
from maillon.concordance.columns import label_of_value
from maillon.concordance.hits import Hits, as_people_sort
from maillon.concordance.query import Condition
from maillon.concordance.wording import folded, literally, text_of

FEWEST_EXPECTED = 5
NOTABLE_RESIDUAL = 2
_MOST_NUMBERS = 12
"""A column that has more is counted by ranges."""


@dataclass(frozen=True, eq=False)
class Group:
    """The hits that have one value, whatever its case."""

    label: str
    """Empty for those that have none."""
    conditions: tuple[Condition, ...]
    """Added to the query, they give these hits."""

    @property
    def shown(self) -> str:
        return label_of_value(self.conditions[0].column, self.label) or _("(none)")


class Grouping:
    """Of hits, by a column. Numbers come in order, and other values from the commonest."""

    def __init__(self, hits: Hits, column: str) -> None:
        column = hits.concordance.columns.named(column)
        # The LOC1 of two interviews are two people.
        self.column = column = PERSON if column == "speaker" else column
        cells = hits.cells(column)
        counts = Counter(cells)
        numbers = [cell for cell in counts if isinstance(cell, int)]
        is_binned = len(numbers) > _MOST_NUMBERS
        ranked = sorted(counts, key=as_people_sort)
        by_key: dict[object, Group] = {}
        group_of: dict[Cell, Group] = {}
        for cell in ranked if numbers else sorted(ranked, key=lambda cell: -counts[cell]):
            key = Bin.of(cell) if is_binned and isinstance(cell, int) else folded(cell)
            group_of[cell] = by_key.setdefault(key, _group(column, cell, key))
        self.of_hits = [group_of[cell] for cell in cells]
        self.counts = Counter(self.of_hits)
        self.groups = list(by_key.values())
        if not numbers:
            self.groups.sort(key=lambda group: (not group.label, -self.counts[group]))
        self.ranks = {group: rank for rank, group in enumerate(self.groups)}
        self.lacks_values = not all(group.label for group in self.groups)
        self.with_a_value = Condition(column, "=", "*")


def _group(column: str, cell: Cell, key: Bin | str) -> Group:
    if isinstance(key, str):
        value = " ".join(text_of(cell).split())
        return Group(value, (Condition(column, "=", literally(value)),))
    limits = [(">=", key.lowest), ("<=", key.highest)]
    return Group(key.name, tuple(Condition(column, s, str(n)) for s, n in limits if n is not None))


@dataclass(frozen=True)
class Independence:
    """Pearson's test, without Yates's correction."""

    chi_squared: float
    degrees: int
    p: float
    cramers_v: float
    sparse_share: float
    """Of the cells, those that expect too few hits for `p` to be trusted."""


class Crossing:
    """Two groupings of the same hits."""

    def __init__(self, pairs: Iterable[tuple[Group, Group]]) -> None:
        self.counts = Counter(pairs)
        self.total = self.counts.total()
        self.rows, self.columns = Counter[Group](), Counter[Group]()
        for (row, column), count in self.counts.items():
            self.rows[row] += count
            self.columns[column] += count

    def expected(self, row: Group, column: Group) -> float:
        return self.rows[row] * self.columns[column] / self.total

    def residual(self, row: Group, column: Group) -> float | None:
        """The adjusted one, which is about normal where the two columns are independent."""
        expected = self.expected(row, column)
        spread = (1 - self.rows[row] / self.total) * (1 - self.columns[column] / self.total)
        return (self.counts[row, column] - expected) / sqrt(expected * spread) if spread else None

    def independence(self) -> Independence | None:
        from scipy.special import chdtrc

        height, width = len(self.rows), len(self.columns)
        if min(height, width) < 2:
            return None
        # Only the cells that have hits are visited, since two columns of words cross in millions.
        squares = sum(count**2 / self.expected(*cell) for cell, count in self.counts.items())
        chi_squared, degrees = max(0.0, squares - self.total), (height - 1) * (width - 1)
        heights, widths = Counter(self.rows.values()), Counter(self.columns.values())
        sparse = sum(
            rows * columns
            for row_total, rows in heights.items()
            for column_total, columns in widths.items()
            if row_total * column_total < FEWEST_EXPECTED * self.total
        )
        return Independence(
            chi_squared,
            degrees,
            float(chdtrc(degrees, chi_squared)),
            sqrt(chi_squared / (self.total * (min(height, width) - 1))),
            sparse / (height * width),
        )
