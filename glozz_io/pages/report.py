"""A page of tables and bar charts."""

from __future__ import annotations

from dataclasses import dataclass, field

from glozz_io.pages.rendering import render


@dataclass
class Section:
    """A table, whose first columns hold text, or else a bar for each label."""

    title: str
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    bars: dict[str, int] = field(default_factory=dict)
    remark: str = ""


def report_page(title: str, summary: str, sections: list[Section]) -> bytes:
    return render("report.html", title=title, summary=summary, sections=sections).encode()
