"""When two stretches of text are one wording."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from glozz_io.chains.relations import words_of

Wording = tuple[str, ...]
"""Its words in lower case, with titles in full: the same for "Mme Roy" and "de madame ROY"."""
_IN_FULL = {
    "m": "monsieur",
    "mr": "monsieur",
    "mm": "messieurs",
    "mme": "madame",
    "mlle": "mademoiselle",
    "mgr": "monseigneur",
    "dr": "docteur",
}
_ARTICLES = {"du": "le", "au": "le", "des": "les", "aux": "les"}
_PREPOSITIONS = frozenset(["de", "d'", "à"])
WORDING_RULES = {"in_full": _IN_FULL, "articles": _ARTICLES, "prepositions": sorted(_PREPOSITIONS)}
"""For the editor, which applies them too."""


@lru_cache(maxsize=50_000)
def wording_of(text: str) -> Wording:
    return wording_of_words(words_of(text))


def wording_of_words(words: Sequence[str]) -> Wording:
    """They have been normalised."""
    plain = [in_full(word) for word in words if word != "."]
    if len(plain) > 1 and plain[0] in _PREPOSITIONS:
        del plain[0]
    if len(plain) > 1:
        plain[0] = _ARTICLES.get(plain[0], plain[0])
    return tuple(plain)


def in_full(word: str) -> str:
    word = word.lower().rstrip(".")
    return _IN_FULL.get(word, word)


def is_short_title(word: str) -> bool:
    """Then a full stop after it ends no sentence."""
    return word.lower() in _IN_FULL
