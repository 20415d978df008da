"""The names to replace, as a person listed them, and finding them however they are written."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from glozz_io.disk.source import Source
from glozz_io.formats.tables.csv_files import csv_rows

_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f])"
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_HUMP = r"(?-i:(?<=[a-zà-ÿ])(?=[A-ZÀ-Ý]))"
"""Labels and file names often have no spaces: MadameCarraud."""
_OPENING = re.compile(rf"(?:(?<!{_LETTER})|{_HUMP})[^\W\d_]|(?<!\d)\d")
_BETWEEN_WORDS = r"[\s_.,'’‐‑–()\[\]-]{0,4}"
_LONGEST_CODE = 2
"""A speaker may be called A or ET. In lower case, those are other words."""
_REMEDY = 'Start from the table that "maillon names" writes.'


@dataclass(frozen=True)
class Hit:
    """A name where it stands."""

    start: int
    end: int
    name: str
    replacement: str


class Replacements:
    """In any letter case, with or without accents, and the longest name first."""

    def __init__(self, table: dict[str, str]) -> None:
        self.table = table
        self._speakers = {_folded(name): replacement for name, replacement in table.items()}
        names = sorted((name for name in table if _folded(name)[1:]), key=len, reverse=True)
        # By its first letter, since thousands of alternatives would be tried at every word.
        self._patterns: defaultdict[str, list[tuple[str, re.Pattern[str]]]] = defaultdict(list)
        for name in names:
            self._patterns[_folded(name)[0]].append((name, _pattern(name)))

    @classmethod
    def read(cls, source: Source) -> Replacements:
        (line, header), *rows = csv_rows(source, heading="replacement") or [(1, [])]
        columns = [name.lower() for name in header]
        if not {"name", "replacement"} <= set(columns):
            raise source.error(line, f'needs the columns "name" and "replacement". {_REMEDY}')
        table: dict[str, str] = {}
        lines: dict[str, int] = {}
        for line, cells in rows:
            row = {key: " ".join(x.split()) for key, x in zip(columns, cells, strict=False)}
            name, replacement = row.get("name", ""), row.get("replacement", "")
            if replacement and not _WORD.search(name):
                raise source.error(line, f'"{replacement}" replaces no name. Write the name.')
            if replacement and replacement != name:
                twin = next((other for other in table if other.lower() == name.lower()), name)
                if table.setdefault(twin, replacement).lower() != replacement.lower():
                    message = f'"{name}" has another replacement on line {lines[twin]}. Keep one.'
                    raise source.error(line, message)
                lines.setdefault(twin, line)
        found = cls(table)
        for name, replacement in table.items():
            for hit in found.hits(replacement):
                message = f'"{replacement}" holds "{hit.name}", which has to go. Choose another.'
                raise source.error(lines[name], message)
        return found

    def with_parts(self, text: str) -> Replacements:
        """Also for each word of a longer name, unless the text still has it: "Dupont #2"."""
        left = set(map(_folded, _WORD.findall(" ".join([text, *self.table.values()]))))
        parts = {
            word: replacement
            for name, replacement in self.table.items()
            for word in _WORD.findall(name)
            if word[0].isupper() and word[_LONGEST_CODE:] and _folded(word) not in left
        }
        return Replacements(parts | self.table)

    def hits(self, text: str, is_prose: bool = False) -> Iterator[Hit]:
        """In prose, "aime" is not Aimé: without its accents, a name needs its capital."""
        end = 0
        for opening in _OPENING.finditer(text):
            start = opening.start()
            candidates = self._patterns.get(_folded(text[start])[:1], ()) if start >= end else ()
            for name, pattern in candidates:
                if (found := pattern.match(text, start)) and _is_meant(name, found[0], is_prose):
                    end = found.end()
                    yield Hit(start, end, name, _in_case_of(found[0], name, self.table[name]))
                    break

    def of_value(self, value: str) -> str:
        for hit in reversed(list(self.hits(value))):
            value = value[: hit.start] + hit.replacement + value[hit.end :]
        return value

    def of_speaker(self, speaker: str) -> str:
        return self._speakers.get(_folded(speaker)) or self.of_value(speaker)


def _pattern(name: str) -> re.Pattern[str]:
    words = _WORD.findall(unicodedata.normalize("NFC", name))
    spelt = _BETWEEN_WORDS.join("".join(map(_spellings, word)) for word in words)
    after = r"\d" if name[-1].isdigit() else _LETTER
    return re.compile(rf"{spelt}(?:(?!{after})|{_HUMP})", re.IGNORECASE)


def _spellings(letter: str) -> str:
    forms = dict.fromkeys([letter, unicodedata.normalize("NFD", letter), _folded(letter)])
    return f"(?:{'|'.join(map(re.escape, filter(None, forms)))})"


def _is_meant(name: str, written: str, is_prose: bool) -> bool:
    if len(name) <= _LONGEST_CODE and written.islower():
        return name.islower()
    has_accents = _accents(written) == _accents(name)
    return not is_prose or has_accents or not written.islower()


def _in_case_of(written: str, name: str, replacement: str) -> str:
    if written.isupper() and not name.isupper():
        return replacement.upper()
    return replacement.lower() if written.islower() and not name.islower() else replacement


def _accents(text: str) -> int:
    return sum(map(bool, map(unicodedata.combining, unicodedata.normalize("NFD", text))))


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFD", text.casefold().replace("œ", "oe"))
    return "".join(_WORD.findall("".join(x for x in letters if not unicodedata.combining(x))))
