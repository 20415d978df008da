"""The word before a name can depend on the name's first sound: "d'Anaïs", but "de Chloé"."""

from __future__ import annotations

import re

from glozz_io.text.text_change import Replacement
from maillon.publishing.spelling import letters

_VOWEL = re.compile(r"[aeiou]|y[^aeiouy]")
_ELIDABLE = re.compile(r"(?i)\b(d|(?:jus|lors|puis|quoi)?qu)(e[ \xa0]+|['’][ \xa0]*)\Z")
_OTHER = re.compile(r"(?i)\b(?:l['’] *|(?:le|la|du|au|cet?|[mts]a|[mts]on|beau|bel) +)\Z")
"""The right form of these depends on the person's gender too."""
_REACH = 16


def elision(text: str, name: Replacement, apostrophe: str) -> list[Replacement] | None:
    """What fits the word before to the new name. None if only a reader can tell."""
    old = letters(text[name.start : name.end])
    new = letters(name.words) if name.words[0].isalpha() else ""
    had_vowel = bool(_VOWEL.match(old))
    has_vowel = bool(_VOWEL.match(new))
    reach = max(0, name.start - _REACH), name.start
    word = _ELIDABLE.search(text, *reach)
    if word is None:
        sounds_alike = has_vowel == had_vowel and "h" not in (old[:1], new[:1])
        return [] if sounds_alike or not _OTHER.search(text, *reach) else None
    is_elided = word[2][0] in "'’"
    if new.startswith("h"):  # "d'Hélène", but "de Hans"
        return None
    if is_elided == has_vowel or (has_vowel and had_vowel):
        return []  # it fits, or the speaker did not elide before the old name either
    sign = word.start(2)
    ending = "E" if word[1].isupper() and word[1][1:] else "e"
    return [
        Replacement(sign, sign + 1, ending if is_elided else apostrophe),
        Replacement(sign + 1, name.start, " " if is_elided else ""),
    ]
