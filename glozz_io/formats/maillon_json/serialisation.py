"""A Document as plain JSON values."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Any

from glozz_io.document import Document, Mention, Utterance
from glozz_io.scheme.seal import seal_of

FORMAT = "maillon/1"
_MENTION_OPTIONS = ("score", "chain_score", "entity", "chain_unknown", "metadata", "doubtful")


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
        **({"model": document.model} if document.model else {}),
        **_seal_values(document),
    }


def _seal_values(document: Document) -> dict[str, Any]:
    seal = seal_of(document)
    is_needed = document.source or seal.echoes or any(m.entity for m in document.mentions)
    return {"seal": asdict(seal)} if is_needed else {}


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
    if predicted := mention.still_predicted():
        values["predicted"] = predicted
    return values
