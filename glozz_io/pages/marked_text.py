"""Text with nested marks, beside a list that selects groups of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from itertools import pairwise
from string import Template

from glozz_io.document import Document, Span, span_order
from glozz_io.files.safe_xml import xml_safe
from glozz_io.text.segmentation import split_lines


@dataclass(frozen=True)
class Mark:
    spans: list[Span]
    group: str
    classes: str
    tooltip: str
    colour: str | None = None


@dataclass(frozen=True)
class Entry:
    group: str
    title: str
    count: int
    classes: str = ""
    colour: str | None = None


def render_page(
    document: Document, marks: list[Mark], entries: list[Entry], heading: str, summary: str
) -> str:
    template = Template(files("glozz_io.pages").joinpath("page.html").read_text("utf-8"))
    listed = (
        f'<li><button class="{e.classes}"{_attributes(e.group, e.colour)}>'
        f"{_safe(e.title)} <b>{e.count}</b></button></li>"
        for e in entries
    )
    return template.substitute(
        title=_safe(document.id),
        summary=_safe(summary),
        heading=_safe(heading),
        entries="\n".join(listed),
        lines="\n".join(_lines(document, marks)),
    )


def _safe(text: str) -> str:
    return escape(xml_safe(text))


def _attributes(group: str, colour: str | None) -> str:
    return f' data-group="{group}"' + (f' style="--colour:{colour}"' if colour else "")


def _lines(document: Document, marks: list[Mark]) -> Iterable[str]:
    """A mark that crosses another, or a line's end, is closed there and opened again."""
    text = document.text
    pieces = sorted(
        ((s, mark) for mark in marks for s in mark.spans), key=lambda p: span_order(p[0])
    )
    opening: defaultdict[int, list[tuple[int, Mark]]] = defaultdict(list)
    for (start, end), mark in pieces:
        opening[start].append((end, mark))
    utterances = document.utterances or split_lines(text)
    lines = {utterance.start: utterance for utterance in utterances}
    line_ends = {utterance.end for utterance in utterances}
    cuts = sorted({0, len(text), *lines, *line_ends, *(n for span, _ in pieces for n in span)})
    active: list[tuple[int, Mark]] = []
    shown: list[Mark] = []
    parts: list[str] = []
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
        parts.append("</span>" * (len(shown) - same))
        parts += [
            f'<span class="m {mark.classes}"{_attributes(mark.group, mark.colour)} '
            f'title="{_safe(mark.tooltip)}">'
            for mark in wanted[same:]
        ]
        parts.append(_safe(text[start:end]))
        shown = wanted
        if end in line_ends or end == len(text):
            body = "".join(parts).strip() + "</span>" * len(shown)
            yield f'<div class="u"><i>{_safe(speaker or "")}</i><p>{body}</p></div>'
            parts, shown, is_spoken = [], [], False
