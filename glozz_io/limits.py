"""The sizes above which input is refused, each with the option that raises it."""

from __future__ import annotations

import re
import sys
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

from glozz_io.errors import FormatError
from glozz_io.messages import N_

MEGABYTE = 1 << 20
PARTS_OF_A_WORD = 45
_PIECE = 1 << 16
_WORD = re.compile(r"[^\w\s]{0,2}\w{1,40}(?:['’\u0300-\u036f-]\w{1,40}){0,3}[^\w\s]{0,3}|\S{1,3}")


@dataclass(frozen=True)
class Limits:
    """How large an input may be: in words, in megabytes on disk and unpacked, and in XML depth."""

    words: int = 200_000
    megabytes: int = 256
    unpacked_megabytes: int = 2048
    depth: int = 256

    def check_size(self, name: str, size: int) -> None:
        if size > self.megabytes * MEGABYTE:
            raise FormatError(
                N_(
                    "{name}: larger than the limit of {megabytes} MB. Raise it with --max-mb.",
                    name=name,
                    megabytes=self.megabytes,
                )
            )

    def read(self, name: str, stream: BinaryIO) -> bytes:
        """Piece by piece, since a pipe has no size to check beforehand."""
        pieces, size = [], 0
        while piece := stream.read(_PIECE):
            pieces.append(piece)
            self.check_size(name, size := size + len(piece))
        return b"".join(pieces)

    def check_words(self, name: str, text: str) -> None:
        """Text without spaces has words too: a word ends at punctuation, or after 40 letters."""
        if len(text) <= self.words:
            return
        words = 0
        # What comes again is counted once, which is several times as fast.
        for piece, times in Counter(text.split(maxsplit=self.words)).items():
            words += times * sum(1 for _ in islice(_WORD.finditer(piece), self.words + 1))
            self.check_count(name, words)

    def check_parts(self, name: str, parts: int) -> None:
        """Of a file's lines, tags or values, each of which takes far more memory than disk."""
        if parts > PARTS_OF_A_WORD * max(self.words, Limits.words):
            raise FormatError(
                N_(
                    "{name}: holds more than a document at the limit of {words:,} words could. "
                    "Split it, or raise the limit with --max-words.",
                    name=name,
                    words=self.words,
                )
            )

    def check_markup(self, name: str, xml: bytes) -> None:
        """Before it is parsed."""
        self.check_parts(name, xml.count(b"<") + 2 * xml.count(b"="))

    def check_json(self, name: str, json: bytes) -> None:
        """Before it is parsed."""
        self.check_parts(name, json.count(b",") // 2 + json.count(b"[") + json.count(b"{"))

    def check_count(self, name: str, words: int) -> None:
        if words > self.words:
            raise FormatError(
                N_(
                    "{name}: longer than the limit of {words:,} words. Split the document, or "
                    "raise the limit with --max-words.",
                    name=name,
                    words=self.words,
                )
            )


CHECKED_ON_ARRIVAL = Limits(words=sys.maxsize)
"""For reading again what was let in before, perhaps under a higher limit."""
