"""After a correction, what quoted a word that has gone quotes the one that took its place.

A correction may be a masking, so the old word stays nowhere. See `privacy/seal.py`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from glozz_io.cast.faults import SeenRows, fault_of
from glozz_io.cast.rows import rows_for
from glozz_io.document import CastRow, Document
from glozz_io.privacy.seal import checksums, seal_of, without_values_quoting, words_gone
from glozz_io.text.segmentation import WordIndex
from glozz_io.text.text_change import TextChange

_WORD = re.compile(r"[^\W_]+")


def requoted(before: Document, after: Document, change: TextChange) -> Document:
    """It fits its seal, since all its records have been moved."""
    if gone := words_gone(before, after):
        # The last one wins: that with the fewest words, which took in none of its neighbours.
        pairs = sorted(
            _replaced_words(before, after, change),
            key=lambda pair: (bool(pair[1]), -len(pair[1].split())),
        )
        respellings = {old.lower(): new for old, new in pairs if checksums(old) & gone}
        after = without_values_quoting(after, gone, _respeller(respellings))
    cast = rows_for(after, list(_consistent(after.cast)))
    after = replace(after, cast=cast)
    return replace(after, seal=seal_of(after))


def _replaced_words(
    before: Document, after: Document, change: TextChange
) -> Iterator[tuple[str, str]]:
    turns = WordIndex([(turn.start, turn.end) for turn in after.utterances])
    for turn in before.utterances:
        ranks = turns.touched(change.carry((turn.start, turn.end)))
        if turn.speaker and ranks:
            yield turn.speaker, after.utterances[ranks[0]].speaker or ""
    for start, end, words in change.replacements:
        old, new = _WORD.findall(before.text[start:end]), _WORD.findall(words)
        if len(old) == len(new):
            yield from zip(old, new, strict=True)
        yield before.text[start:end].strip(), " ".join(words.split())


def _respeller(respellings: dict[str, str]) -> Callable[[str], str]:
    longest_first = sorted(respellings, key=len, reverse=True)
    quoted = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)", re.I)

    def respelt(value: str) -> str:
        new = quoted.sub(lambda old: respellings.get(old[0].lower(), ""), value)
        return " ".join(new.split())

    return respelt


def _consistent(cast: list[CastRow]) -> Iterator[CastRow]:
    """A misheard name may have become one that the cast had already."""
    seen = SeenRows()
    return (row for row in cast if not (fault_of(row) or seen.contradiction([row], "")))
