"""A reading is what one annotator's text has at a disputed place. It may run over several turns."""

from __future__ import annotations

import re

THROUGHOUT = "throughout"
"""In the `feature` of a vote on a speaker: they have another name in all of their turns."""
_NEW_TURN = re.compile(r"\n([^\t\n]*)\t")


def new_turn(speaker: str) -> str:
    return f"\n{speaker}\t"


def turns_in(reading: str) -> tuple[str, list[tuple[str, str]]]:
    """The words that go on with a turn, and then the speaker and words of each new one."""
    first, *others = _NEW_TURN.split(reading)
    return first, list(zip(others[::2], others[1::2], strict=True))


def shown(reading: str, longest: int = 160) -> str:
    words = _NEW_TURN.sub(lambda turn: f" ¶ {turn[1]}: " if turn[1] else " ¶ ", reading).strip()
    half = longest // 2
    return words if len(words) <= longest else f"{words[:half]} … {words[-half:]}"
