"""A page of tables and bar charts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from glozz_io.pages.rendering import render

NOT_APPLICABLE = "n/a"
MOST_BARS = 12


@dataclass
class Section:
    """A table, or a bar for each label, or a plot."""

    title: str
    legend: str
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    bars: dict[str, int] = field(default_factory=dict)
    plot: str = ""
    """SVG that a template has made, and escaped."""
    text_columns: int = 1
    """The others hold numbers."""
    links: dict[tuple[int, int], str] = field(default_factory=dict)
    """By row and column, the query that finds a count's examples."""

    @classmethod
    def of_commonest(cls, title: str, legend: str, values: Iterable[str]) -> Section:
        counts = Counter(values)
        bars = dict(counts.most_common(MOST_BARS))
        if rest := len(counts) - len(bars):
            legend += (
                f" These are the {MOST_BARS} commonest of {len(counts):,}. The other {rest:,} "
                f"count {counts.total() - sum(bars.values()):,} in all."
            )
        return cls(title, legend, bars=bars)


def report_page(title: str, summary: str, sections: list[Section]) -> bytes:
    return render("report.html", title=title, summary=summary, sections=sections).encode()
