"""Hits as a paper's numbered examples, with brackets, indices and their source."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import pairwise
from typing import Literal, NamedTuple

from glozz_io.document import Span, Utterance
from glozz_io.text.passages import sentences_of
from maillon.concordance.hits import Hit
from maillon.concordance.indexed import IndexedDocument

WORDS_AROUND = 14
ANTECEDENT_REACH = 250
"""In characters. An example goes back that far, to show the antecedent."""
_INDICES = "ijklmnpqrstuvwxyz"
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_LATEX = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
}
_LIGATURE = re.compile(r"([-,'])(?=\1)")


class Piece(NamedTuple):
    """Of a line."""

    kind: Literal["words", "hit", "opening", "closing"]
    text: str = ""
    """For a closing bracket, its index."""


@dataclass
class Line:
    """One speaker's part of an example."""

    speaker: str | None
    pieces: list[Piece] = field(default_factory=list)


@dataclass
class Example:
    """One hit."""

    lines: list[Line]
    source: str
    has_suggestions: bool
    """Whether a model made any of its brackets or indices."""


def example_of(hit: Hit, with_every_chain: bool = False) -> Example:
    """It brackets the mentions of the hit's entity, or else all of them."""
    document = hit.document
    start, end = _extent(hit)
    entities = document.column("entity")
    rows = [
        row
        for row, (first, last) in enumerate(document.spans)
        if start <= first and last <= end
        if with_every_chain or row == hit.row or (entities[row] or row) == hit.cell("entity")
    ]
    chains = list(dict.fromkeys(entities[row] for row in rows if entities[row]))
    brackets = [
        (piece, _index(chains.index(entities[row])) if entities[row] else "")
        for row in rows
        for piece in document.pieces(row)
    ]
    turns = document.utterances_over(start, end)
    lines: list[Line] = []
    for turn in turns or [Utterance(start, end)]:
        if not lines or lines[-1].speaker != turn.speaker:
            lines.append(Line(turn.speaker))
        else:
            lines[-1].pieces.append(Piece("words", " "))
        shown = max(start, turn.start), min(end, turn.end)
        lines[-1].pieces += _pieces(document.text, shown, hit.span, brackets)
    if _sentence_at(document, start)[0][0] < start:
        lines[0].pieces.insert(0, Piece("words", "… "))
    if _sentence_at(document, end - 1)[-1][1] > end:
        lines[-1].pieces.append(Piece("words", " …"))
    is_suggested = document.column("chain_suggested")
    return Example(lines, _source(hit), any(is_suggested[row] for row in rows))


def as_text(examples: Sequence[Example], first: int = 1) -> str:
    """An index follows its bracket. Each line begins so that a spreadsheet computes nothing."""

    def line(own: Line) -> str:
        signs = {"opening": "[", "closing": "]"}
        return _said_by(own.speaker) + "".join(signs.get(k, "") + text for k, text in own.pieces)

    return "".join(
        f"({number}) " + "\n    ".join(map(line, example.lines)) + f" ({example.source})\n"
        for number, example in enumerate(examples, first)
    )


def as_html(examples: Sequence[Example], first: int = 1) -> str:
    """For Word and LibreOffice: a paragraph each, with a hanging number."""
    return "".join(
        '<p style="margin-left:36pt;text-indent:-36pt">'
        f'({number})<span style="mso-tab-count:1;white-space:pre">\t</span>{html_of(example)}</p>\n'
        for number, example in enumerate(examples, first)
    )


def as_page(examples: Sequence[Example]) -> str:
    """A file that word processors open."""
    return f'<!DOCTYPE html>\n<meta charset="utf-8">\n{as_html(examples)}'


def html_of(example: Example) -> str:
    forms = {"words": "{}", "hit": "<b>{}</b>", "opening": "[", "closing": "]<sub>{}</sub>"}
    lines = (
        escape(_said_by(line.speaker))
        + "".join(forms[kind].format(escape(text)) for kind, text in line.pieces)
        for line in example.lines
    )
    return f"{'<br>'.join(lines)} ({escape(example.source)})".replace("<sub></sub>", "")


def as_latex(examples: Sequence[Example]) -> str:
    """For gb4e or langsci-gb4e, which number them."""
    forms = {"words": "%s", "hit": r"\textbf{%s}", "closing": r"{]}\textsubscript{%s}"}

    def line(own: Line) -> str:
        pieces = ("{[}" if k == "opening" else forms[k] % _latex(text) for k, text in own.pieces)
        return "{}" + _latex(_said_by(own.speaker)) + "".join(pieces)

    items = (
        "  \\ex " + "\\\\\n    ".join(map(line, own.lines)) + f" \\hfill({_latex(own.source)})\n"
        for own in examples
    )
    body = "".join(items).replace("\\textsubscript{}", "")
    return f"\\begin{{exe}}\n{body}\\end{{exe}}\n" if examples else ""


def _latex(text: str) -> str:
    return _LIGATURE.sub(r"\1{}", "".join(_LATEX.get(letter, letter) for letter in text))


def _plain(text: str) -> str:
    """On one line. No-break spaces stay."""
    return re.sub("[^\\S\u00a0\u202f]+", " ", _UNPRINTABLE.sub("", text))


def _said_by(speaker: str | None) -> str:
    return f"{_plain(speaker)}\u00a0: " if speaker else ""


def _index(rank: int) -> str:
    turns, letter = divmod(rank, len(_INDICES))
    return _INDICES[letter] + str(turns or "")


def _source(hit: Hit) -> str:
    seconds = hit.document.utterance_at(hit.span[0]).start_time
    if seconds is None:
        return _plain(hit.document.id)
    return f"{_plain(hit.document.id)}, {int(seconds) // 60}:{int(seconds) % 60:02}"


def _sentence_at(document: IndexedDocument, offset: int) -> list[Span]:
    sentences = sentences_of(document.text, document.utterance_at(offset))
    return next((words for words in sentences if offset < words[-1][1]), [(offset, offset + 1)])


def _extent(hit: Hit) -> Span:
    """Its sentence, cut short if that is long, from that of its antecedent if this is near."""
    document = hit.document
    start, end = hit.span if hit.row is None else document.spans[hit.row]
    before = None if hit.row is None else document.antecedents[hit.row]
    if before is not None and start - document.spans[before][0] <= ANTECEDENT_REACH:
        start, end = document.spans[before][0], max(end, document.spans[before][1])
    earlier = [first for first, _ in _sentence_at(document, start) if first <= start]
    later = [last for _, last in _sentence_at(document, end - 1) if last >= end]
    return min([start, *earlier[-WORDS_AROUND:]]), max([end, *later[:WORDS_AROUND]])


def _pieces(text: str, shown: Span, hit: Span, brackets: list[tuple[Span, str]]) -> Iterator[Piece]:
    """A mention that runs over two turns opens in one, and closes in the other."""
    start, end = shown
    edges = {start, end, *hit, *(edge for span, _ in brackets for edge in span)}
    places = sorted(edge for edge in edges if start <= edge <= end)
    for first, last in pairwise(places):
        yield from (Piece("opening") for span, _ in brackets if span[0] == first)
        is_hit = hit[0] <= first and last <= hit[1]
        yield Piece("hit" if is_hit else "words", _plain(text[first:last]))
        yield from (Piece("closing", i) for span, i in reversed(brackets) if span[1] == last)
