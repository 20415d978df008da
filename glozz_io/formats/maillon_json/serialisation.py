"""A Document as plain JSON values, and back with every value checked."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, TypeVar

from glozz_io.document import Coverage, Document, Mention, Relation, Span, Utterance, set_chains
from glozz_io.errors import FormatError

FORMAT = "maillon/1"
Value = TypeVar("Value")
_KINDS = {str: "a string", list: "a list", dict: "an object", bool: "true or false"}
_MENTION_OPTIONS = ("score", "chain_score", "entity", "chain_unknown", "metadata", "doubtful")
_KNOWN_KEYS = {
    "": {"format", "$schema", *Document.__dataclass_fields__},
    "utterances": set(Utterance.__dataclass_fields__),
    "mentions": set(Mention.__dataclass_fields__),
    "relations": set(Relation.__dataclass_fields__),
}


def to_json(document: Document) -> str:
    return json.dumps(to_values(document), ensure_ascii=False, check_circular=False)


def to_values(document: Document) -> dict[str, Any]:
    annotated = document.annotated
    return {
        "format": FORMAT,
        "id": document.id,
        "text": document.text,
        "utterances": [_utterance_values(utterance) for utterance in document.utterances],
        "tokens": document.tokens,
        "mentions": [_mention_values(mention) for mention in document.mentions],
        "chains": document.chains,
        "relations": [
            {"id": r.id, "type": r.type, "source": r.source, "target": r.target}
            | {"features": r.features}
            | ({"metadata": r.metadata} if r.metadata else {})
            for r in document.relations
        ],
        "annotated": {
            "mentions": annotated.mentions,
            "chains": annotated.chains,
            "ranges": annotated.ranges,
        },
        "source": document.source,
    }


def _utterance_values(utterance: Utterance) -> dict[str, Any]:
    values: dict[str, Any] = {
        "start": utterance.start,
        "end": utterance.end,
        "speaker": utterance.speaker,
    }
    for key in ("start_time", "end_time", "section"):
        if (value := getattr(utterance, key)) is not None:
            values[key] = value
    return values


def _mention_values(mention: Mention) -> dict[str, Any]:
    values: dict[str, Any] = {
        "id": mention.id,
        "spans": mention.spans,
        "type": mention.type,
        "referring": mention.referring,
        "features": mention.features,
    }
    for key in _MENTION_OPTIONS:
        if (value := getattr(mention, key)) or isinstance(value, float):
            values[key] = value
    return values


def unknown_keys(values: dict[str, Any]) -> list[str]:
    """Of a document that `from_values` has accepted."""
    found = set(values) - _KNOWN_KEYS[""]
    for part in ("utterances", "mentions", "relations"):
        for item in values.get(part) or ():
            found.update(f"{part}[].{key}" for key in item.keys() - _KNOWN_KEYS[part])
    return sorted(found)


def from_values(values: object, file: str, default_id: str = "document") -> Document:
    top = _Object(values, file, "")
    version = top.get("format", str)
    if version != FORMAT:
        newer = version is not None and version.startswith("maillon/")
        remedy = "Upgrade Maillon." if newer else "Is this one of Maillon's JSON files?"
        raise FormatError(f'{file}: "format" is {json.dumps(version)}, not "{FORMAT}". {remedy}')
    text = top.need("text", str)
    top.length = len(text)
    document = Document(
        top.get("id", str) or default_id, text, source=top.get("source", dict) or {}
    )
    document.tokens = top.spans("tokens", ordered=True)
    document.utterances = [_utterance(item) for item in top.objects("utterances")]
    top.check_order("utterances", [(u.start, u.end) for u in document.utterances])
    mentions: dict[str, Mention] = {}
    for item in top.objects("mentions"):
        mention = _mention(item)
        if mentions.setdefault(mention.id, mention) is not mention:
            raise item.error("id", f'"{mention.id}" is used twice', "Give each mention its own id.")
    document.mentions = list(mentions.values())
    document.relations = [_relation(item, mentions) for item in top.objects("relations")]
    set_chains(document, _chains(top, mentions))
    annotated = _Object(top.get("annotated", dict) or {}, file, "annotated.", len(text))
    document.annotated = Coverage(
        annotated.get("mentions", bool) is not False,
        annotated.get("chains", bool) is not False,
        None if annotated.get("ranges", list) is None else annotated.spans("ranges"),
    )
    return document


def _utterance(item: _Object) -> Utterance:
    start, end = item.span("start", [item.values.get("start"), item.values.get("end")], empty=True)
    section = item.number("section")
    times = item.number("start_time"), item.number("end_time")
    speaker = item.get("speaker", str)
    return Utterance(start, end, speaker, *times, None if section is None else int(section))


def _mention(item: _Object) -> Mention:
    spans = sorted(item.spans("spans"))
    if not spans:
        raise item.error("spans", "is empty", "Give the mention at least one [start, end].")
    item.check_order("spans", spans)
    return Mention(
        id=item.need("id", str),
        spans=spans,
        type=item.get("type", str),
        referring=item.get("referring", bool) is not False,
        features=item.strings("features"),
        score=item.number("score"),
        chain_score=item.number("chain_score"),
        entity=item.get("entity", str),
        chain_unknown=bool(item.get("chain_unknown", bool)),
        metadata=item.strings("metadata"),
        doubtful=bool(item.get("doubtful", bool)),
    )


def _relation(item: _Object, mentions: dict[str, Mention]) -> Relation:
    name, kind, source, target = (item.need(k, str) for k in ("id", "type", "source", "target"))
    for key, end in (("source", source), ("target", target)):
        if end not in mentions:
            raise item.error(key, f'names "{end}", which is no mention', "Correct or remove it.")
    return Relation(name, kind, source, target, item.strings("features"), item.strings("metadata"))


def _chains(top: _Object, mentions: dict[str, Mention]) -> list[list[str]]:
    chains: list[list[str]] = top.get("chains", list) or []
    seen = set()
    for number, chain in enumerate(chains):
        key = f"chains[{number}]"
        if not isinstance(chain, list) or not all(isinstance(name, str) for name in chain):
            raise top.error(key, "is not a list of ids", "List the ids of its mentions.")
        for name in chain:
            if name not in mentions or not mentions[name].referring:
                what = "an expletive" if name in mentions else "no mention"
                raise top.error(key, f'names "{name}", which is {what}', "Correct or remove it.")
            if name in seen:
                raise top.error(key, f'repeats "{name}"', "A span in two chains is two mentions.")
            seen.add(name)
    return chains


class _Object:
    """A JSON object that knows where it stands, for error messages."""

    def __init__(self, values: object, file: str, path: str, length: int = 0) -> None:
        if not isinstance(values, dict):
            raise FormatError(
                f"{file}: {path.rstrip('.') or 'the document'} is not a JSON object. "
                "See docs/formats.md for the layout."
            )
        self.values: dict[str, Any] = values
        self.file, self.path, self.length = file, path, length

    def error(self, key: str, cause: str, remedy: str) -> FormatError:
        return FormatError(f"{self.file}: {self.path}{key} {cause}. {remedy}")

    def get(self, key: str, kind: type[Value]) -> Value | None:
        value = self.values.get(key)
        if value is None or isinstance(value, kind):
            return value
        raise self.error(key, f"is {json.dumps(value)[:40]}", f"Make it {_KINDS[kind]}.")

    def need(self, key: str, kind: type[Value]) -> Value:
        if (value := self.get(key, kind)) is None:
            raise self.error(key, "is missing", f"Add it, as {_KINDS[kind]}.")
        return value

    def number(self, key: str) -> float | None:
        value = self.values.get(key)
        if value is None:
            return None
        if type(value) not in (int, float) or not abs(value) < 1e15 or math.isnan(value):
            raise self.error(key, f"is {json.dumps(value)[:40]}", "Make it a number.")
        return float(value)

    def strings(self, key: str) -> dict[str, str]:
        values: dict[str, str] = self.get(key, dict) or {}
        for name, value in values.items():
            if not isinstance(value, str):
                raise self.error(f"{key}.{name}", "is not a string", "Put it in quotes.")
        return values

    def objects(self, key: str) -> Iterator[_Object]:
        for number, item in enumerate(self.get(key, list) or ()):
            yield _Object(item, self.file, f"{self.path}{key}[{number}].", self.length)

    def span(self, key: str, value: Any, empty: bool = False) -> Span:
        if not isinstance(value, list | tuple) or [type(edge) for edge in value] != [int, int]:
            raise self.error(key, f"is {json.dumps(value)[:40]}", "Give a whole start and end.")
        start, end = value
        if not 0 <= start < end + empty or end > self.length:
            raise self.error(
                key,
                f"runs from {start} to {end}, in a text of {self.length} characters",
                "Offsets count code points, and the end comes after the start.",
            )
        return start, end

    def spans(self, key: str, ordered: bool = False) -> list[Span]:
        spans = [self.span(f"{key}[{n}]", span) for n, span in enumerate(self.get(key, list) or ())]
        if ordered:
            self.check_order(key, spans)
        return spans

    def check_order(self, key: str, spans: list[Span]) -> None:
        for number, (before, after) in enumerate(pairwise(spans), 1):
            if after[0] < before[1]:
                raise self.error(
                    f"{key}[{number}]", "overlaps the one before", "List them in order, apart."
                )
