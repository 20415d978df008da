"""The layout of a table's plot: a bar for each row, cut into the shares of its columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from glozz_io.disk.safe_xml import xml_safe
from glozz_io.messages import _
from maillon.concordance.crossing import Crossing, Group

MOST_BARS = 20
# Okabe and Ito's, which most people who are colour-blind can tell apart, each with its ink.
_COLOURS = (
    ("#0072b2", "#fff"),
    ("#e69f00", "#000"),
    ("#009e73", "#fff"),
    ("#cc79a7", "#000"),
    ("#56b4e9", "#000"),
    ("#d55e00", "#fff"),
    ("#f0e442", "#000"),
)
_OF_NONE, _OF_THE_REST = ("#d9d9d9", "#000"), ("#707070", "#fff")
_LONGEST_LABEL = 30
_LETTER = 9
"""Wide enough for most, in pixels."""


@dataclass(frozen=True, eq=False)
class Series:
    """One colour."""

    label: str
    fill: str
    ink: str
    columns: Sequence[Group]


class Bar(NamedTuple):
    """One row."""

    label: str
    y: int
    total: int
    segments: list[tuple[Series, float, float]]
    """Each with the shares at which it starts, and that it has."""


class Plot:
    """A panel for each group, under one legend."""

    width, left, bar_width, step = 860, 240, 540, 26

    def __init__(
        self, panels: Sequence[tuple[Group | None, Crossing, list[Group]]], columns: list[Group]
    ) -> None:
        self.series = _series(columns)
        self.legend: list[tuple[Series, float, int]] = []
        self.titles: list[tuple[str, int]] = []
        self.bars: list[Bar] = []
        self.is_cut = any(len(rows) > MOST_BARS for _group, _table, rows in panels)
        x, y = 16.0, 62
        for series in self.series:
            room = 36 + _LETTER * len(series.label)
            if x + room > self.width:
                x, y = 16, y + 22
            self.legend.append((series, x, y))
            x += room
        y += 26
        for group, table, rows in panels:
            if group:
                self.titles.append((_short(group.shown, 3 * _LONGEST_LABEL), y + 18))
                y += self.step
            for row in rows[:MOST_BARS]:
                self.bars.append(Bar(_short(row.shown), y, table.rows[row], self._cut(table, row)))
                y += self.step
        self.axis = y + 2
        self.height = y + 32

    def _cut(self, table: Crossing, row: Group) -> list[tuple[Series, float, float]]:
        segments, start = [], 0.0
        for series in self.series:
            if share := sum(table.counts[row, own] for own in series.columns) / table.rows[row]:
                segments.append((series, start, share))
                start += share
        return segments


def _series(columns: list[Group]) -> list[Series]:
    valued = [column for column in columns if column.label]
    coloured = zip(valued, _COLOURS, strict=False)
    series = [Series(_short(column.shown), *colours, [column]) for column, colours in coloured]
    if rest := valued[len(_COLOURS) :]:
        series.append(
            Series(_("others") if rest[1:] else _short(rest[0].shown), *_OF_THE_REST, rest)
        )
    return series + [Series(own.shown, *_OF_NONE, [own]) for own in columns if not own.label]


def _short(label: str, longest: int = _LONGEST_LABEL) -> str:
    label = xml_safe(label)
    return label if len(label) <= longest else f"{label[: longest - 1]}…"
