"""The words around a place in a text."""

from __future__ import annotations

from glozz_io.document import Span


def words_around(text: str, span: Span, characters: int) -> tuple[str, str]:
    """Up to that many characters before it and after it, without a word that this would cut."""
    start, end = span
    before, after = text[max(0, start - characters) : start], text[end : end + characters]
    if start > characters:
        before = before.partition(" ")[2]
    if end + characters < len(text):
        after = after.rpartition(" ")[0]
    return before, after
