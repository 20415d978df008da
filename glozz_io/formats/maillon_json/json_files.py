"""Maillon's own JSON: a document, a list of them, or one on each line. Other tools' do too."""

from __future__ import annotations

import re
from typing import Any

import msgspec

from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.formats import plain_text
from glozz_io.formats.labelled_spans import LabelledTexts, text_of
from glozz_io.formats.maillon_json.serialisation import to_json
from glozz_io.formats.maillon_json.validation import ShiftedTextError, from_values, unknown_keys
from glozz_io.formats.omissions import WrittenFiles
from glozz_io.messages import N_


def read(source: Source) -> list[Document]:
    documents, others = [], LabelledTexts(source)
    for number, value in enumerate(json_values(source), 1):
        for values in value if isinstance(value, list) else [value]:
            if (text := text_of(values)) is not None:
                documents.append(
                    others.document(values, text, None if values is not value else number)
                )
                continue
            if (
                source.suffix == ".jsonl"
                and isinstance(values, dict)
                and values.get("text") is None
            ):
                raise source.error(
                    number, N_('has no "text". Write each line as {{"id": …, "text": "…"}}.')
                )
            documents.append(_document(values, source))
            if unknown := unknown_keys(values):
                source.warn(
                    None, N_("unknown keys are left out: {unknown}", unknown=", ".join(unknown))
                )
    return others.finish(documents)


def _document(values: Any, source: Source) -> Document:
    try:
        return from_values(values, source.name, source.stem)
    except ShiftedTextError:
        if not source.options.only_texts:
            raise
        return plain_text.document_of(values["text"], source)


def write(document: Document) -> WrittenFiles:
    return WrittenFiles({".json": to_json(document).encode() + b"\n"})


def write_line(document: Document) -> WrittenFiles:
    return WrittenFiles({".jsonl": to_json(document).encode() + b"\n"})


def join(documents: list[bytes]) -> bytes:
    """A file has to be one JSON value, so several documents make a list."""
    if len(documents) == 1:
        return documents[0]
    return b"[\n" + b",\n".join(document.rstrip() for document in documents) + b"\n]\n"


def json_values(source: Source) -> list[Any]:
    """One, or one on each line."""
    data = source.json().encode()
    try:
        return msgspec.json.Decoder().decode_lines(data)
    except msgspec.DecodeError as error:
        byte = re.search(r"\(byte (\d+)\)", str(error))
        raise source.error(
            data.count(b"\n", 0, int(byte[1]) if byte else len(data.rstrip())) + 1,
            N_(
                "not valid JSON ({error}). If the file was cut short, copy or export it again.",
                error=error,
            ),
        ) from error
    except RecursionError as error:
        raise source.error(None, N_("is nested too deep. Is it one of Maillon's files?")) from error
