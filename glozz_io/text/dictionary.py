"""Whether French has a word. The list is loaded at the first question."""

from __future__ import annotations

from functools import cache

from glozz_io.text.tokeniser import normalise


def is_french_word(word: str) -> bool:
    """Whether a dictionary has it, as it has "pierre" and not "dupont"."""
    return normalise(word).lower() in _dictionary()


@cache
def _dictionary() -> frozenset[str]:
    from spellchecker import SpellChecker

    return frozenset(SpellChecker(language="fr"))
