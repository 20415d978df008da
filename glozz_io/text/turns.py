"""What stands before a typed turn: "Léa :", "[00:00:05] Léa :" or "Léa (00:05):"."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from glozz_io.text.tokeniser import normalise

_TIME = r"[0-9]{1,3}(?::[0-5][0-9]){1,2}(?:[.,][0-9]{1,3})?"
_STAMP = rf"[\[(]{_TIME}(?:\s*(?:-->|[-–])\s*{_TIME})?[\])]"
_NAME_PART = r"[^\W_][\w.'’\u0300-\u036f-]{0,24}"
_PREFIX = re.compile(
    rf"(?P<before>(?:{_STAMP}|(?=[0-9]+:[0-9]+:){_TIME}|{_TIME}(?=[^:]{{1,60}}:))[\s-]*)?"
    rf"(?:(?!{_TIME})(?P<name>{_NAME_PART}(?:\s(?!{_TIME}){_NAME_PART}){{0,2}})"
    rf"(?:\s*(?P<after>{_STAMP}|(?<=\s){_TIME})\s?(?::\s*|$)|\s?:(?:\s+|$|(?=[^\W\d]))))?"
)
_CLAUSE = re.compile(
    r"(je|j'|tu|ils?|elles?|on|nous|vous|c'|ce|et|puis|mais|selon|pour|en|par)\b(?<!^)( |(?<='))."
    r"|\S+( \S+)? (dit|dis|(ajout|déclar|demand|expliqu|précis|cri|murmur|affirm|racont)(e|a|ait)"
    r"|répond(it)?|repr(it|end)|poursui(t|vit)|conclut|écri(t|vit))$",
    re.IGNORECASE,
)
_HEADINGS = frozenset("titre date lieu durée note nb ps attention remarque source objet".split())
_MOST_STRANGERS = 3
"""More names than this, none of which comes back, are headlines."""


@dataclass
class Prefix:
    """The start of a line that was not said."""

    length: int
    speaker: str | None
    start_time: float | None
    end_time: float | None


def speaker_prefixes(lines: list[str]) -> list[Prefix | None]:
    """For each line. Names count as speakers only if the text as a whole is a dialogue."""
    found = [_PREFIX.match(line) for line in lines]
    counts = Counter(m["name"] for m in found if m and m["name"])
    names = {name for name, count in counts.items() if _is_name(name, count)}
    turns = [m for m in found if m and m["name"] in names]
    is_timed = any(m["before"] or m["after"] for m in turns)
    # Names that come back are speakers, even where long turns are wrapped over many lines.
    is_dialogue = len(turns) >= 2 * len(names) or (
        2 * len(turns) >= len(lines)
        and len(turns) >= 2
        and (len(names) <= _MOST_STRANGERS or len(turns) > len(names))
    )
    return [_prefix(m, names if is_dialogue or is_timed else set()) if m else None for m in found]


def _is_name(name: str, count: int) -> bool:
    words = name.split()
    if _CLAUSE.match(normalise(name)) or name.lower() in _HEADINGS:
        return False
    return len(words) < 3 or count > 1 or not words[-1].islower()


def _prefix(match: re.Match[str], names: set[str]) -> Prefix | None:
    is_named = match["name"] in names
    stamp = match["before"] or (match["after"] if is_named else None) or ""
    start, end, *_ = [*map(_seconds, re.findall(_TIME, stamp)), None, None]
    if is_named:
        return Prefix(match.end(), normalise(match["name"]), start, end)
    return Prefix(match.end("before"), None, start, end) if stamp else None


def _seconds(time: str) -> float:
    parts = reversed(time.replace(",", ".").split(":"))
    return sum(float(part) * 60**rank for rank, part in enumerate(parts))
