"""Keeping a Glozz pair's markup and its other units, once its document's text has changed."""

from __future__ import annotations

from dataclasses import replace
from itertools import count, pairwise
from typing import Any

import msgspec

from glozz_io.document import Document, Span, join_touching
from glozz_io.formats.glozz.items import LINE_END, Item, said_span
from glozz_io.formats.glozz.writer import StoredItems, StoredMarkup
from glozz_io.formats.old_words import OldWords
from glozz_io.formats.payloads import Unmendable, payload_of
from glozz_io.formats.speech.transcriber_markup import Transcript, is_transcript
from glozz_io.formats.speech.transcriber_mending import MendedTranscript
from glozz_io.text.alignment import Alignment
from glozz_io.text.offsets import Utf16
from glozz_io.text.revision import Revision, spaced_turns
from glozz_io.text.text_change import TextChange

_PARAGRAPH = "paragraph"


def stored_text(document: Document) -> Document | None:
    """What its Transcriber markup says, if it has any."""
    stored = payload_of(document, "markup", StoredMarkup)
    if not (stored and stored.text and is_transcript(stored.text)):
        return None
    transcript = Transcript.of(stored.text)
    return Document(document.id, transcript.text, transcript.utterances)


def mended_source(before: Document, document: Document) -> dict[str, Any]:
    """`before` has the source, and the text that goes with it."""
    stored = payload_of(before, "markup", StoredMarkup) or StoredMarkup()
    old, source = stored.text or before.text, {}
    if is_transcript(old):
        mended = MendedTranscript(old, document)
        new, changes, old_words = mended.markup, mended.changes, mended.old_words
        transcript = Transcript.of(new)
        said = Document("", transcript.text, transcript.utterances)
        if spaced_turns(said) != spaced_turns(document):
            raise Unmendable
        source["markup"] = {"text": new}
    else:
        new, transcript = document.text, Transcript.plain(document.text)
        changes = [Alignment(Document("", old), document).change]
        old_words = OldWords(Revision(spaced_turns(before), spaced_turns(document)), document)
        if "\n" in new and "\n" not in old.strip():  # its paragraphs make its lines
            source["markup"] = {"text": new.replace("\n", " ")}
    if items := payload_of(before, "glozz", StoredItems):
        _carry_items(items, _Offsets(old, new, changes), old_words)
        _cover_with_paragraphs(items, document, new, is_plain=not transcript.utterances)
        _place_schemas(items, transcript, Utf16(new))
        source["glozz"] = before.source["glozz"] | msgspec.json.decode(msgspec.json.encode(items))
    return source


class _Offsets:
    """Glozz's, which count UTF-16 units."""

    def __init__(self, old: str, new: str, changes: list[TextChange]) -> None:
        self._old, self._new, self._changes = Utf16(old), Utf16(new), changes

    def carry(self, offsets: list[int]) -> list[int]:
        if len(offsets) != 2:
            return offsets
        span = self._old.to_points(offsets[0]), self._old.to_points(offsets[1])
        for change in self._changes:
            span = change.carry(span)
        return [self._new.to_units(edge) for edge in span]


def _carry_items(items: StoredItems, offsets: _Offsets, old_words: OldWords) -> None:
    """A unit whose words have gone goes, with what points at it."""
    items.offsets = {name: offsets.carry(own) for name, own in items.offsets.items()}
    gone = set()
    for item in (*items.others, *items.chains):
        item.features = {name: old_words.scrubbed(value) for name, value in item.features.items()}
        was_empty = len(set(item.offsets)) < 2
        item.offsets = offsets.carry(item.offsets)
        if not was_empty and len(set(item.offsets)) < 2:
            gone.add(item.id)
    while gone:
        items.others = [item for item in items.others if item.id not in gone]
        gone = {item.id for item in items.others if any(name in gone for _, name in item.members)}


def _cover_with_paragraphs(
    items: StoredItems, document: Document, markup: str, is_plain: bool
) -> None:
    """Glozz shows only what they cover. In a plain text, they are also its lines."""
    paragraphs = [x for x in items.others if x.type == _PARAGRAPH and len(x.offsets) == 2]
    if not paragraphs:
        return
    paragraphs.sort(key=lambda item: item.offsets)
    units = Utf16(markup)
    starts = [0, *(item.offsets[0] for item in paragraphs[1:])]
    has_line_ends = any(item.features == LINE_END for item in paragraphs)
    if is_plain and (has_line_ends or len(paragraphs) > 1):
        lines = [turn.start for turn in document.utterances[1:]]
        if has_line_ends:
            lines = [rank + 1 for rank, letter in enumerate(markup[:-1]) if letter == "\n"]
        starts = [0, *map(units.to_units, lines)]
    items.others = [item for item in items.others if item.type != _PARAGRAPH]
    taken = {item.id for item in items.others + items.chains + paragraphs} | set(items.mentions)
    author = paragraphs[0].metadata.get("author", "anonymous")
    dates = (str(date) for date in count(1) if f"{author}_{date}" not in taken)
    for rank, edges in enumerate(pairwise([*starts, units.length])):
        if rank < len(paragraphs):
            item = replace(paragraphs[rank], offsets=list(edges))
        else:
            metadata = paragraphs[0].metadata | {"creation-date": (date := next(dates))}
            item = Item("unit", f"{author}_{date}", _PARAGRAPH, {}, metadata, list(edges))
        if has_line_ends:
            item.features = dict(LINE_END) if markup[units.to_points(edges[1]) - 1] == "\n" else {}
        items.others.append(item)


def _place_schemas(items: StoredItems, transcript: Transcript, units: Utf16) -> None:
    """A mention in pieces stays the schema that it was, if its members still make it."""
    offsets = items.offsets | {item.id: item.offsets for item in items.others}
    for schema in items.schemas.values():
        members = (offsets.get(name, []) for _, name in schema.members)
        marked = ((units.to_points(own[0]), units.to_points(own[-1])) for own in members if own)
        spans: list[Span | None] = [said_span(transcript, span)[0] for span in marked]
        schema.spans = join_touching(transcript.text, filter(None, spans))
