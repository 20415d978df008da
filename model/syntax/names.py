"""The proper name that the parser finds in a mention."""

from __future__ import annotations

from collections.abc import Sequence

from glozz_io.cast.names import MADAM, SIR, Name
from glozz_io.chains.relations import FEMININE_TITLES, MASCULINE_TITLES
from model.syntax.labels import Tag

_JOINTS = frozenset(". de d' du des la le l' van von".split())
_LONGEST = 7


def gender_of(title: str) -> str:
    title = title.lower().removesuffix(".")
    return "M" if title in MASCULINE_TITLES else "F" if title in FEMININE_TITLES else ""


def name_at(
    words: Sequence[str], tags: Sequence[Tag], first: int, stop: int
) -> tuple[Name, int] | None:
    """The name that begins there, perhaps with a title, and the place of its last word."""
    gender = gender_of(words[first])
    places: list[int] = []
    for place in range(first + bool(gender), min(stop, first + _LONGEST)):
        word, before = words[place], words[place - 1].lower()
        is_initial = len(word) == 1 and word.isupper()
        if word == "." and not (gender_of(before) or len(before) == 1):
            break
        # "Marie de Lyon" is from Lyon, but "Mme de Staël" has it for a name.
        if word.lower() in _JOINTS and place > first and (word == "." or gender or word.istitle()):
            continue
        if not (word[0].isupper() and (tags[place] is Tag.NAME or gender or places)):
            break
        if not is_initial:
            places.append(place)
    if not places:
        return None
    plain = tuple(words[place].lower().replace("-", "") for place in places)
    return Name(plain, {"M": SIR, "F": MADAM}.get(gender, "")), places[-1]
