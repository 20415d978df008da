"""Words that a printer cut at the end of a line: "ju-/ment", "au¬/berge"."""

from __future__ import annotations

import re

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
