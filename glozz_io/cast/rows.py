"""A corpus's cast, and each document's part of it.

A document keeps only the rows that concern it, so that no file holds the names of another.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from glozz_io.cast.wordings import Wording, wording_of, wording_of_words
from glozz_io.chains.relations import words_of
from glozz_io.document import CastRow, Document
from glozz_io.text.tokeniser import normalise, tokenise
from glozz_io.text.whole_words import mended


class Cast:
    """Looks wordings up. A character's name is a wording too, unless a row says otherwise."""

    def __init__(self, rows: Sequence[CastRow]) -> None:
        named = [CastRow(row.character, row.character, row.number) for row in rows if row.character]
        self.rows: dict[Wording, CastRow] = {
            wording_of(row.wording): row for row in (*named, *rows)
        }
        self.numbers = {row.character: row.number for row in named}
        """By character."""

    def row_of(self, words: str) -> CastRow | None:
        return self._unless_common(self.rows.get(wording_of(words)), words)

    def row_of_words(self, words: Sequence[str]) -> CastRow | None:
        """They have been normalised."""
        return self._unless_common(self.rows.get(wording_of_words(words)), " ".join(words))

    @staticmethod
    def _unless_common(row: CastRow | None, words: str) -> CastRow | None:
        """A "pierre" is not Pierre, though "Le roi" is the king."""
        is_name = row and words_of(row.wording)[-1][0].isupper()
        return None if is_name and words.islower() else row


def numbered(rows: Iterable[tuple[str, str]]) -> list[CastRow]:
    """From each wording and its character. Characters are numbered as they come."""
    numbers = {"": 0}
    return [CastRow(words, name, numbers.setdefault(name, len(numbers))) for words, name in rows]


def rows_for(document: Document, cast: Sequence[CastRow]) -> list[CastRow]:
    """Those whose words its text has, and one for each other character that it names."""
    if not cast:
        return []
    text = normalise(mended(document.text))
    spelt = {text[start:end] for start, end in tokenise(text)}
    present = {part for word in spelt for part in wording_of(word)}

    def is_in_text(words: str) -> bool:
        wording = wording_of(words)
        return present.issuperset(wording[1:] if wording[0] in ("le", "les") else wording)

    rows = [row for row in cast if is_in_text(row.wording)]
    names = {entity.name for entity in document.entities}
    names |= {entity.name for entity in document.stored_entities}
    listed = {row.character for row in rows}
    whole = Cast(cast)
    for name, number in whole.numbers.items():
        if name in listed:
            continue
        if whole.rows[wording_of(name)].character != name:  # as a wording, it is somebody else
            rows += [row for row in cast if row.character == name and name in names][:1]
        elif name in names or is_in_text(name):
            rows.append(CastRow(name, name, number))
    return rows


def joined(parts: Iterable[CastRow]) -> list[CastRow]:
    """Several documents' rows, as one cast again. Where two give a wording, the first is right."""
    rows: dict[Wording, CastRow] = {}
    for row in parts:
        rows.setdefault(wording_of(row.wording), row)
    return sorted(rows.values(), key=lambda row: (not row.character, row.number))
