"""From timed stretches of speech to a document."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from glozz_io.disk.source import Source
from glozz_io.document import Document, Utterance, unannotated
from glozz_io.messages import N_
from glozz_io.text.segmentation import segmented

LONGEST_PAUSE = 2.0
"""In seconds. A longer one ends a sentence that has no punctuation."""
_LATEST = 1e9
"""No recording is that long, so such a time is none."""
_SENTENCE_END = re.compile(r"""(?<!\bM)(?<!\b[MD]r)(?<!\.)[.?!][\s»"”)]*$""")


@dataclass
class Cue:
    """What one speaker said, from one time to another, in seconds."""

    text: str
    speaker: str | None = None
    start: float | None = None
    end: float | None = None


def document_of(cues: Iterable[Cue], source: Source) -> Document:
    """One utterance a line."""
    lines: list[str] = []
    utterances, start = [], 0
    for cue in cues:
        if line := " ".join(cue.text.split(maxsplit=source.options.limits.words)):
            times = [
                t if t is not None and 0 <= t < _LATEST else None for t in (cue.start, cue.end)
            ]
            utterances.append(
                Utterance(start, start + len(line), cue.speaker or None, times[0], times[1])
            )
            lines.append(line)
            start += len(line) + 1
            source.options.limits.check_count(source.name, len(lines))
    if not lines:
        raise source.error(None, N_("holds no transcribed speech. Is this the right file?"))
    source.options.limits.check_words(source.name, text := "\n".join(lines))
    document = segmented(source.stem, text, utterances)
    document.annotated = unannotated()
    return document


def as_sentences(cues: Iterable[Cue], longest_pause: float = LONGEST_PAUSE) -> list[Cue]:
    """A cue often ends inside a sentence, and so inside a mention."""
    groups: list[list[Cue]] = []
    for cue in cues:
        last = groups[-1][-1] if groups else None
        if (
            last is None
            or last.speaker != cue.speaker
            or (cue.start or 0) - (last.end or 0) > longest_pause
            or _SENTENCE_END.search(last.text[-12:])
        ):
            groups.append([])
        groups[-1].append(cue)
    return [replace(g[0], text=" ".join(c.text for c in g), end=g[-1].end) for g in groups]
