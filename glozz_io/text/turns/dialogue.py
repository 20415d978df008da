"""Who says what in a text's lines."""

from __future__ import annotations

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass

from glozz_io.text.tokeniser import normalise
from glozz_io.text.turns.evidence import NEARLY_ALL, Judge
from glozz_io.text.turns.headings import Layout, skip_gap
from glozz_io.text.turns.messages import is_chat, messages_in
from glozz_io.text.turns.names import LONGEST, Likeness, is_division, likeness
from glozz_io.text.turns.times import Stamp, cue_times, stamp_at

_OVERLAP = re.compile(
    rf"(?<!:)//\s*(?P<name>[^:/]{{1,{LONGEST}}}?)\s*:\s*(?P<words>(?:[^/]|/(?!/))*)(?://)?"
)
_DIRECTION = re.compile(r"[_*]?[(\[].*[)\]]\.?[_*]?")


@dataclass
class Said:
    """A stretch of one line."""

    line: int
    start: int
    end: int
    speaker: str | None
    stamp: Stamp | None = None


def said_in(
    lines: list[str], cues: Set[int] | None = None, known: Set[str] = frozenset()
) -> Iterator[Said]:
    """The lines have no space at either end. `cues` are those that begin a subtitle, if any do."""
    if is_chat(lines):
        yield from (Said(*message) for message in messages_in(lines))
        return
    stamps = _lone_stamps(lines) if cues is None else {}
    after_times = {n + 1 for n, stamp in stamps.items() if stamp.stop == len(lines[n])}
    headings = Judge(lines, after_times if cues is None else cues, cues is None).headings(known)
    is_play = any(heading.layout is Layout.PLAY for heading in headings.values())
    speaker, waiting = None, None
    for number, line in enumerate(lines):
        start = 0
        if heading := headings.get(number):
            speaker, start, waiting = heading.name, heading.stop, heading.stamp or waiting
        elif stamp := stamps.get(number):
            start, waiting = skip_gap(line, stamp.stop), stamp
        elif line.isdecimal() and number + 1 in stamps and cue_times(lines[number + 1]):
            continue  # a subtitle's number
        elif is_play and is_division(line):
            speaker = None
        if start < len(line):
            is_direction = is_play and not heading and _DIRECTION.fullmatch(line)
            whole = Said(number, start, len(line), None if is_direction else speaker, waiting)
            yield from with_overlaps(line, whole) if speaker and "//" in line else [whole]
            waiting = None


def with_overlaps(line: str, turn: Said) -> Iterator[Said]:
    """In "oui //Tom: non // bon", Tom speaks during the turn, which then goes on."""
    pieces, position = [], turn.start
    for found in _OVERLAP.finditer(line, turn.start, turn.end):
        if likeness(found["name"]) >= Likeness.SHORT:
            pieces.append((position, found.start(), turn.speaker))
            pieces.append((*found.span("words"), normalise(found["name"])))
            position = found.end()
    stamp = turn.stamp
    for start, end, speaker in [*pieces, (position, turn.end, turn.speaker)]:
        if words := line[start:end].strip():
            first = line.index(words, start)
            yield Said(turn.line, first, first + len(words), speaker, stamp)
            stamp = None


def _lone_stamps(lines: list[str]) -> dict[int, Stamp]:
    """The times that begin a line. Bare minutes count if they fill lines, or begin most."""
    found = {n: stamp for n, line in enumerate(lines) if (stamp := stamp_at(line))}
    filling = {n for n, stamp in found.items() if stamp.stop == len(lines[n])}
    are_usual = len(found) > 1 and len(found) >= NEARLY_ALL * len(lines)
    return {
        n: stamp
        for n, stamp in found.items()
        if stamp.is_sure or are_usual or (n in filling and len(filling) > 1)
    }
