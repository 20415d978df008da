"""A Document as JSON, and the schema of that JSON."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Any

import msgspec

from glozz_io.document import Document
from glozz_io.scheme.seal import seal_of

FORMAT = "maillon/1"
ITEMS = ("utterances", "mentions", "relations")
NOT_STORED = "annotator"
_EVEN_IF_EMPTY = {"speaker", "type", "referring", "features", "source"}


def to_json(document: Document) -> str:
    seal = seal_of(document)
    needs_seal = document.source or seal.echoes or any(m.entity for m in document.mentions)
    mentions = [
        replace(m, predicted=m.still_predicted()) if m.predicted else m for m in document.mentions
    ]
    stored = replace(document, mentions=mentions, annotator=None, seal=seal if needs_seal else None)
    values = _without_empty(msgspec.to_builtins(stored))
    for key in ITEMS:
        values[key] = list(map(_without_empty, values[key]))
    return json.dumps({"format": FORMAT, **values}, ensure_ascii=False, check_circular=False)


def schema() -> dict[str, Any]:
    """What `maillon.schema.json` holds."""
    parts = msgspec.json.schema(Document)["$defs"]
    document = parts.pop("Document")
    del document["properties"][NOT_STORED]
    document["properties"]["format"] = {"const": FORMAT}
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, **document, "required": ["format", "text"], "$defs": parts}


def _without_empty(values: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in values.items()
        if not (value is None or value is False or value == {}) or key in _EVEN_IF_EMPTY
    }
