"""Features that only repeat the text or the chains. Nobody learns or compares them."""

from __future__ import annotations

from glozz_io.document import Scheme

NEW = "NEW"
"""In any scheme that has it, this follows from the chains: YES on the first mention of each."""
EXPLETIVE = "EXPL"
"""In a scheme that lists it, the value that a mention has if it does not refer."""
_NAMES = frozenset("NEW REF NEXT PREVIOUS CONTENT SPEAKER LOCUTEUR ID CHAIN CHAINE".split())


def is_bookkeeping(feature: str, scheme: Scheme | None = None) -> bool:
    return feature.upper() in _NAMES or bool(scheme and feature in scheme.bookkeeping)


def learned_features(scheme: Scheme) -> list[str]:
    closed = (name for name, values in scheme.features.items() if values)
    return [name for name in closed if not is_bookkeeping(name, scheme)]


def new_value(is_first: bool, kind: str | None) -> str:
    """A pronoun is not NEW, even one such as "je" that is alone in its chain."""
    return "YES" if is_first and kind != "PR" else "NO"
