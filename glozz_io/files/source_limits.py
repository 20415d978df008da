"""The original file that a document carries in its `source` is under the limits, like any other.

It is checked as the document is read, so that writers can take it as it is.
"""

from __future__ import annotations

import html
import re
from typing import Any

from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.errors import FormatError
from glozz_io.formats.elan import writer as elan_writer
from glozz_io.formats.speech.transcriber_markup import is_transcript
from glozz_io.formats.tei import edition
from glozz_io.formats.tei import writer as tei_writer
from glozz_io.limits import Limits
from glozz_io.messages import N_

_XML_FILES = (
    ("eaf", "xml", elan_writer.stored_file),
    ("tei", "skeleton", tei_writer.stored_file),
    (edition.EDITION, "xml", edition.stored_file),
)
_TAG = re.compile(r"""<[/?!]?[A-Za-z](?:[^<>"]|"[^"<]*")*+>""")
_ROWS_OF_A_WORD = 3
"""CoNLL-U has a row for "du", and one each for "de" and "le"."""


def check_source(document: Document, source: Source) -> None:
    limits = source.options.limits
    name = N_('{name} (the "source" of {document})', name=source.name, document=document.id)
    for format, key, read in _XML_FILES:
        if xml := _stored(document, format, key, str):
            limits.check_markup(name, xml.encode(errors="replace"))
            # Its header and its other tiers do not count, but only reading it tells them apart.
            try:
                found = None if _has_few_words(xml, limits) else read(document, limits)
            except FormatError as error:
                raise source.error(None, error.args[0]) from error
            if found:
                limits.check_words(name, found[0].text)
    if markup := _stored(document, "markup", "text", str):
        limits.check_parts(name, markup.count("<"))
        said = html.unescape(_TAG.sub(" ", markup)) if is_transcript(markup) else markup
        limits.check_words(name, said)
    for format in ("conll", "conllu"):
        lines = _stored(document, format, "lines", list) or []
        tabs = [line.count("\t") for line in lines if isinstance(line, str)]
        limits.check_parts(name, len(lines) + sum(tabs))
        limits.check_count(name, sum(map(bool, tabs)) // _ROWS_OF_A_WORD)


def _stored(document: Document, format: str, key: str, kind: type) -> Any:
    """None if it has another shape, which the format's writer reports."""
    payload = document.source.get(format)
    value = payload.get(key) if isinstance(payload, dict) else None
    return value if isinstance(value, kind) else None


def _has_few_words(xml: str, limits: Limits) -> bool:
    try:
        limits.check_words("", _TAG.sub(" ", xml))
    except FormatError:
        return False
    return True
