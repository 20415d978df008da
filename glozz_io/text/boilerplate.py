"""Project Gutenberg's header and licence, which are no part of the book between them."""

from __future__ import annotations

import re

from glozz_io.document import Span

_GUTENBERG = r"(?:the |this )?project gutenberg"
_HEADER_END = re.compile(
    rf"^[* ]*(?:start of {_GUTENBERG}[^*]{{0,400}}\*+|end\W+the small print.*)"
    r"(?:\s*(?:produced by|e-?text prepared by|credits:)(?:.+\n)+)?",
    re.IGNORECASE | re.MULTILINE,
)
_LICENCE_START = re.compile(
    rf"^[* ]*(?:end of {_GUTENBERG}|start: full licen[sc]e)", re.IGNORECASE | re.MULTILINE
)


def body_of(text: str) -> Span:
    if "gutenberg" not in text.lower():
        return 0, len(text)
    header = _HEADER_END.search(text)
    start = header.end() if header else 0
    licence = _LICENCE_START.search(text, start)
    return start, licence.start() if licence else len(text)
