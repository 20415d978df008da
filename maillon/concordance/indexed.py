"""A document as a search reads it: its words, and its part of mentions.csv, column by column."""

from __future__ import annotations

import zlib
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from typing import Any

import msgspec
from msgspec import Raw, msgpack

from glozz_io.document import Document, Scheme, Span, Utterance
from glozz_io.formats.tables.csv_files import Cell
from glozz_io.formats.tables.rows import Tables, feature_columns, mention_columns
from glozz_io.scheme.bookkeeping import is_bookkeeping
from glozz_io.scheme.usage import scheme_of
from glozz_io.text.segmentation import with_tokens
from glozz_io.text.tokeniser import tokenise, without_hyphens
from glozz_io.text.whole_words import mended, word_spans
from maillon.concordance.wording import BREAK, folded_word

_FROM_THE_TEXT = "document", "left", "right"
_UTTERANCES = msgpack.Decoder(list[tuple[int, int, str | None, float | None]])
_ANTECEDENT_ROW = ""
"""A column under a name that no search can give."""


@dataclass(frozen=True, slots=True)
class Column:
    """Each value stands once, so that a search decodes and tests few."""

    values: list[Any]
    codes: Sequence[int]
    """By row, the rank of its value."""

    def __getitem__(self, row: int) -> Cell:
        cell: Cell = self.values[self.codes[row]]
        return cell

    def whole(self) -> list[Any]:
        return list(map(self.values.__getitem__, self.codes))

    def at(self, rows: Iterable[int | None]) -> list[Cell]:
        values, codes = self.values, self.codes
        return [None if row is None else values[codes[row]] for row in rows]


class IndexedDocument(msgspec.Struct, dict=True, eq=False):
    """Each part is decoded when it is first needed, since a search needs few."""

    id: str
    text: str
    words: str
    """Folded, and each between two spaces."""
    speakers: list[str]
    metadata: dict[str, str]
    features: dict[str, str]
    """By column, its feature."""
    size: int
    """The number of its rows, which are its mentions without the expletives."""
    discontinuous: dict[int, list[Span]]
    """By row."""
    expletives: list[Span]
    packed_columns: dict[str, Raw]
    packed_places: bytes
    packed_utterances: Raw

    def column(self, name: str) -> Column:
        if name not in self._columns:
            packed = self.packed_columns.get(name)
            values, codes = msgpack.decode(packed) if packed else ([None], bytes(self.size))
            self._columns[name] = Column(values, array(_code_type(values), codes))
        return self._columns[name]

    def pieces(self, row: int) -> list[Span]:
        return self.discontinuous.get(row) or [self.spans[row]]

    def utterance_at(self, offset: int) -> Utterance:
        if not self._utterances:
            return Utterance(0, len(self.text))
        after = bisect_right(self._utterances, offset, key=itemgetter(0))
        return Utterance(*self._utterances[max(0, after - 1)])

    def utterances_over(self, start: int, end: int) -> list[Utterance]:
        return [Utterance(*own) for own in self._utterances if own[0] < end and start < own[1]]

    @cached_property
    def checksum(self) -> str:
        return checksum_of(self.text)

    @cached_property
    def spans(self) -> list[Span]:
        """By row, from its first piece to its last."""
        return list(zip(self.column("start").whole(), self.column("end").whole(), strict=True))

    @cached_property
    def antecedents(self) -> list[int | None]:
        """By row, that of the mention before it in its chain."""
        return self.column(_ANTECEDENT_ROW).whole()

    @cached_property
    def places(self) -> Sequence[int]:
        """The start of its first word, that word's end, the start of the second, and so on."""
        return array("I", self.packed_places)

    @cached_property
    def _utterances(self) -> list[tuple[int, int, str | None, float | None]]:
        return _UTTERANCES.decode(self.packed_utterances)

    @cached_property
    def _columns(self) -> dict[str, Column]:
        return {}


def indexed(
    document: Document,
    parse: Callable[[Document], None] | None = None,
    characters: Mapping[str, str] | None = None,
) -> IndexedDocument:
    """`parse` fills in its mentions' syntax. `characters` goes by the ids of mentions."""
    if parse:
        document = replace(document, mentions=[replace(m) for m in document.mentions])
    tables, scheme = Tables(document, characters), _with_every_feature(document)
    if parse:
        parse(document)  # as in `stats`, once the chains have their labels
    rows = list(tables.mentions(scheme))
    referring = [mention for mention in document.mentions if mention.referring]
    ranks: dict[Cell, int] = {mention.id: rank for rank, mention in enumerate(referring)}
    for row in rows:
        row[_ANTECEDENT_ROW] = ranks.get(row.get("antecedent"))
    cut = with_tokens(document)
    words = list(_words(cut))
    return IndexedDocument(
        id=document.id,
        text=document.text,
        words=f" {' '.join(word for word, _ in words)} ",
        speakers=list(dict.fromkeys(u.speaker for u in document.utterances if u.speaker)),
        metadata=document.metadata,
        features=feature_columns(scheme),
        size=len(rows),
        discontinuous={row: m.spans for row, m in enumerate(referring) if m.spans[1:]},
        expletives=[(m.start, m.end) for m in document.mentions if not m.referring],
        packed_columns={
            name: _packed_column(row.get(name) for row in rows)
            for name in (*mention_columns(scheme), _ANTECEDENT_ROW)
            if name not in _FROM_THE_TEXT
        },
        packed_places=array("I", (edge for _, span in words for edge in span)).tobytes(),
        packed_utterances=_packed(
            [(u.start, u.end, u.speaker, u.start_time) for u in cut.utterances]
        ),
    )


def checksum_of(text: str) -> str:
    return f"{zlib.crc32(text.encode('utf-8', 'replace')):x}"


def _with_every_feature(document: Document) -> Scheme:
    """One document is too little to tell that a feature only repeats the chains."""
    scheme = scheme_of([document])
    used = dict.fromkeys(name for mention in document.mentions for name in mention.features)
    for name in used:
        if not is_bookkeeping(name, document.scheme):
            scheme.features.setdefault(name, [])
    return scheme


def _words(document: Document) -> Iterator[tuple[str, Span]]:
    text, starts = document.text, [utterance.start for utterance in document.utterances]
    turn = 0
    for token in word_spans(text, document.tokens):
        if turn != (turn := bisect_right(starts, token[0])):
            yield BREAK, token
        for span in tokenise(text, *token) if " " in mended(text[slice(*token)]) else [token]:
            if word := folded_word(mended(text[slice(*span)])):
                yield word, without_hyphens(text, span)


def _packed_column(cells: Iterable[Cell]) -> Raw:
    ranks: dict[Cell, int] = {}
    codes = [ranks.setdefault(cell, len(ranks)) for cell in cells]
    return _packed((list(ranks), array(_code_type(ranks), codes).tobytes()))


def _code_type(values: Sized) -> str:
    return "B" if len(values) <= 2**8 else "H" if len(values) <= 2**16 else "I"


def _packed(value: object) -> Raw:
    return Raw(msgpack.encode(value))
