"""Sorting names as people do."""

from __future__ import annotations

import re
import unicodedata


def natural_order(name: str) -> list[tuple[str, int]]:
    """Without case or accents. Numbers count as numbers, and so does the IX of "chapitre IX"."""
    name = re.sub(r"(?<![^\W_])[IVXL]+$", lambda found: str(_roman(found[0])), name)
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    parts = re.findall(r"(\D*)(\d{0,18})", plain)
    return [(words, int(number or -1)) for words, number in parts]


def _roman(numeral: str) -> int:
    values = [{"I": 1, "V": 5, "X": 10, "L": 50}[letter] for letter in numeral]
    following = [*values[1:], 0]
    return abs(sum(x if x >= after else -x for x, after in zip(values, following, strict=True)))
