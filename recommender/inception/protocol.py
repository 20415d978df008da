"""The JSON of /predict and /train. Unknown keys are ignored, as releases add their own."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec

from glozz_io.scheme.ancor import MENTION_FEATURES
from glozz_io.formats.inception.layers import RELATION_TYPE
from recommender.errors import RequestError

MENTIONS, CHAINS = FORMS = ("mentions", "chains")
_ATTRIBUTES = {name.upper(): name for name in (*MENTION_FEATURES, RELATION_TYPE)}
_REMEDY = "Send what INCEpTION's external recommender sends: see docs/inception.md."


@dataclass(frozen=True)
class Task:
    """What a recommender was set up to suggest."""

    form: str
    project: str
    layer: str
    feature: str
    anchoring: str = "characters"
    cross_sentence: bool = True
    range: tuple[int, int] | None = None
    """In UTF-16 units."""
    tags: tuple[str, ...] | None = None

    @property
    def attribute(self) -> str | None:
        """A feature that is named after one of ANCOR's asks for that, whatever the form."""
        return _ATTRIBUTES.get(self.feature.upper())

    @property
    def wants_entities(self) -> bool:
        return self.form == CHAINS and self.attribute is None


@dataclass(frozen=True)
class Sent:
    """One annotator's version of a document."""

    document: str
    user: str
    xmi: str


@dataclass(frozen=True)
class Request:
    task: Task
    type_system: str
    documents: list[Sent]


def parse_request(body: bytes | bytearray, form: str, is_training: bool) -> Request:
    values = _decode(body)
    metadata = _need(values, "metadata", dict, "")
    layer, feature = (_name(_need(metadata, key, str, "metadata.")) for key in ("layer", "feature"))
    task = Task(
        form,
        _name(metadata.get("projectId")),
        layer,
        feature,
        _name(metadata.get("anchoringMode") or "characters").lower().replace("_", ""),
        metadata.get("crossSentence") not in (False, "false"),
        _range(metadata.get("range")),
        _tags(values.get("tagsets"), layer, feature),
    )
    if is_training:
        listed = enumerate(_need(values, "documents", list, ""))
        documents = [_sent(item, f"documents[{number}].") for number, item in listed]
    else:
        documents = [_sent(_need(values, "document", dict, ""), "document.")]
    return Request(task, _need(values, "typeSystem", str, ""), documents)


def _decode(body: bytes | bytearray) -> Any:
    """msgspec is the faster, and json also takes a BOM, UTF-16 and half a surrogate pair."""
    with suppress(msgspec.DecodeError, ValueError, RecursionError):
        return msgspec.json.decode(body)
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        raise RequestError(
            f"The request is not valid JSON ({str(error)[:100]}). {_REMEDY}"
        ) from error


def _need(values: object, key: str, kind: type, where: str) -> Any:
    value = values.get(key) if isinstance(values, dict) else None
    if not isinstance(value, kind):
        expected = {dict: "an object", list: "a list", str: "a string", int: "a whole number"}[kind]
        raise RequestError(f'The request\'s "{where}{key}" is missing or not {expected}. {_REMEDY}')
    return value


def _name(value: object) -> str:
    """Ids come as numbers or as strings, depending on the release."""
    if isinstance(value, dict | list):
        raise RequestError(f"An id in the request is neither a number nor a string. {_REMEDY}")
    return "" if value is None else str(value).encode("utf-8", "backslashreplace").decode()


def _sent(values: Any, where: str) -> Sent:
    xmi = _need(values, "xmi", str, where)
    return Sent(_name(values.get("documentId")), _name(values.get("userId")), xmi)


def _range(values: object) -> tuple[int, int] | None:
    if values is None:
        return None
    begin, end = (_need(values, key, int, "metadata.range.") for key in ("begin", "end"))
    if begin > end:
        raise RequestError(f'The request\'s "metadata.range" ends before it begins. {_REMEDY}')
    return None if end < 0 else (max(begin, 0), end)  # INCEpTION writes "no range" as -1


def _tags(tagsets: object, layer: str, feature: str) -> tuple[str, ...] | None:
    for tagset in tagsets if isinstance(tagsets, list) else ():
        tags = _need(tagset, "tags", list, "tagsets[].")
        targets = tagset.get("targets")
        if not isinstance(targets, list) or any(
            isinstance(t, dict) and (t.get("type"), t.get("feature")) == (layer, feature)
            for t in targets
        ):
            return (
                tuple(_name(tag.get("tag") if isinstance(tag, dict) else tag) for tag in tags)
                or None
            )
    return None
