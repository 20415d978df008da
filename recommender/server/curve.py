"""A project's learning curve, laid out for the status page's SVG."""

from __future__ import annotations

import math
from dataclasses import dataclass

from recommender.store.records import Version

WIDTH, HEIGHT = 420, 140


@dataclass
class Point:
    """One attempt to learn, at its place in the plot."""

    x: float
    before: float
    after: float
    promoted: bool
    caption: str


@dataclass
class Curve:
    """A project's attempts to learn, as a plot of one measure against the words learned."""

    measure: str
    words: int
    levels: dict[int, float]
    """The scores that get a grid line, and where."""
    points: list[Point]
    width: int = WIDTH
    height: int = HEIGHT


def learning_curve(versions: list[Version]) -> Curve | None:
    """By the latest attempt's first measure, which earlier ones may lack."""
    measure = next(iter(versions[-1].report["after"])) if versions else ""
    scores = [
        (version, 100 * version.report["before"][measure], 100 * version.report["after"][measure])
        for version in versions
        if measure in version.report["before"] and measure in version.report["after"]
    ]
    if not scores:
        return None
    words = max(1, *(version.report["learned_words"] for version, _, _ in scores))
    # Gains are of a few points, which an axis from 0 to 100 would flatten.
    low = min(90, 10 * math.floor(min(min(pair) for _, *pair in scores) / 10))
    high = max(low + 10, 10 * math.ceil(max(max(pair) for _, *pair in scores) / 10))

    def y(score: float) -> float:
        return round(HEIGHT * (high - score) / (high - low), 1)

    points = [
        Point(
            round(WIDTH * version.report["learned_words"] / words, 1),
            y(before),
            y(after),
            version.promoted,
            f"Attempt {version.number}: {before:.1f} to {after:.1f}",
        )
        for version, before, after in scores
    ]
    return Curve(measure, words, {level: y(level) for level in range(low, high + 1, 10)}, points)
