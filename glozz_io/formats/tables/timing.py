"""The time in a cell, as people type it and as editing programs write it."""

from __future__ import annotations

import re

from glozz_io.text.turns.times import seconds, stamp_at

_NUMBER = re.compile(r"-?[0-9]{1,12}(?:[.,][0-9]{1,20})?")
_FRAMES = re.compile(r"([0-9]{1,2}[:;][0-9]{2}[:;][0-9]{2})[:;]([0-9]{2})")
_FRAMES_A_SECOND = 25
_WITH_UNITS = re.compile(
    r"(?:([0-9]{1,2}) ?h ?)?(?:([0-9]{1,3}) ?(?:min|mn|m|['’′]) ?)?"
    r"(?:(?(2)|(?=[0-9.,]+ ?[^0-9., ]))([0-9]{1,5}(?:[.,][0-9]{1,6})?) ?(?:sec|s|[\"”″]|['’]{2})?)?"
)
"""1 min 05, 1'05", 12 s, and not 1h05."""


def time_in(cell: str) -> float | None:
    """In seconds, unless it is a bare number. Of a stretch, it is the start."""
    if _NUMBER.fullmatch(cell):
        return seconds(cell)
    if frames := _FRAMES.fullmatch(cell):
        return seconds(frames[1].replace(";", ":")) + int(frames[2]) / _FRAMES_A_SECOND
    if (found := _WITH_UNITS.fullmatch(cell)) and (found[2] or found[3]):
        return seconds(":".join(found.groups("0")))
    stamp = stamp_at(cell)
    return stamp.start if stamp and stamp.stop == len(cell) else None


def end_in(cell: str) -> float | None:
    """Of a stretch, such as "0:05 - 0:09"."""
    stamp = stamp_at(cell)
    return stamp.end if stamp and stamp.stop == len(cell) else None
