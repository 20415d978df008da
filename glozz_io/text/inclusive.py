"""Words that are written for both genders at once: "habitant·e·s", "élu(e)", "lecteur.rice"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from glozz_io.document import Span
from glozz_io.text.cut_words import HYPHENS

_DOTS = "·•‧⋅∙・⸱·"
_MARKS = f"{_DOTS}./*_:‐‑-"
"""Any of them can stand before a feminine ending."""
_AFTER = {
    "": "e|ë|euse|eure|t?rice|ice|e?sse",
    "n": "(?:i?en)?ne",
    "l": "(?:el)?le",
    "[tu]": "(?:et)?te",
    "[xrs]": "se",
    "r": "i?(?:è|e\u0300)re|re",
    "f": "i?ve|f?fe",
    "c": "che|que",
    "u": "elle|ale",
    r"\ble": "la",
}
"""The feminine endings that can follow each letter. So "fini.le" is two words."""
_FEMININE = "|".join(
    f"(?:(?<={last}.)|(?<={last}[sx].))(?:{endings})" for last, endings in _AFTER.items()
)
_ENDING = re.compile(
    r"(?<=[^\W\d_][^\W\d_]|[^\W\d_][\u0300-\u036f])"
    rf"(?:(?:[{_MARKS}](?:{_FEMININE})s?|\((?:{_FEMININE})s?\)s?|\[(?:{_FEMININE})s?\]s?)"
    rf"(?:[{_MARKS}][sx]|\([sx]\))*"
    rf"(?![\w\u0300-\u036f@'’{_DOTS}])|(?:[{_DOTS}][^\W\d_][\w\u0300-\u036f]{{0,9}})+(?!\w))",
    re.IGNORECASE,
)
_SIGN = re.compile(rf"[(\[{_MARKS}][^\W\d_]")
_ONLY_AFTER_A_HYPHEN = re.compile(r".(?:e|ne|euse|t?rice|i?ère|ve)(?:.?s)?|.[lt]e.s", re.I)
"""Unlike "-le" or "-elle", which are pronouns."""


def endings_in(text: str) -> Iterator[Span]:
    """Each from its first dot or bracket."""
    end = 0
    for sign in _SIGN.finditer(text):
        start = sign.start()
        if start >= end and (found := _ENDING.match(text, start)):
            is_same_case = found[0].islower() or text[start - 2 : found.end()].isupper()
            may_be_pronoun = text[start] in HYPHENS and not _ONLY_AFTER_A_HYPHEN.fullmatch(found[0])
            if is_same_case and not may_be_pronoun:
                end = found.end()
                yield start, end


def without_endings(text: str) -> str:
    """With the masculine forms, which are all that a model has learned."""
    pieces, position = [], 0
    for start, end in endings_in(text):
        is_plural = text[start:end].rstrip(")]")[-1] in "sS" and text[start - 1] not in "sxzSXZ"
        plural = "x" if text[start - 2 : start].lower() == "au" else "s"
        plural = plural if text[start - 1].islower() else plural.upper()
        pieces += [text[position:start], plural * is_plural]
        position = end
    return "".join(pieces) + text[position:]
