"""A Document as JSON, and the schema of that JSON."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Any

import msgspec

from glozz_io.document import Document, Rejections
from glozz_io.editing.authorship import has_suggestions
from glozz_io.formats.maillon_json.shifts import apparent_shift
from glozz_io.privacy.seal import seal_of

FORMAT = "maillon/1"
ITEMS = ("utterances", "mentions", "relations")
NOT_STORED = "annotator"
STORED_ENTITIES, ENTITIES = "stored_entities", "entities"
"""A field of the document, and its key."""
MARKED = "suggestions_marked"
"""This key says that a mention without "suggested" is a person's, though a model had a part."""
_EVEN_IF_EMPTY = {"speaker", "type", "referring", "features", "source"}


def to_json(document: Document) -> str:
    seal = seal_of(document)
    has_records = document.hints or document.stored_entities or document.rejected != Rejections()
    has_remarks = document.votes or document.notes
    is_named = any(mention.entity for mention in document.mentions)
    repeats_words = document.source or seal.quoted_words or is_named or has_records or has_remarks
    # Without a seal, odd tokens would be taken for an edit of the text.
    needs_seal = repeats_words or apparent_shift(document)
    mentions = [
        m
        if m.predicted.items() <= m.values().items()
        else replace(m, predicted=m.still_predicted())
        for m in document.mentions
    ]
    stored = replace(document, mentions=mentions, annotator=None, seal=seal if needs_seal else None)
    values = _without_empty(msgspec.to_builtins(stored))
    values[ENTITIES] = values.pop(STORED_ENTITIES)
    for key in (*ITEMS, ENTITIES):
        values[key] = list(map(_without_empty, values[key]))
    values["rejected"] = {kind: listed for kind, listed in values["rejected"].items() if listed}
    values["votes"] = [{key: x for key, x in vote.items() if x} for vote in values["votes"]]
    values["notes"] = list(map(_without_empty, values["notes"]))
    for key in (ENTITIES, "hints", "rejected", "votes", "cast", "notes"):
        if not values[key]:
            del values[key]
    if document.model or has_suggestions(document):
        values[MARKED] = True
    return json.dumps({"format": FORMAT, **values}, ensure_ascii=False, check_circular=False)


def schema() -> dict[str, Any]:
    """What `maillon.schema.json` holds."""
    parts = msgspec.json.schema(Document)["$defs"]
    document = parts.pop("Document")
    del document["properties"][NOT_STORED]
    document["properties"][ENTITIES] = document["properties"].pop(STORED_ENTITIES)
    document["properties"][MARKED] = {"type": "boolean"}
    document["properties"]["format"] = {"const": FORMAT}
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, **document, "required": ["format", "text"], "$defs": parts}


def _without_empty(values: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in values.items()
        if not (value is None or value is False or value == {})
        or key in _EVEN_IF_EMPTY
        or (key == "dislocated" and value is False)
    }
