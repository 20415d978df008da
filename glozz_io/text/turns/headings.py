"""What may head a turn, judging by its line alone. `evidence.py` says which do."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from glozz_io.text.tokeniser import normalise
from glozz_io.text.turns.names import LONGEST, Likeness, likeness
from glozz_io.text.turns.times import Stamp, stamp_at

_GAP = re.compile(r"[\s|–—-]*")
_SPACE = re.compile(r"\s*")
_COLON = re.compile(r"\s*:(?:\s+|$|(?=[^\W\d]|[\[(«]))")
_UP_TO_COLON = re.compile(rf"[^:\t]{{1,{LONGEST}}}?(?=\s*:)")
_BEFORE_A_TIME = re.compile(rf"[^:\t]{{1,{LONGEST}}}?(?=\s*[\[(]\s*\d+:\d|\s[\s|–—-]*\d+:\d)")
_IN_SQUARE = rf"\[((?:[^\[\]]|\[[^\[\]]{{1,{LONGEST}}}\]){{1,{LONGEST}}})\]"
_IN_ROUND = rf"\(((?:[^()]|\([^()]{{1,{LONGEST}}}\)){{1,{LONGEST}}})\)"
_IN_BRACKETS = re.compile(f"{_IN_SQUARE}|{_IN_ROUND}")
_CELL = re.compile(rf"([^\t]{{1,{LONGEST}}})\t\s*")
_CAPITALS = r"[^\Wa-zà-ÿœ_](?:[^\Wa-zà-ÿœ_]|[\u0300-\u036f'’-]){0,29}"
_CHARACTER = re.compile(rf"(?:M\.\s|Mme\s|Mlle\s)?{_CAPITALS}(?:\s{_CAPITALS}){{0,5}}(?![\w'’])")
_DIRECTION = re.compile(r",\s+_?[a-zà-ÿ][^.:!?—–]{0,200}|\s*\([^()]{1,200}\)")
_CUE_TO_SPEAK = re.compile(r"\s*\.?_?\s*(?:(?:[—–]|--?(?=\s))\s*|$)|\._?\s+(?=[^\Wa-zà-ÿ])")


class Layout(Enum):
    COLON = auto()
    """Léa : bonjour"""
    TIMED = auto()
    """Léa 0:05, or [Léa] 10:02:11"""
    BRACKETS = auto()
    """[Léa] bonjour"""
    PLAY = auto()
    """LÉA, à part. — Bonjour"""
    CELL = auto()
    """Léa, a tab, and bonjour"""
    ALONE = auto()
    """Léa, on a line of her own"""


@dataclass(frozen=True)
class Heading:
    """A name, and where the words begin after it."""

    name: str
    layout: Layout
    stop: int
    stamp: Stamp | None = None

    @cached_property
    def likeness(self) -> Likeness:
        return likeness(self.name)


def heading_of(line: str) -> Heading | None:
    """Its time may come before the name, after it, or after its colon."""
    before = stamp_at(line)
    start = skip_gap(line, before.stop) if before else 0
    for layout in _LAYOUTS:
        if (found := layout(line, start)) and found.likeness:
            found = replace(found, name=" ".join(normalise(found.name).split()))
            return replace(found, stamp=before) if before else _with_time_after(line, found)
    return None


def skip_gap(line: str, position: int) -> int:
    """Past what parts a time from the rest. A dash that touches its word belongs to the word."""
    gap = _GAP.match(line, position)
    assert gap is not None
    return gap.end() - len(gap[0]) + len(gap[0].rstrip("-"))


def _in_brackets(line: str, start: int) -> Heading | None:
    if not (found := _IN_BRACKETS.match(line, start)) or stamp_at(line, start):
        return None
    name, stop = (found[1] or found[2]).strip(), _skip_space(line, found.end())
    if colon := _COLON.match(line, found.end()):
        return Heading(name, Layout.COLON, colon.end())
    return _timed(line, name, stop) or Heading(name, Layout.BRACKETS, stop)


def _before_a_time(line: str, start: int) -> Heading | None:
    found = _BEFORE_A_TIME.match(line, start)
    return _timed(line, found[0], skip_gap(line, found.end())) if found else None


def _timed(line: str, name: str, position: int) -> Heading | None:
    if not (stamp := stamp_at(line, position)):
        return None
    if colon := _COLON.match(line, stamp.stop):
        return Heading(name, Layout.COLON, colon.end(), stamp)
    stop = skip_gap(line, stamp.stop)
    is_heading = stop == len(line) or stamp.is_sure or line[stamp.stop] == "\t"
    return Heading(name, Layout.TIMED, stop, stamp) if is_heading else None


def _before_a_colon(line: str, start: int) -> Heading | None:
    name = _UP_TO_COLON.match(line, start)
    colon = name and _COLON.match(line, name.end())
    return Heading(name[0], Layout.COLON, colon.end()) if name and colon else None


def _in_a_play(line: str, start: int) -> Heading | None:
    if not (name := _CHARACTER.match(line, start)) or not re.search(r"[^\W\d]", name[0]):
        return None
    direction = _DIRECTION.match(line, name.end())
    position = (direction or name).end()
    cue = _CUE_TO_SPEAK.match(line, position) or (direction and _COLON.match(line, position))
    return Heading(name[0], Layout.PLAY, cue.end()) if cue and name[0][1:] else None


def _in_a_cell(line: str, start: int) -> Heading | None:
    found = _CELL.match(line, start)
    return Heading(found[1], Layout.CELL, found.end()) if found else None


def _alone(line: str, start: int) -> Heading | None:
    is_short = 0 < len(line) - start <= LONGEST and line[-1] not in ".?!…,;"
    return Heading(line[start:], Layout.ALONE, len(line)) if is_short else None


def _with_time_after(line: str, heading: Heading) -> Heading:
    stamp = None if heading.stamp else stamp_at(line, heading.stop)
    if stamp and (stamp.is_sure or line[stamp.stop : stamp.stop + 1] == "\t"):
        return replace(heading, stop=skip_gap(line, stamp.stop), stamp=stamp)
    return heading


def _skip_space(line: str, position: int) -> int:
    space = _SPACE.match(line, position)
    return space.end() if space else position


_LAYOUTS: list[Callable[[str, int], Heading | None]] = [
    _in_brackets,
    _before_a_time,
    _in_a_play,
    _before_a_colon,
    _in_a_cell,
    _alone,
]
