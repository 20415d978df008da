"""How a search compares words and values: whatever their case, apostrophes or spacing."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from functools import lru_cache

from glozz_io.formats.tables.csv_files import Cell, spelt
from glozz_io.text.tokeniser import normalise, tokenise
from glozz_io.text.whole_words import mended

BREAK = "\n"
"""Among a document's words, it stands between two utterances, so that no phrase spans them."""
_SIGNS = re.compile(r"\\([\\|*])|([|*])|(.)", re.DOTALL)
_ANY = "ǂ"
"""A letter that stands for the star while a query is cut into words."""


def text_of(cell: Cell) -> str:
    return cell if isinstance(cell, str) else spelt(cell)


@lru_cache(2**16, typed=True)
def folded(cell: Cell) -> str:
    return " ".join(normalise(text_of(cell)).casefold().split())


def folded_word(word: str) -> str:
    """Without the hyphen of "dit-il"."""
    whole = folded(word).replace(" ", "")
    return whole.removeprefix("-t-").strip("-") or whole


def as_listed(typed: str, listed: Collection[str]) -> str:
    """So that "genre" makes no second feature beside GENRE."""
    alike = (own for own in listed if own.casefold() == typed.casefold())
    return typed if typed in listed else next(alike, typed)


def literally(value: str) -> str:
    """The pattern that matches this value alone."""
    return re.sub(r"[\\|*]", r"\\\g<0>", value)


def alternatives(pattern: str) -> list[list[str]]:
    """What `|` separates, each as the parts that `*` separates."""
    found = [[""]]
    for escaped, sign, letter in _SIGNS.findall(pattern):
        if sign == "|":
            found.append([""])
        elif sign:
            found[-1].append("")
        else:
            found[-1][-1] += escaped or letter
    return found


def value_matcher(pattern: str) -> Callable[[Cell], bool]:
    """A star alone matches any value, but not an empty cell."""
    options = [folded(_ANY.join(parts)).split(_ANY) for parts in alternatives(pattern)]
    whole = {parts[0] for parts in options if len(parts) == 1}
    starred = [parts for parts in options if len(parts) > 1]

    def matches(cell: Cell) -> bool:
        value = folded(cell)
        return value in whole or (value != "" and any(_fits(value, parts) for parts in starred))

    return matches


def phrase_pattern(words: str) -> re.Pattern[str]:
    """For words that are each between two spaces. Its group is the phrase. Phrases may overlap."""
    places = ("|".join(map(_word_pattern, alternatives(word))) for word in words.split())
    return re.compile(f" (?=({' '.join(f'(?:{place})' for place in places)}) )")


def _word_pattern(parts: list[str]) -> str:
    """What is typed as one word may be two, as "c'est" is."""
    typed = re.sub(f"{_ANY}+", _ANY, _ANY.join(map(mended, parts)))
    words = (re.escape(folded_word(typed[start:end])) for start, end in tokenise(typed))
    return " ".join(words).replace(_ANY, f"[^ {BREAK}]*")


def _fits(value: str, parts: list[str]) -> bool:
    first, *middle, last = parts
    place = len(first) if value.startswith(first) else -1
    for part in middle:
        if place < 0 or (place := value.find(part, place)) < 0:
            return False
        place += len(part)
    return place >= 0 and value[place:].endswith(last)
