"""Words that a printer cut at the end of a line: "ju-/ment", "au¬/berge"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from glozz_io.text.dictionary import is_french_word
from glozz_io.text.tokeniser import normalise

HYPHENS = "-‐‑"
CUT_SIGNS = "¬⸗\u00ad"
"""Unlike a hyphen, these can only be a cut."""
LETTERS = r"(?:[^\W\d_][\u0300-\u036f]*)"
_VERB_AND_PRONOUN = re.compile(
    r".*(?:-(?:je|nous|vous|moi|toi|t)|[td]-(?:ils?|elles?|on)|[sx]-tu|(?<!^ce)-lui|[td]-ce"
    r"|(?<!^voi)(?<!^de)(?<!^ho)-là|(?:z|ns|ds|[aou]is|^dis|tes)-(?:les?|la|leur|en|y))"
)
"""No word is cut so, unlike "vil-le", "ver-tu" or "pla-ce"."""
_SHORTEST_PART = 3
_CUT = re.compile(
    rf"(?<![\w\u0300-\u036f])(?P<first>{LETTERS}++)"
    rf"(?P<cut>[¬⸗]\s*+|[{HYPHENS}\u00ad][^\S\n]*+\n\s*+)(?=(?P<second>{LETTERS}++))"
)
_SIGN = re.compile(rf"[¬⸗]|[{HYPHENS}\u00ad][^\S\n]*\n")


def are_two_words(first: str, second: str) -> bool:
    """Such as "dit-" and "elle", which are two tokens on one line as well."""
    return bool(_VERB_AND_PRONOUN.fullmatch(normalise(f"{first}-{second}").lower()))


def keeps_hyphen(first: str, second: str) -> bool:
    """Whether the hyphen between them would be there on one line too."""
    if are_two_words(first, second) or (second[0].isupper() and not first.isupper()):
        return True
    if is_french_word(first + second):
        return False
    are_words = all(len(x) >= _SHORTEST_PART and is_french_word(x) for x in (first, second))
    return is_french_word(f"{first}-{second}") or (are_words and first.islower())


def cuts_in(text: str, start: int, end: int, is_prose: bool) -> Iterator[re.Match[str]]:
    """Their groups are "first", "cut" and "second". In speech, a hyphen may end a false start."""
    for found in _CUT.finditer(text, start, end):
        first, second = found.group("first", "second")
        if found["cut"][0] in CUT_SIGNS:
            yield found
        elif are_two_words(first, second) or (second[0].isupper() and not first[0].isupper()):
            pass
        elif is_prose or is_french_word(first + second) or is_french_word(f"{first}-{second}"):
            yield found


def has_cuts(text: str) -> bool:
    """A quick look, which may be wrong only by saying yes."""
    return bool(_SIGN.search(text))


def without_cuts(text: str) -> str:
    """As it would stand on one line."""

    def mended(found: re.Match[str]) -> str:
        is_kept = found["cut"][0] in HYPHENS and keeps_hyphen(found["first"], found["second"])
        return found["first"] + "-" * is_kept

    return _CUT.sub(mended, text) if has_cuts(text) else text


def without_line_break(word: str) -> str:
    """For a format that has no space inside a word. It keeps every other character."""
    return "".join(word.split()) if has_cuts(word) else word
