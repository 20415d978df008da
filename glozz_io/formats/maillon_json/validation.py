"""From plain JSON values to a Document. msgspec checks the types, and this module the sense.

An optional key may be left out, or be null.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any

import msgspec
from msgspec import Struct

from glozz_io.document import (
    Coverage,
    Document,
    Mention,
    Relation,
    Seal,
    Span,
    Utterance,
    set_chains,
)
from glozz_io.errors import FormatError
from glozz_io.formats.maillon_json.serialisation import FORMAT

_Number = Annotated[float, msgspec.Meta(gt=-1e15, lt=1e15)]
_Strings = dict[str, str] | None


class _UtteranceValues(Struct):
    """An item of `utterances`."""

    start: int
    end: int
    speaker: str | None = None
    start_time: _Number | None = None
    end_time: _Number | None = None
    section: _Number | None = None


class _MentionValues(Struct):
    """An item of `mentions`."""

    id: str
    spans: Annotated[list[Span], msgspec.Meta(min_length=1)]
    type: str | None = None
    referring: bool | None = None
    features: _Strings = None
    score: _Number | None = None
    chain_score: _Number | None = None
    entity: str | None = None
    chain_unknown: bool | None = None
    metadata: _Strings = None
    doubtful: bool | None = None
    predicted: _Strings = None


class _RelationValues(Struct):
    """An item of `relations`."""

    id: str
    type: str
    source: str
    target: str
    features: _Strings = None
    metadata: _Strings = None


class _CoverageValues(Struct):
    """The value of `annotated`."""

    mentions: bool | None = None
    chains: bool | None = None
    ranges: list[Span] | None = None


class _DocumentValues(Struct):
    """A whole document."""

    format: str
    text: str
    id: str | None = None
    utterances: list[_UtteranceValues] | None = None
    tokens: list[Span] | None = None
    mentions: list[_MentionValues] | None = None
    chains: list[list[str]] | None = None
    relations: list[_RelationValues] | None = None
    annotated: _CoverageValues | None = None
    source: dict[str, Any] | None = None
    model: str | None = None
    seal: Seal | None = None


_ITEMS = {"utterances": _UtteranceValues, "mentions": _MentionValues, "relations": _RelationValues}


def from_values(values: Any, file: str, default_id: str = "document") -> Document:
    version = values.get("format") if isinstance(values, dict) else None
    if version != FORMAT:
        is_newer = isinstance(version, str) and version.startswith("maillon/")
        remedy = "Upgrade Maillon." if is_newer else "Is this one of Maillon's JSON files?"
        raise FormatError(f'{file}: "format" is {str(version)[:40]}, not "{FORMAT}". {remedy}')
    try:
        found = msgspec.convert(values, _DocumentValues)
    except msgspec.ValidationError as error:
        raise FormatError(f"{file}: {error}. docs/formats.md has the layout.") from error
    annotated = found.annotated or _CoverageValues()
    document = Document(
        found.id or default_id,
        found.text,
        list(map(_utterance, found.utterances or ())),
        found.tokens or [],
        list(map(_mention, found.mentions or ())),
        found.chains or [],
        list(map(_relation, found.relations or ())),
        Coverage(annotated.mentions is not False, annotated.chains is not False, annotated.ranges),
        found.source or {},
        model=found.model,
        seal=found.seal,
    )
    _SenseCheck(document, file).run()
    set_chains(document, document.chains)
    return document


def unknown_keys(values: dict[str, Any]) -> list[str]:
    """Of a document that `from_values` has accepted."""
    found = values.keys() - {"$schema", *_DocumentValues.__struct_fields__}
    for part, kind in _ITEMS.items():
        keys = {key for item in values.get(part) or () for key in item}
        found |= {f"{part}[].{key}" for key in keys - set(kind.__struct_fields__)}
    return sorted(found)


def _utterance(u: _UtteranceValues) -> Utterance:
    section = None if u.section is None else int(u.section)
    return Utterance(u.start, u.end, u.speaker, u.start_time, u.end_time, section)


def _mention(m: _MentionValues) -> Mention:
    return Mention(
        *(m.id, sorted(m.spans), m.type, m.referring is not False, m.features or {}),
        *(m.score, m.chain_score, m.entity, bool(m.chain_unknown), m.metadata or {}),
        bool(m.doubtful),
        m.predicted or {},
    )


def _relation(r: _RelationValues) -> Relation:
    return Relation(r.id, r.type, r.source, r.target, r.features or {}, r.metadata or {})


@dataclass
class _SenseCheck:
    """Raises at the first offset that is outside the text, or id that names nothing."""

    document: Document
    file: str

    def run(self) -> None:
        document = self.document
        self._spans("tokens", document.tokens)
        self._spans("utterances", [(u.start, u.end) for u in document.utterances], shortest=0)
        self._spans("annotated.ranges", sorted(document.annotated.ranges or ()), apart=False)
        mentions: dict[str, Mention] = {}
        for n, mention in enumerate(document.mentions):
            self._spans(f"mentions[{n}].spans", mention.spans)
            if mentions.setdefault(mention.id, mention) is not mention:
                raise self._error(
                    f'mentions[{n}].id "{mention.id}" is used twice. Give each its own.'
                )
        for n, relation in enumerate(document.relations):
            for name in {relation.source, relation.target} - mentions.keys():
                raise self._error(
                    f'relations[{n}] names "{name}", which is no mention. Correct or remove it.'
                )
        self._chains(mentions)

    def _chains(self, mentions: dict[str, Mention]) -> None:
        seen = set()
        for n, chain in enumerate(self.document.chains):
            for name in chain:
                if name not in mentions or not mentions[name].referring:
                    what = "an expletive" if name in mentions else "no mention"
                    raise self._error(
                        f'chains[{n}] names "{name}", which is {what}. Correct or remove it.'
                    )
                if name in seen:
                    raise self._error(
                        f'chains[{n}] repeats "{name}". A span in two chains is two mentions.'
                    )
                seen.add(name)

    def _spans(self, key: str, spans: list[Span], shortest: int = 1, apart: bool = True) -> None:
        length = len(self.document.text)
        for n, (start, end) in enumerate(spans):
            if not 0 <= start <= end - shortest or end > length:
                raise self._error(
                    f"{key}[{n}] runs from {start} to {end}, in a text of {length} characters. "
                    "Offsets count code points, and the end comes after the start."
                )
        for n, (before, after) in enumerate(pairwise(spans) if apart else (), 1):
            if after[0] < before[1]:
                raise self._error(f"{key}[{n}] overlaps the one before. List them in order, apart.")

    def _error(self, message: str) -> FormatError:
        return FormatError(f"{self.file}: {message}")
