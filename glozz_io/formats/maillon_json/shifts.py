"""Whether a document's text seems to have moved under its offsets."""

from __future__ import annotations

from glozz_io.document import Document, Span
from glozz_io.text.offsets import first_shift


def apparent_shift(document: Document) -> tuple[int, int] | None:
    return first_shift(document.text, placed_words(document), are_tokens=bool(document.tokens))


def placed_words(document: Document) -> list[Span]:
    return document.tokens or sorted({span for m in document.mentions for span in m.spans})
