"""Maillon's own JSON: a document, a list of them, or one on each line."""

from __future__ import annotations

import json
import re
import unicodedata

from glozz_io.document import Document
from glozz_io.files.losses import Written
from glozz_io.text.offsets import RECOMPOSED, form_counted
from glozz_io.formats.maillon_json.serialisation import from_values, to_json, unknown_keys
from glozz_io.files.source import Source

_SPACE = re.compile(r"\s*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def read(source: Source) -> list[Document]:
    documents = []
    for values in _parse(source):
        documents.append(document := from_values(values, source.name, source.stem))
        spans = document.tokens or [mention.spans[0] for mention in document.mentions]
        if isinstance(values, dict) and (form := form_counted(document.text, spans)):
            source.warn(None, RECOMPOSED)
            text = unicodedata.normalize(form, document.text)
            documents[-1] = from_values(values | {"text": text}, source.name, source.stem)
        if isinstance(values, dict) and (unknown := unknown_keys(values)):
            source.warn(None, f"unknown keys are left out: {', '.join(unknown)}")
    return documents


def write(document: Document) -> Written:
    return Written({".json": to_json(document).encode() + b"\n"})


def join(documents: list[bytes]) -> bytes:
    """A file has to be one JSON value, so several documents make a list."""
    if len(documents) == 1:
        return documents[0]
    return b"[\n" + b",\n".join(document.rstrip() for document in documents) + b"\n]\n"


def _parse(source: Source) -> list[object]:
    text, decoder, position = source.text, json.JSONDecoder(), 0
    found: list[object] = []
    try:
        while (space := _SPACE.match(text, position)) and space.end() < len(text):
            value, position = decoder.raw_decode(text, space.end())
            found += value if isinstance(value, list) else [value]
        if _SURROGATE_ESCAPE.search(text):
            json.dumps(found, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise source.error(
            error.lineno,
            f"not valid JSON at column {error.colno} ({error.msg}). "
            "If the file was cut short, copy or export it again.",
        ) from error
    except UnicodeEncodeError as error:
        raise source.error(None, "a \\u escape is half of a character. Write it whole.") from error
    except (RecursionError, ValueError) as error:
        raise source.error(
            None, "nested too deep, or has a huge number. Is it Maillon's?"
        ) from error
    return found
