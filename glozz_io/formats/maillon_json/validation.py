"""From plain JSON values to a Document. msgspec checks the types, and this module the sense.

An optional key may be left out, or be null.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Any

import msgspec

from glozz_io.cast.faults import SeenRows, fault_of
from glozz_io.document import (
    CastRow,
    Document,
    Mention,
    Note,
    Relation,
    Span,
    Utterance,
    is_within,
    set_chains,
)
from glozz_io.errors import FormatError
from glozz_io.formats import migrations
from glozz_io.formats.maillon_json.serialisation import (
    ENTITIES,
    FORMAT,
    ITEMS,
    MARKED,
    NOT_STORED,
    STORED_ENTITIES,
)
from glozz_io.formats.maillon_json.shifts import apparent_shift, placed_words
from glozz_io.messages import N_
from glozz_io.privacy.seal import fits_seal
from glozz_io.scheme import declaration
from glozz_io.text.offsets import require_same_accents

_QUOTED = 25
_KEYS = {field.name for field in fields(Document)} - {NOT_STORED, STORED_ENTITIES}
_ITEM_KEYS = {
    key: {field.name for field in fields(kind)}
    for key, kind in zip(
        (*ITEMS, "cast", "notes"), (Utterance, Mention, Relation, CastRow, Note), strict=True
    )
}


class ShiftedTextError(FormatError):
    """Letters were added to the text or removed, and nothing else was moved."""


def from_values(values: Any, file: str, default_id: str = "document") -> Document:
    version = values.get("format") if isinstance(values, dict) else None
    if version != FORMAT:
        is_newer = isinstance(version, str) and version.startswith("maillon/")
        remedy = N_("Upgrade Maillon.") if is_newer else N_("Is this one of Maillon's JSON files?")
        raise FormatError(
            N_(
                '{file}: "format" is {version}, not "{format}". {remedy}',
                file=file,
                version=str(version)[:40],
                format=FORMAT,
                remedy=remedy,
            )
        )
    known = _without_nulls({key: values[key] for key in values.keys() & _KEYS})
    for key in _ITEM_KEYS:
        if isinstance(known.get(key), list):
            known[key] = list(map(_without_nulls, known[key]))
    known["annotated"] = _without_nulls(known.get("annotated", {}))
    known[STORED_ENTITIES] = values.get(ENTITIES) or []
    try:
        document = msgspec.convert(
            known | {"id": known.get("id") or default_id}, Document, strict=False
        )
    except msgspec.ValidationError as error:
        raise FormatError(
            N_("{file}: {error}. docs/formats.md has the layout.", file=file, error=error)
        ) from error
    for path, fault in declaration.unknown_keys(known.get("scheme", {})):
        raise FormatError(
            N_("{file}: scheme.{path}: {fault}", file=file, path=".".join(path), fault=fault)
        )
    for mention in document.mentions:
        mention.spans.sort()
        head = mention.head
        if head and not (head[0] < head[1] and is_within(head, mention.spans)):
            # Its span has been edited.
            mention.head = mention.category = mention.function = mention.dislocated = None
    _SenseCheck(document, file).run()
    set_chains(document, document.chains)
    if not values.get(MARKED) and not _says_who_made_them(known.get("mentions", [])):
        migrations.mark_suggestions(document)
    for mention in (mention for mention in document.mentions if not mention.suggested):
        mention.score = None  # somebody has confirmed it by hand
    migrations.take_review_notes(document, file)
    migrations.take_votes_in_words(document)
    return document


def unknown_keys(values: dict[str, Any]) -> list[str]:
    """Of a document that `from_values` has accepted."""
    found = values.keys() - {"$schema", "format", ENTITIES, MARKED, *_KEYS}
    for part, known in _ITEM_KEYS.items():
        keys = {key for item in values.get(part) or () for key in item}
        found |= {f"{part}[].{key}" for key in keys - known}
    return sorted(found)


def _says_who_made_them(mentions: list[dict[str, Any]]) -> bool:
    return any("suggested" in mention or "chain_suggested" in mention for mention in mentions)


def _without_nulls(item: Any) -> Any:
    if isinstance(item, dict) and None in item.values():
        return {key: value for key, value in item.items() if value is not None}
    return item


@dataclass
class _SenseCheck:
    """Raises at the first offset that is outside the text, or id that names nothing."""

    document: Document
    file: str

    def run(self) -> None:
        document = self.document
        is_as_written = document.seal is not None and fits_seal(document)
        if not is_as_written:
            self._words_under_offsets()
        self._spans("tokens", document.tokens)
        self._spans("utterances", [(u.start, u.end) for u in document.utterances], shortest=0)
        self._spans("annotated.ranges", sorted(document.annotated.ranges or ()), apart=False)
        mentions: dict[str, Mention] = {}
        for n, mention in enumerate(document.mentions):
            self._spans(f"mentions[{n}].spans", mention.spans)
            if mentions.setdefault(mention.id, mention) is not mention:
                raise self._error(
                    N_(
                        'mentions[{n}].id "{mention}" is used twice. Give each its own.',
                        n=n,
                        mention=mention.id,
                    )
                )
        for n, relation in enumerate(document.relations):
            for name in {relation.source, relation.target} - mentions.keys():
                raise self._error(
                    N_(
                        'relations[{n}] names "{name}", which is no mention. Correct or remove it.',
                        n=n,
                        name=name,
                    )
                )
        self._chains(mentions)
        self._cast()
        for name, count in Counter(note.id for note in document.notes).items():
            if count > 1:
                raise self._error(
                    N_('notes has the id "{name}" twice. Give each its own.', name=name)
                )
        if is_as_written or not document.seal:  # or else these records are dropped
            self._decisions()

    def _words_under_offsets(self) -> None:
        """One letter more in a text that was edited by hand moves every later word."""
        text = self.document.text
        require_same_accents(self.file, text, placed_words(self.document))
        if found := apparent_shift(self.document):
            offset, shift = found
            words = " ".join(text[max(0, offset - _QUOTED) : offset + _QUOTED].split())
            error = self._error(
                N_(
                    "its words have moved by {shift} from their offsets, near « {words} » (offset "
                    "{offset}), so the mentions after that are on the wrong words. If the text was "
                    'edited by hand, put it back as it was. Then correct it with J in "maillon '
                    'review", or correct a copy of the plain text and run "maillon convert FILE '
                    '--onto COPY -o OUT".',
                    shift=format(shift, "+"),
                    words=words,
                    offset=offset,
                )
            )
            raise ShiftedTextError(*error.args)

    def _cast(self) -> None:
        seen = SeenRows()
        for n, row in enumerate(self.document.cast):
            if fault := fault_of(row):
                raise self._error(N_("cast[{n}] {fault}", n=n, fault=fault))
            if contradiction := seen.contradiction([row], f"cast[{n}]"):
                raise self._error(
                    N_(
                        "cast[{n}]: {contradiction}. Correct or remove one of them.",
                        n=n,
                        contradiction=contradiction,
                    )
                )

    def _decisions(self) -> None:
        document = self.document
        for n, hint in enumerate(document.hints):
            self._spans(f"hints[{n}].spans", hint.spans)
        for n, spans in enumerate(document.rejected.mentions):
            self._spans(f"rejected.mentions[{n}]", spans)
        for n, vote in enumerate(document.votes):
            self._spans(f"votes[{n}].spans", vote.spans)
            self._spans(f"votes[{n}].target", vote.target)
        self._spans("notes", [note.span for note in document.notes], shortest=0, apart=False)
        self._spans("rejected.links", document.rejected.links, apart=False)
        for part in ("id", "mention"):
            counts = Counter(getattr(entity, part) for entity in document.stored_entities)
            for name in (name for name, count in counts.items() if name and count > 1):
                raise self._error(
                    N_(
                        '{entities} has the {part} "{name}" twice. Keep one of them.',
                        entities=ENTITIES,
                        part=part,
                        name=name,
                    )
                )

    def _chains(self, mentions: dict[str, Mention]) -> None:
        seen = set()
        for n, chain in enumerate(self.document.chains):
            for name in chain:
                if name not in mentions or not mentions[name].referring:
                    what = N_("an expletive") if name in mentions else N_("no mention")
                    raise self._error(
                        N_(
                            'chains[{n}] names "{name}", which is {what}. Correct or remove it.',
                            n=n,
                            name=name,
                            what=what,
                        )
                    )
                if name in seen:
                    raise self._error(
                        N_(
                            'chains[{n}] repeats "{name}". A span in two chains is two mentions.',
                            n=n,
                            name=name,
                        )
                    )
                seen.add(name)

    def _spans(self, key: str, spans: list[Span], shortest: int = 1, apart: bool = True) -> None:
        length = len(self.document.text)
        for n, (start, end) in enumerate(spans):
            if not 0 <= start <= end - shortest or end > length:
                raise self._error(
                    N_(
                        "{key}[{n}] runs from {start} to {end}, in a text of {length} "
                        "characters. Offsets count code points, and the end comes after the "
                        "start.",
                        key=key,
                        n=n,
                        start=start,
                        end=end,
                        length=length,
                    )
                )
        for n, (before, after) in enumerate(pairwise(spans) if apart else (), 1):
            if after[0] < before[1]:
                raise self._error(
                    N_(
                        "{key}[{n}] overlaps the one before. List them in order, apart.",
                        key=key,
                        n=n,
                    )
                )

    def _error(self, message: str) -> FormatError:
        return FormatError(N_("{place}: {cause}", place=self.file, cause=message))
