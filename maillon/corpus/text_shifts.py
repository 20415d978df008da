"""How corrections have shifted each text, so that an edit made before them can still be undone.

The log has places and checksums, and no word, since a correction may be a masking.
"""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

import msgspec

from glozz_io import Document
from glozz_io.privacy.seal import words_gone
from glozz_io.text.text_change import Replacement, TextChange
from recommender.store.records import digest


class Shift(msgspec.Struct):
    """From the text that has one hash to the text that has the other."""

    before: str
    after: str
    replacements: list[tuple[int, int, int]]
    """The start and end of each, and the length of its new words."""
    words_gone: set[int]

    @property
    def change(self) -> TextChange:
        return TextChange(Replacement(a, b, "x" * length) for a, b, length in self.replacements)


class TextShifts:
    """Those of a corpus, from its first edit on."""

    def __init__(self, history: Path) -> None:
        self._path = history / "shifts.jsonl"

    def add(self, before: Document, after: Document, change: TextChange) -> None:
        if before.text == after.text:
            return
        places = [(start, end, len(words)) for start, end, words in change.replacements]
        shift = Shift(digest(before.text), digest(after.text), places, words_gone(before, after))
        # The correction is saved, whatever happens here. With no edit yet, there is no folder.
        with suppress(OSError), self._path.open("ab") as log:
            log.write(b"\n" + msgspec.json.encode(shift))

    def since(self, text: str) -> dict[str, list[Shift]]:
        """By the hash of each text that came of the one with this hash, what leads to it."""
        routes: dict[str, list[Shift]] = {text: []}
        for line in self._path.read_bytes().split() if self._path.exists() else []:
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                shift = msgspec.json.decode(line, type=Shift)
                if shift.before in routes:
                    routes.setdefault(shift.after, [*routes[shift.before], shift])
        return routes
