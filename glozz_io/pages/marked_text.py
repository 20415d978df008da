"""Text with nested marks, beside a list that selects groups of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from glozz_io.document import Document, Span, span_order
from glozz_io.pages.rendering import render
from glozz_io.text.segmentation import utterances_of


@dataclass(frozen=True)
class Mark:
    """A mention as a page shows it. Marks of one group are selected together."""

    spans: list[Span]
    group: str
    classes: str
    tooltip: str
    colour: str | None = None
    chains: tuple[str, ...] = ()
    """In a comparison, the names of its chains on each side, which light up with it."""


@dataclass(frozen=True)
class Entry:
    """A line in the list beside the text, which selects a group of marks."""

    group: str
    title: str
    count: int
    colour: str | None = None


@dataclass
class Run:
    """Text in which no mark begins or ends, with the marks that open before it and close after."""

    opens: list[Mark]
    text: str
    closes: int = 0


@dataclass
class Line:
    """An utterance, as it is shown."""

    speaker: str | None
    runs: list[Run]


def render_page(
    document: Document,
    marks: list[Mark],
    entries: list[Entry],
    heading: str,
    summary: str,
    doubts: str = "Doubts",
) -> str:
    """Marks of the class "doubtful" are listed under the title `doubts`, to walk through."""
    marks = sorted(marks, key=lambda mark: span_order(mark.spans[0]))
    lines = _lines(document, marks)
    numbers = {id(mark): number for number, mark in enumerate(marks)}
    listed = [
        (n, document.text[slice(*m.spans[0])])
        for n, m in enumerate(marks)
        if "doubtful" in m.classes
    ]
    return render(
        "marked_text.html",
        title=document.id,
        summary=summary,
        heading=heading,
        entries=entries,
        lines=lines,
        number_of=lambda mark: numbers[id(mark)],
        doubts=doubts,
        listed=listed,
    )


def _lines(document: Document, marks: list[Mark]) -> Iterable[Line]:
    """A mark that crosses another, or a line's end, is closed there and opened again."""
    text = document.text
    pieces = sorted(
        ((s, mark) for mark in marks for s in mark.spans), key=lambda p: span_order(p[0])
    )
    opening: defaultdict[int, list[tuple[int, Mark]]] = defaultdict(list)
    for (start, end), mark in pieces:
        opening[start].append((end, mark))
    utterances = document.utterances or utterances_of(text)
    lines = {utterance.start: utterance for utterance in utterances}
    line_ends = {utterance.end for utterance in utterances}
    cuts = sorted({0, len(text), *lines, *line_ends, *(n for span, _ in pieces for n in span)})
    active: list[tuple[int, Mark]] = []
    shown: list[Mark] = []
    runs: list[Run] = []
    speaker, is_spoken = None, False
    for start, end in pairwise(cuts):
        active = [piece for piece in active if piece[0] > start] + opening.get(start, [])
        if start in lines:
            speaker, is_spoken = lines[start].speaker, True
        if not is_spoken and not (active and text[start:end].strip()):
            continue  # white space, or a name that the speaker column shows
        wanted = [mark for _, mark in active]
        pairs = enumerate(zip(shown, wanted, strict=False))
        same = next((n for n, (a, b) in pairs if a is not b), min(len(shown), len(wanted)))
        if runs:
            runs[-1].closes = len(shown) - same
        runs.append(Run(wanted[same:], text[start:end]))
        shown = wanted
        if end in line_ends or end == len(text):
            runs[-1].closes = len(shown)
            yield Line(speaker, runs)
            runs, shown, is_spoken = [], [], False
