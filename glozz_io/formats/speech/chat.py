"""Reading CLAN's CHAT files. Their codes stay in the text, as transcribers' marks."""

from __future__ import annotations

import re
from collections.abc import Iterator

from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.formats.speech.cues import Cue, document_of
from glozz_io.messages import N_

_TURN = re.compile(r"^\*(?:(?P<code>[^\s:]+):)?(?P<said>.*(?:\n(?![*%@]).*)*+)", re.MULTILINE)
_BULLET = re.compile("\x15[^\x15]*\x15")
_TIMES = re.compile(r"([0-9]{1,12})_([0-9]{1,12})-?\x15")
_END = re.compile(r"^@End\b", re.MULTILINE)


def read(source: Source) -> list[Document]:
    text = "\n".join(source.lines())
    if "@Begin" in text and not _END.search(text):
        raise source.error(
            text.rstrip().count("\n") + 1,
            N_(
                "has no @End, so it seems cut short. Copy it again, or add that line if it is "
                "whole."
            ),
        )
    return [document_of(_turns(text, source), source)]


def _turns(text: str, source: Source) -> Iterator[Cue]:
    for turn in _TURN.finditer(text):
        if not turn["code"]:
            line = text.count("\n", 0, turn.start()) + 1
            raise source.error(
                line, N_('this turn names no speaker. Begin it as "*CHI:", then a tab.')
            )
        times = [int(time) / 1000 for pair in _TIMES.findall(turn["said"]) for time in pair]
        yield Cue(_BULLET.sub(" ", turn["said"]), turn["code"], *times[:1], *times[-1:])
