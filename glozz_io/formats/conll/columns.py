"""What CoNLL-2012 and CoNLL-U share: a row per word, multiword tokens, and brackets."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field

from glozz_io.disk.source import Source
from glozz_io.document import Document, Mention, Span, Utterance, crosses
from glozz_io.formats.building import TextBuilder
from glozz_io.formats.omissions import Losses, moved_boundaries
from glozz_io.formats.payloads import edited_payload, payload_of
from glozz_io.messages import N_
from glozz_io.text.offsets import integer
from glozz_io.text.segmentation import WordIndex

Rows = tuple[int, int]
"""The first and last row of a piece of a mention."""


@dataclass
class Table:
    """Lays rows out as text. The words of "du" = "de le" all stand on the token "du"."""

    builder: TextBuilder = field(default_factory=TextBuilder)
    tokens: list[int | None] = field(default_factory=list)
    """For each row, its token; None for an empty node or a multiword token's own row."""
    _inside: int = 0
    _form: str = ""
    _words: dict[int, str] = field(default_factory=dict)
    """Those of the latest multiword token, by row."""
    _parts: dict[int, Span] = field(default_factory=dict)
    """By row, the words that spell their multiword token, as "she" and "'s" do."""

    def add(self, number: str, form: str, space_after: bool | None = None) -> None:
        first, _, last = (integer(part) for part in number.partition("-"))
        is_multiword = first is not None and last is not None
        if re.fullmatch(r"\d+\.\d+", number):
            self.tokens.append(None)
            return
        if self._inside and not is_multiword:
            self._inside -= 1
            self._add_part(form)
        elif space_after is None:
            self.builder.add_spaced_by_form(form)
        else:
            self.builder.add(form, space_after)
        if first is not None and last is not None:
            self._inside, self._words, self._form = max(0, last - first + 1), {}, form
        self.tokens.append(None if is_multiword else len(self.builder.tokens) - 1)

    def _add_part(self, word: str) -> None:
        self._words[len(self.tokens)] = word
        if not self._inside and "".join(self._words.values()) == self._form:
            start = self.builder.tokens[-1][0]
            for row, part in self._words.items():
                self._parts[row], start = (start, start + len(part)), start + len(part)

    def end_sentence(self, speaker: str | None) -> Utterance | None:
        self._inside = 0
        return self.builder.end_utterance(speaker)

    def span(self, rows: Rows) -> Span | None:
        inside = range(rows[0], rows[1] + 1)
        first = next((n for row in inside if (n := self.tokens[row]) is not None), None)
        last = next((n for row in reversed(inside) if (n := self.tokens[row]) is not None), None)
        if first is None or last is None:
            return None
        start = self._parts.get(rows[0], self.builder.tokens[first])[0]
        return start, self._parts.get(rows[1], self.builder.tokens[last])[1]


@dataclass
class Bracket:
    """A mention, or a piece of one, from its opening bracket to its closing one."""

    label: str
    first: int
    line: int
    details: str = ""
    last: int = -1


@dataclass
class Brackets:
    """Pairs opening and closing brackets, innermost first."""

    source: Source
    found: list[Bracket] = field(default_factory=list)
    _open: defaultdict[str, list[Bracket]] = field(default_factory=lambda: defaultdict(list))

    def open(self, label: str, row: int, line: int, details: str = "") -> None:
        self.found.append(Bracket(label, row, line, details))
        self._open[label].append(self.found[-1])

    def is_open(self, label: str) -> bool:
        return bool(self._open[label])

    def close(self, label: str, row: int, line: int) -> None:
        if not self._open[label]:
            raise self.source.error(
                line, N_('"{label})" closes no mention. Add its "({label}".', label=label)
            )
        self._open[label].pop().last = row

    def finish(self) -> list[Bracket]:
        for bracket in self.found:
            if bracket.last < 0:
                raise self.source.error(
                    bracket.line,
                    N_(
                        '"({label}" is never closed. Add its "{label})", or copy the file again '
                        "if it was cut short.",
                        label=bracket.label,
                    ),
                )
        return self.found


class RowFinder:
    """Places mentions on rows, at the source's own rows as long as those still fit."""

    def __init__(self, words: list[Span], layout: RowLayout) -> None:
        self.index, self.known = WordIndex(words), layout.rows
        self.rows: dict[int, list[int]] = {}
        self.tokens = layout.tokens
        for row, token in enumerate(self.tokens):
            if token is not None:
                self.rows.setdefault(token, []).append(row)

    def pieces(self, mention: Mention) -> list[Rows]:
        touched = [[n for n in self.index.touched(s) if n in self.rows] for s in mention.spans]
        known = self.known.get(mention.id, [])
        covered = {self.tokens[row] for first, last in known for row in range(first, last + 1)}
        if known and covered - {None} == {n for words in touched for n in words}:
            return known
        return [(self.rows[words[0]][0], self.rows[words[-1]][-1]) for words in touched if words]

    def moved(self, mention: Mention, pieces: list[Rows]) -> Losses:
        """The source's own rows can part a token, as "she" and "'s" do."""
        is_as_read = pieces is self.known.get(mention.id)
        return moved_boundaries([] if is_as_read else [mention], self.index)


@dataclass
class RowLayout:
    """The lines of a file without their coreference, as a document's `source` keeps them."""

    lines: list[str]
    tokens: list[int | None]
    """For each row, its token, as in `Table`."""
    token_count: int
    rows: dict[str, list[tuple[int, int]]] = field(default_factory=dict)
    """By mention id, the rows of its pieces."""
    heads: dict[str, str] = field(default_factory=dict)
    entities: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of_words(cls, lines: list[str], count: int) -> RowLayout:
        return cls(lines, list(range(count)), count)


def stored_layout(document: Document, name: str) -> RowLayout | None:
    """The source's rows, unless the document no longer has their tokens."""
    layout = payload_of(document, name, RowLayout)
    if layout is None or layout.token_count != len(document.tokens):
        return None
    pieces = (piece for pieces in layout.rows.values() for piece in pieces)
    if not all(0 <= first <= last < len(layout.tokens) for first, last in pieces):
        raise edited_payload(
            document, N_("under {name}, a mention lies outside the rows", name=name)
        )
    return layout


class CrossingGuard:
    """Brackets of one label can nest but not cross. Pieces have to come in text order."""

    def __init__(self) -> None:
        self._reaching: defaultdict[str, list[Span]] = defaultdict(list)

    def admits(self, label: str, pieces: list[Rows]) -> bool:
        spans = [(first, last + 1) for first, last in pieces]
        live = [span for span in self._reaching[label] if span[1] > spans[0][0]]
        fits = not any(crosses(span, other) for span in spans for other in live)
        self._reaching[label] = live + spans if fits else live
        return fits


def bracket_cells(pieces: list[tuple[Rows, str, str]]) -> dict[int, list[str]]:
    """From rows, opening text and label: each row's brackets, in an order that nests."""
    opening: defaultdict[int, list[str]] = defaultdict(list)
    closing: defaultdict[int, list[str]] = defaultdict(list)
    for (first, last), text, label in sorted(pieces, key=lambda p: (p[0][0], -p[0][1])):
        opening[first].append(f"({text})" if first == last else f"({text}")
        if first != last:
            closing[last].insert(0, f"{label})")
    cells = {}
    for row in opening.keys() | closing.keys():
        starts_longer = any(not text.endswith(")") for text in opening[row])
        cells[row] = closing[row] + opening[row] if starts_longer else opening[row] + closing[row]
    return cells


def one_field(text: str) -> str:
    return re.sub(r"[\s\0]", "_", text) or "_"
