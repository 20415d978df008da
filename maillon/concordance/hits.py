"""Running a query, and reading any column of its hits."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, compress
from operator import itemgetter
from typing import NamedTuple

from glozz_io.chains.relations import words_of
from glozz_io.document import Span
from glozz_io.formats.tables.csv_files import Cell, csv_of_columns
from glozz_io.formats.tables.rows import left_of, one_line, right_of
from glozz_io.text.ordering import natural_order
from glozz_io.text.whole_words import mended
from maillon.campaign.statistics.metadata import PERSON, Metadata
from maillon.concordance.columns import ANTECEDENT, MENTION, OWN, Columns
from maillon.concordance.indexed import IndexedDocument
from maillon.concordance.query import Query, number_in
from maillon.concordance.wording import folded, folded_word, phrase_pattern, text_of

_Place = tuple[int, float, list[tuple[str, int]], str]
_MENTIONS_LOOKED_BACK = 30
"""For the one that holds some words. Further back, a mention has its main word elsewhere."""


class Hit(NamedTuple):
    """Some words, or a mention."""

    document: IndexedDocument
    span: Span
    row: int | None
    """That of its mention. Words may have none."""

    def cell(self, column: str) -> Cell:
        """One of its mention's own."""
        return None if self.row is None else self.document.column(column)[self.row]


@dataclass
class _Part:
    """One document's hits: either mentions or words."""

    document: IndexedDocument
    mentions: Sequence[int] = ()
    words: Sequence[Span] = ()

    def __len__(self) -> int:
        return len(self.mentions or self.words)

    @cached_property
    def rows(self) -> Sequence[int | None]:
        return self.mentions or [_mention_on(self.document, span) for span in self.words]

    @cached_property
    def spans(self) -> Sequence[Span]:
        return self.words or [self.document.spans[row] for row in self.mentions]

    def only(self, kept: list[bool]) -> _Part:
        mentions, words = compress(self.mentions, kept), compress(self.words, kept)
        return _Part(self.document, list(mentions), list(words))


class Concordance:
    """The documents that are searched, with their metadata."""

    def __init__(self, documents: Sequence[IndexedDocument], metadata: Metadata) -> None:
        self.documents = documents
        self.metadata = metadata
        self.columns = Columns(documents, metadata)

    def find(self, query: Query) -> Hits:
        named = (replace(c, column=self.columns.named(c.column)) for c in query.conditions)
        query = replace(query, conditions=tuple(named))
        tests = [(condition.column, condition.test()) for condition in query.conditions]
        phrase = phrase_pattern(query.words) if query.words else None
        parts = []
        for document in self.documents:
            if phrase:
                part = _Part(document, words=list(_occurrences(document, phrase)))
            else:
                part = _Part(document, range(document.size))
            for column, test in tests:
                if part:
                    part = part.only(list(map(test, self.cells(part, column))))
            if part:
                parts.append(part)
        return Hits(self, query, parts)

    def cells(self, part: _Part, column: str) -> Sequence[Cell]:
        document = part.document
        if column.startswith(ANTECEDENT):
            before = [None if row is None else document.antecedents[row] for row in part.rows]
            known = _Part(document, [row for row in before if row is not None])
            cells = iter(self.cells(known, column.removeprefix(ANTECEDENT)))
            return [None if row is None else next(cells) for row in before]
        if column == "document":
            return [document.id] * len(part)
        if column == PERSON or column in self.columns.metadata:
            variable = self.columns.metadata.get(column, PERSON)
            speakers = list(map(text_of, self.cells(part, "speaker")))
            values = {s: self.metadata.value(variable, document.id, s) for s in set(speakers)}
            return [values[speaker] for speaker in speakers]
        if column.startswith(OWN):
            return self._own_cells(part, column.removeprefix(OWN))
        if column == "left":
            return [left_of(document.text, start) for start, _ in part.spans]
        if column == "right":
            return [right_of(document.text, end) for _, end in part.spans]
        if part.words and (own := _cells_of_words(document, part.words, column)):
            return own
        return document.column("text" if column == MENTION else column).at(part.rows)

    def _own_cells(self, part: _Part, column: str) -> list[Cell]:
        feature = self.columns.annotated[column]
        marks = (self.cells(part, name) for name in (column, "suggested", "predicted"))
        return [
            None if suggested or f" {feature} " in f" {text_of(predicted)} " else value
            for value, suggested, predicted in zip(*marks, strict=True)
        ]


class Hits:
    """In the order of the corpus. Each has a number, from 0."""

    def __init__(self, concordance: Concordance, query: Query, parts: list[_Part]) -> None:
        self.concordance = concordance
        self.query = query
        self.document_count = len(parts)
        self._parts = parts
        self._firsts = [0, *accumulate(map(len, parts))]

    def __len__(self) -> int:
        return self._firsts[-1]

    def __getitem__(self, number: int) -> Hit:
        rank = bisect_right(self._firsts, number) - 1
        part, own = self._parts[rank], number - self._firsts[rank]
        return Hit(part.document, part.spans[own], part.rows[own])

    def __iter__(self) -> Iterator[Hit]:
        return map(self.__getitem__, range(len(self)))

    def cells(self, column: str) -> list[Cell]:
        column = self.concordance.columns.named(column)
        return list(chain.from_iterable(self.concordance.cells(p, column) for p in self._parts))

    def order(self, column: str) -> list[int]:
        """Their numbers, sorted. A minus before the column turns the order round."""
        if not column:
            return list(range(len(self)))
        name = self.concordance.columns.named(column.removeprefix("-"))
        cells = self.cells(name)
        distinct = sorted(set(cells), key=_from_the_end if name == "left" else as_people_sort)
        ranks = {cell: rank for rank, cell in enumerate(distinct)}
        by_number = [ranks[cell] for cell in cells]
        return sorted(range(len(cells)), key=by_number.__getitem__, reverse=column[0] == "-")

    def table(self, order: Sequence[int]) -> bytes:
        """With the columns of mentions.csv, and for words, the text of their mention."""
        header = [*self.concordance.columns.of_mentions, *[MENTION] * bool(self.query.words)]
        return csv_of_columns(header, (map(self.cells(name).__getitem__, order) for name in header))


def as_people_sort(cell: Cell) -> _Place:
    """Numbers, then words whatever their accents, and empty cells last."""
    if (number := number_in(cell)) is not None:
        return 0, number, [], ""
    return 1 if folded(cell) else 2, 0, natural_order(text_of(cell)), folded(cell)


def _from_the_end(cell: Cell) -> _Place:
    """A left context sorts by the word next to the hit."""
    return as_people_sort(" ".join(reversed(text_of(cell).split())))


def _occurrences(document: IndexedDocument, phrase: re.Pattern[str]) -> Iterator[Span]:
    words, counted, first = document.words, 0, 0
    for found in phrase.finditer(words):
        first += words.count(" ", counted, found.start())
        counted = found.start()
        if found[1]:
            last = first + found[1].count(" ")
            yield document.places[2 * first], document.places[2 * last + 1]


def _mention_on(document: IndexedDocument, span: Span) -> int | None:
    """The one on just these words, or else the smallest that has its main word among them."""
    spans = document.spans
    last = bisect_right(spans, span[0], key=itemgetter(0))
    for row in range(last - 1, max(-1, last - 1 - _MENTIONS_LOOKED_BACK), -1):
        if spans[row] == span:
            return row
        if spans[row][1] >= span[1]:
            main_word = folded_word(mended(text_of(document.column("main_word")[row])))
            if main_word in map(folded_word, words_of(document.text[slice(*span)])):
                return row
    return None


def _cells_of_words(document: IndexedDocument, spans: Sequence[Span], column: str) -> list[Cell]:
    """Empty for a column that is their mention's."""
    match column:
        case "text":
            return [one_line(document.text[start:end]) for start, end in spans]
        case "start":
            return [start for start, _ in spans]
        case "end":
            return [end for _, end in spans]
        case "speaker":
            return [document.utterance_at(start).speaker for start, _ in spans]
        case "time":
            return [document.utterance_at(start).start_time for start, _ in spans]
    return []
