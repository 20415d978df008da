"""Times as transcripts write them: 0:05, [00:00:05.3], or 0:0:5.320 --> 0:0:7.0."""

from __future__ import annotations

import re
from typing import NamedTuple

_LOOSE = r"[0-9]{1,3}(?::[0-9]{1,2}){1,2}(?:[.,][0-9]{1,6})?"
_PADDED = r"[0-9]{1,3}(?::[0-5][0-9]){1,2}(?:[.,][0-9]{1,6})?(?![0-9])"
_UNTIL = r"\s*(?:-{1,2}>|[-–—→])\s*"
_BRACKETED = re.compile(rf"[\[(]\s*({_LOOSE})(?:{_UNTIL}({_LOOSE}))?\s*[\])]")
_CUE = re.compile(rf"({_LOOSE})\s*-->\s*({_LOOSE})(?:\s+[a-zA-Z0-9]+:\S+)*")
_BARE = re.compile(rf"({_PADDED})(?:(?:{_UNTIL}|\t)({_PADDED}))?")


class Stamp(NamedTuple):
    """In seconds."""

    start: float
    end: float | None
    stop: int
    """Where it ends in its line."""
    is_sure: bool
    """A bare 10:30 may be words that somebody said."""


def stamp_at(line: str, position: int = 0) -> Stamp | None:
    for pattern in (_BRACKETED, _CUE, _BARE):
        if found := pattern.match(line, position):
            is_sure = pattern is not _BARE or found[1].count(":") == 2
            end = seconds(found[2]) if found[2] else None
            return Stamp(seconds(found[1]), end, found.end(), is_sure)
    return None


def cue_times(line: str) -> Stamp | None:
    """Of a line that is a subtitle's two times, with its settings if it has any."""
    return stamp_at(line) if _CUE.fullmatch(line) else None


def seconds(time: str) -> float:
    parts = reversed(time.replace(",", ".").split(":"))
    return round(sum(float(part) * 60**rank for rank, part in enumerate(parts)), 6)
