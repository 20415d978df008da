"""All that the editor needs to show a document, before any suggestion."""

from __future__ import annotations

import re
from collections import defaultdict

from glozz_io import Document
from glozz_io.document import Span
from glozz_io.files.registry import WRITABLE
from glozz_io.pages.layout import editor_constants
from glozz_io.scheme.ancor import MENTION_FEATURES
from glozz_io.text.tokeniser import hyphens_apart, tokenise
from maillon.review.folder import Entry

_MOST_VALUES = 30


def opening(entry: Entry) -> dict[str, object]:
    state = entry.file.state()
    return {
        "id": entry.id,
        "text_hash": entry.file.text_hash(),
        "revision": state.revision,
        "layout": state.conversion.layout,
        "words": state.conversion.units.spans_to_units(_words(state.document)),
        "work": state.work,
        "values": _values(state.document),
        **editor_constants(),
        "formats": WRITABLE,
        "has_recording": entry.recording is not None,
    }


def _words(document: Document) -> list[Span]:
    """What a selection snaps to. Other tokenisers keep "qu'il" whole, which hides its pronoun."""
    text = document.text
    words = (
        word
        for start, end in document.tokens or tokenise(text)
        for word in (
            tokenise(text, start, end) if re.search("['’].", text[start:end]) else [(start, end)]
        )
    )
    return hyphens_apart(text, words)


def _values(document: Document) -> dict[str, list[str]]:
    """For the type and each feature: ANCOR's values, and those that the document uses."""
    values: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for name, known in {"type": ["N", "PR"], **MENTION_FEATURES}.items():
        values[name] = dict.fromkeys(value for value in known if value != "EXPL")
    for mention in document.mentions:
        for name, value in mention.values().items():
            values[name][value] = None
    return {name: list(found)[:_MOST_VALUES] for name, found in values.items() if name != "NEW"}
