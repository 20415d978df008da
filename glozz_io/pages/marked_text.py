"""A page of marked text, beside a list that selects groups of marks."""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass
from pathlib import Path

from glozz_io.document import Document, Span, span_order
from glozz_io.pages.layout import layout_of
from glozz_io.pages.rendering import render
from glozz_io.text.offsets import Utf16

STATIC = Path(__file__).with_name("static")
"""The editor is served these files too."""


@dataclass(frozen=True)
class Mark:
    """A mention as a page shows it. Marks that share a group are selected together."""

    spans: list[Span]
    groups: list[str]
    classes: str
    title: str
    colour: str | None = None
    tag: str = ""
    chains: tuple[str, ...] = ()
    """In a comparison, the names of its chains on each side, which light up with it."""


@dataclass(frozen=True)
class Entry:
    """A line in the list beside the text, which selects a group of marks."""

    group: str
    title: str
    count: int
    colour: str | None = None
    tag: str = ""


def render_page(
    document: Document,
    marks: list[Mark],
    entries: list[Entry],
    heading: str,
    summary: str,
    doubts: str = "Doubts",
    home: str = "",
) -> str:
    """Marks of the class "doubtful" are listed under the title `doubts`, to walk through."""
    marks = sorted(marks, key=lambda mark: span_order(mark.spans[0]))
    units = Utf16(document.text)
    drawn = [
        asdict(mark) | {"id": str(number), "spans": units.spans_to_units(mark.spans)}
        for number, mark in enumerate(marks)
    ]
    listed = [
        (number, document.text[slice(*mark.spans[0])])
        for number, mark in enumerate(marks)
        if "doubtful" in mark.classes
    ]
    return render(
        "marked_text.html",
        title=document.id,
        summary=summary,
        heading=heading,
        entries=entries,
        content={"layout": layout_of(document), "marks": drawn},
        doubts=doubts,
        home=home,
        listed=listed,
        styles=(STATIC / "drawing.css").read_text("utf-8"),
        script=_as_one_module("drawing.js", "viewer.js"),
    )


def _as_one_module(*names: str) -> str:
    """A page that is opened as a file can import nothing."""
    source = "".join((STATIC / name).read_text("utf-8") for name in names)
    return re.sub(r"^import .*\n", "", source, flags=re.MULTILINE)
