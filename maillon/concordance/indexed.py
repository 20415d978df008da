"""A document as a search reads it: its words, and its part of mentions.csv, column by column."""

from __future__ import annotations

import zlib
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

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

    def column(self, name: str) -> list[Cell]:
        if name not in self._columns:
            packed = self.packed_columns.get(name)
            self._columns[name] = msgpack.decode(packed) if packed else [None] * self.size
        return self._columns[name]

    def pieces(self, row: int) -> list[Span]:
        return self.discontinuous.get(row) or [self.spans[row]]

    def utterance_at(self, offset: int) -> Utterance:
        if not self.utterances:
            return Utterance(0, len(self.text))
        return self.utterances[max(0, bisect_right(self._utterance_starts, offset) - 1)]

    @cached_property
    def checksum(self) -> str:
        return checksum_of(self.text)

    @cached_property
    def spans(self) -> list[Span]:
        """By row, from its first piece to its last."""
        starts, ends = (msgpack.decode(self.packed_columns[name]) for name in ("start", "end"))
        return list(zip(starts, ends, strict=True))

    @cached_property
    def antecedents(self) -> list[int | None]:
        """By row, that of the mention before it in its chain."""
        rows = {name: row for row, name in enumerate(self.column("id"))}
        return [rows.get(name) for name in self.column("antecedent")]

    @cached_property
    def places(self) -> Sequence[int]:
        """The start of its first word, that word's end, the start of the second, and so on."""
        return array("I", self.packed_places)

    @cached_property
    def utterances(self) -> list[Utterance]:
        return [Utterance(*fields) for fields in msgpack.decode(self.packed_utterances)]

    @cached_property
    def _utterance_starts(self) -> list[int]:
        return [utterance.start for utterance in self.utterances]

    @cached_property
    def _columns(self) -> dict[str, list[Cell]]:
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
            name: _packed([row.get(name) for row in rows])
            for name in mention_columns(scheme)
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


def _packed(value: object) -> Raw:
    return Raw(msgpack.encode(value))
