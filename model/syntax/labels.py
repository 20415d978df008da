"""What the parser tells apart: Universal Dependencies' labels, as far as mentions need them."""

from __future__ import annotations

from enum import IntEnum, auto


class Tag(IntEnum):
    """A word's class."""

    OTHER = 0
    NOUN = auto()
    NAME = auto()
    PERSONAL = auto()
    RELATIVE = auto()
    PRONOUN = auto()
    DEFINITE = auto()
    """An article, also inside "du" or "au"."""
    DEMONSTRATIVE = auto()
    POSSESSIVE = auto()
    INDEFINITE = auto()
    NUMBER = auto()
    ADJECTIVE = auto()
    VERB = auto()
    PREPOSITION = auto()
    PUNCTUATION = auto()


class Role(IntEnum):
    """A word's relation to its governor."""

    OTHER = 0
    SUBJECT = auto()
    OBJECT = auto()
    INDIRECT_OBJECT = auto()
    OBLIQUE = auto()
    NOUN_COMPLEMENT = auto()
    APPOSITION = auto()
    NAME_PART = auto()
    DETERMINER = auto()
    MODIFIER = auto()
    CONJUNCT = auto()
    VERB_COMPLEMENT = auto()
