"""What the spellings of one name have in common."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from glozz_io.text.tokeniser import normalise

_LETTER = r"[^\W\d_][\u0300-\u036f]*"
_HUMP = r"(?<=[a-zà-ÿ\u0300-\u036f])[A-ZÀ-Þ]"
PIECE = re.compile(rf"\d+|{_LETTER}(?:(?!{_HUMP}){_LETTER})*")
"""A run of letters or of digits. Labels often have no spaces, so MadameCarraud has two."""
EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
TELEPHONE = re.compile(
    r"(?<![\w+])(?:(?:\+|00)[1-9]\d{0,2}(?:[\s.-]?\(0\))?(?:[\s.-]?\d){8,11}"
    r"|0[1-9](?:[\s./-]?\d){7,8}|\(?\d{3}\)?[\s.-]\d{3}[.-]\d{4})(?!\d)"
)
_FRENCH_NUMBER = re.compile(r"(?:0|(?:00)?330?)?([1-9]\d{8})")
_REPEATED = re.compile(r"(\D)\1+")


@lru_cache(maxsize=100_000)
def letters(text: str) -> str:
    """Its letters and digits, in lower case and without accents."""
    plain = unicodedata.normalize("NFKD", text.casefold().replace("œ", "oe").replace("æ", "ae"))
    return "".join(filter(str.isalnum, plain))


@lru_cache(maxsize=100_000)
def outline(text: str) -> str:
    """The same for Dupont, Dupooont and Dupond, and for Sylvie and Silvie."""
    return _REPEATED.sub(r"\1", letters(text).replace("y", "i")).rstrip("dtsxz")


def as_typed(text: str) -> str:
    """As a person would type it in the table of names."""
    return " ".join(normalise(text).split()).strip("+.-() ")


def diallings(name: str) -> list[str]:
    """A French telephone number with and without its country code. Any other name as it is."""
    number = _FRENCH_NUMBER.fullmatch(letters(name))
    return [prefix + number[1] for prefix in ("0", "33", "330", "0033")] if number else [name]
