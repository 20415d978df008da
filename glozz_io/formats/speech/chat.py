"""Reading CLAN's CHAT files. Their codes stay in the text, as transcribers' marks."""

from __future__ import annotations

import re

from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.formats.speech.cues import Cue, document_of

_TIMES = re.compile("\x15[^\x15]*\x15")
_TURN = re.compile(r"^\*", re.MULTILINE)


def read(source: Source) -> list[Document]:
    from pylangacq import CHAT

    text = "\n".join(source.lines())
    try:
        chat = CHAT.from_strs([text], mor_tier=None, gra_tier=None, strict=False)
    except ValueError as error:
        raise source.error(None, f"is not valid CHAT ({error}). Check it in CLAN.") from error
    cues = []
    for turn in chat.utterances():
        if turn.participant and turn.tiers:
            said = _TIMES.sub(" ", turn.tiers[turn.participant])
            start, end = (t / 1000 for t in turn.time_marks) if turn.time_marks else (None, None)
            cues.append(Cue(said, turn.participant, start, end))
    if (missed := len(_TURN.findall(text)) - len(cues)) > 0:
        source.leave_out(None, f'{missed} lines that begin with "*" are no CHAT turns; left out')
    return [document_of(cues, source)]
