"""Sealing a document that was stored without a seal, as earlier releases stored them all.

Its `source` shows what it said when it was read. A speaker may go by any name that the source has
for them, since releases differ in which they chose.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from glozz_io.document import Document, Seal
from glozz_io.formats.conll.columns import RowLayout, one_field
from glozz_io.formats.conll.conll2012 import SPEAKER_COLUMN, word_column
from glozz_io.formats.elan import writer as elan_writer
from glozz_io.formats.glozz.writer import StoredMarkup
from glozz_io.formats.payloads import payload_of
from glozz_io.formats.speech.tiers import speaker_code
from glozz_io.formats.speech.transcriber_markup import Transcript
from glozz_io.formats.tei import edition
from glozz_io.formats.tei import writer as tei_writer
from glozz_io.formats.tei.urs import participants
from glozz_io.privacy.seal import checksums, digest


@dataclass
class _Earlier:
    """What a source says of a document."""

    text: str
    speakers: set[str | None]
    has_same_words: bool


def sealed(document: Document) -> Document:
    if document.seal:
        return document
    speakers = {one_field(name) for name in _speakers(document) if name}
    for earlier in filter(None, (read(document) for read in _READERS)):
        known = {one_field(name) for name in earlier.speakers if name}
        if not earlier.has_same_words or (known and not speakers <= known):
            old_words = checksums(" ".join([earlier.text, *known]), with_codes=False)
            return replace(document, seal=Seal("", sorted(old_words)))
    return replace(document, seal=Seal(digest(document)))


def _speakers(document: Document | Transcript) -> set[str | None]:
    return {utterance.speaker for utterance in document.utterances}


def _transcriber(document: Document) -> _Earlier | None:
    payload = payload_of(document, "markup", StoredMarkup)
    if payload is None or payload.text is None:
        return None
    said = Transcript.of(payload.text)
    is_same = said.text.split() == document.text.split()
    return _Earlier(said.text, {*_speakers(said), *said.names}, is_same)


def _tei(document: Document) -> _Earlier | None:
    if (found := tei_writer.stored_file(document) or edition.stored_file(document)) is None:
        return None
    stored, root = found
    names = {name for person in participants(root) for name in (*person.codes, person.name)}
    return _Earlier(stored.text, _speakers(stored) | names, stored.text == document.text)


def _elan(document: Document) -> _Earlier | None:
    if (found := elan_writer.stored_file(document)) is None:
        return None
    stored, root = found
    named = {
        speaker_code(tier.get("TIER_ID", "")): tier.get("PARTICIPANT")
        for tier in root.iterfind("TIER[@PARTICIPANT]")
    }
    speakers = {named.get(code or "") or code for code in _speakers(stored)}
    return _Earlier(stored.text, speakers, stored.text == document.text)


def _conll(document: Document) -> _Earlier | None:
    if (layout := payload_of(document, "conll", RowLayout)) is None:
        return None
    rows = [[*line.split("\t"), "-"] for line in layout.lines if line]
    column = word_column(rows)
    speakers = (row[SPEAKER_COLUMN] for row in rows if len(row) > SPEAKER_COLUMN + 1)
    return _of_rows(document, layout, [row[column] for row in rows if row[column:]], speakers)


def _conllu(document: Document) -> _Earlier | None:
    if (layout := payload_of(document, "conllu", RowLayout)) is None:
        return None
    forms = [line.split("\t")[1] for line in layout.lines if "\t" in line and line[0] != "#"]
    comments = (line.partition("=") for line in layout.lines if line.startswith("#"))
    speakers = (value.strip() for key, _, value in comments if "speaker" in key)
    return _of_rows(document, layout, forms, speakers)


def _of_rows(
    document: Document, layout: RowLayout, forms: list[str], speakers: Iterable[str]
) -> _Earlier:
    words = Counter(document.text[start:end] for start, end in document.tokens)
    is_same = layout.token_count == words.total() and words <= Counter(map(str.strip, forms))
    return _Earlier(" ".join(forms), set(speakers), is_same)


_READERS: list[Callable[[Document], _Earlier | None]] = [_transcriber, _tei, _elan, _conll, _conllu]
