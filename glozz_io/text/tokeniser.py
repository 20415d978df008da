"""A French tokeniser that cuts words where ANCOR does."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

from glozz_io.document import Span

_LETTER = r"[^\W_][\u0300-\u036f]*"
_APOSTROPHES = "'’ʼ‘´`"
_ANCOR_MARK = re.compile(r"#|\[[a-z]{1,5}\]")
"""A pause, or a noise such as [pi] or [rire]."""
_WORD = re.compile(
    rf"{_ANCOR_MARK.pattern}|\d+(?:[.,]\d+)+|(?:{_LETTER})+(?:[-‐‑{_APOSTROPHES}&\u00ad](?:{_LETTER})+)*"
    rf"(?:[-‐‑](?!\S)|[{_APOSTROPHES}])?|\.{{2,}}|-{{2,}}|[^\s\x00-\x1f\u200b-\u200f\ufeff]"
)
_HYPHENS = "-‐‑"
_LEADING_HYPHEN = re.compile(rf"[{_HYPHENS}](?:t[{_HYPHENS}])?(?=[^\W\d_])")
_HAS_JOINT = re.compile(rf"[-‐‑{_APOSTROPHES}]")
_PLAIN_MARKS = str.maketrans(dict.fromkeys(_APOSTROPHES, "'") | dict.fromkeys("‐‑", "-"))
_ELISION = re.compile(r"(?:[cdjlmnstyç]|c\u0327|(?:jus|puis|lors|quoi)?qu)'", re.IGNORECASE)
_SUFFIX = re.compile(r"(?:-t)?-(?:il)$|-(?:ce|là|la\u0300)$", re.IGNORECASE)
_CLITIC = re.compile(
    r"-(?:je|tu|ils|elles?|on|nous|vous|moi|toi|lui|leur|les?|la|en|y)$", re.IGNORECASE
)
UNSPLIT = frozenset(
    {
        "c'est-à-dire",
        "rendez-vous",
        "celui-là",
        "par-là",
        "chez-moi",
        "garde-à-vous",
        "aujourd'",
        "quelqu'",
    }
)


def tokenise(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    """The tokens of `text[start:end]`, as offsets into `text`."""
    tokens: list[Span] = []
    for match in _WORD.finditer(text, start, len(text) if end is None else end):
        word = match[0]
        if len(word) == 1 or not _HAS_JOINT.search(word):
            tokens.append(match.span())
            continue
        position = match.start()
        for length in _piece_lengths(word.translate(_PLAIN_MARKS)):
            tokens.append((position, position + length))
            position += length
    return tokens


def without_hyphens(text: str, span: Span) -> Span:
    """The hyphen of "dit-il" is in a token, and in no mention."""
    start, end = span
    if leading := _LEADING_HYPHEN.match(text, start, end):
        start = leading.end()
    return start, end - (end - start > 1 and text[end - 1] in _HYPHENS and text[end - 2].isalpha())


def hyphens_apart(text: str, tokens: Iterable[Span]) -> list[Span]:
    """What a selection snaps to."""
    edges = ((token[0], *without_hyphens(text, token), token[1]) for token in tokens)
    return [(start, end) for own in edges for start, end in pairwise(own) if start < end]


def normalise(word: str) -> str:
    """One spelling for the variants that keyboards and editors make of a word."""
    if word.isascii() and "`" not in word:
        return word
    word = unicodedata.normalize("NFKC", word.translate(_PLAIN_MARKS))
    return re.sub("[«»“”„]", '"', word).replace("\u00ad", "").replace("œ", "oe").replace("Œ", "Oe")


def _piece_lengths(word: str) -> list[int]:
    elided: list[int] = []
    while not _is_whole(word) and (elision := _ELISION.match(word)):
        elided.append(elision.end())
        word = word[elision.end() :]
    attached: list[int] = []
    if word.endswith("'") and not _is_whole(word):  # no elision, so a closing quotation mark
        attached.append(1)
        word = word[:-1]
    while not _is_whole(word):
        if suffix := _SUFFIX.search(word):
            attached += [3, 2] if len(suffix[0]) == len("-t-il") else [len(suffix[0])]
            word = word[: suffix.start()]
        elif clitic := _CLITIC.search(word):
            # ANCOR leaves the hyphen on the verb: "voyez-" "vous".
            attached.append(len(clitic[0]) - 1)
            word = word[: clitic.start() + 1]
            if inner := _CLITIC.search(word[:-1]):
                attached.append(len(inner[0]))
                word = word[: inner.start() + 1]
        else:
            break
    return [length for length in (*elided, len(word), *reversed(attached)) if length]


def _is_whole(word: str) -> bool:
    return unicodedata.normalize("NFC", word).lower() in UNSPLIT
