"""Reading Praat's TextGrid. Long or short, it is the same numbers and strings, in one order."""

from __future__ import annotations

import re
from collections.abc import Iterator

from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.formats.speech.cues import Cue, document_of
from glozz_io.formats.speech.tier import Tier
from glozz_io.formats.speech.tiers import speech_of
from glozz_io.messages import N_

_VALUE = re.compile(
    r'"(?P<string>(?:[^"]|"")*+)"|(?<![^\s=])(?P<number>[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?)(?!\S)|!.*'
)
"""Labels such as `item [2]:` hold neither, and "!" begins a comment."""
_PARTS = 6
"""What an interval weighs in memory."""
_REMEDY = N_("If it was cut short, copy it again. Or open it in Praat, and save it as a text file.")


def read(source: Source) -> list[Document]:
    if "ooTextFile" not in source.head:
        raise source.error(
            1, N_("does not begin as a TextGrid in text does. {remedy}", remedy=_REMEDY)
        )
    return [document_of(speech_of(list(_Grid(source).tiers()), source)[0], source)]


class _Grid:
    """A file's values, taken one by one."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._values = (found for found in _VALUE.finditer(source.text) if found.lastgroup)

    def tiers(self) -> Iterator[Tier]:
        self._skip("string", "string", "number", "number")
        intervals = 0
        for _ in range(int(self._number())):
            kind, name = self._next("string"), self._next("string")
            self._skip("number", "number")
            intervals += (count := int(self._number()))
            self.source.options.limits.check_parts(self.source.name, _PARTS * intervals)
            if kind == "IntervalTier":
                yield Tier(name, [self._interval() for _ in range(count)])
            else:
                for _ in range(count):
                    self._skip("number", "string")
        if next(self._values, None):
            raise self.source.error(
                None, N_("holds more than it says that it does. {remedy}", remedy=_REMEDY)
            )

    def _interval(self) -> Cue:
        start, end = self._number(), self._number()
        text = self._next("string")
        self.source.options.limits.check_words(self.source.name, text)
        return Cue(text.replace('""', '"'), None, start, end)

    def _number(self) -> float:
        written = self._next("number")
        try:
            return min(max(float(written), -1e15), 1e15)
        except ValueError as error:
            raise self.source.error(
                None, N_('"{written}" is no number. {remedy}', written=written[:20], remedy=_REMEDY)
            ) from error

    def _skip(self, *kinds: str) -> None:
        for kind in kinds:
            self._next(kind)

    def _next(self, kind: str) -> str:
        found = next(self._values, None)
        if found is None or found.lastgroup != kind:
            line = self.source.text.count("\n", 0, found.start() if found else -1) + 1
            raise self.source.error(
                line,
                N_(
                    "is not a whole TextGrid: a {kind} is missing. {remedy}",
                    kind=kind,
                    remedy=_REMEDY,
                ),
            )
        return found[kind]
