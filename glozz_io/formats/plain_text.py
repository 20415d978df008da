"""Reading plain text, with or without "Name:" before each turn."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Set
from itertools import accumulate

from glozz_io.disk.source import Source
from glozz_io.document import Document, Utterance, unannotated
from glozz_io.messages import N_
from glozz_io.text.boilerplate import body_of
from glozz_io.text.segmentation import segmented, utterances_of

_STARRED_LINE = re.compile(r"^\*{4} ?\*\w", re.MULTILINE)


def read(source: Source) -> list[Document]:
    return [document_of("\n".join(source.lines()), source)]


def document_of(text: str, source: Source, known: Set[str] = frozenset()) -> Document:
    """`known` are the speakers that the file's own structure has shown."""
    source.options.limits.check_words(source.name, text)
    lines = utterances_of(text, source.options.speakers, source.options.unwrap, known)
    if not known:
        _note_doubtful_speakers(lines, source)
    if body_of(text) != (0, len(text)):
        source.note(N_("Project Gutenberg's header and licence are no part of its utterances"))
    if source.options.format != "text" and _STARRED_LINE.search(text):
        message = N_(
            "has lines of four stars, but is read as one text. For a document after each, "
            "save it as plain text that begins with one"
        )
        source.warn(None, message)
    document = segmented(source.stem, text, lines)
    document.annotated = unannotated()
    return document


def document_in_sections(parts: list[str], source: Source) -> Document:
    document = document_of("\n".join(parts), source)
    ends = list(accumulate(len(part) + 1 for part in parts))
    for utterance in document.utterances if parts[1:] else ():
        utterance.section = bisect_right(ends, utterance.start)
    return document


def _note_doubtful_speakers(lines: list[Utterance], source: Source) -> None:
    names = [line.speaker for line in lines if line.speaker and line.start_time is None]
    if names and len(names) == len(set(names)):
        source.note(
            N_(
                "took {names} as speakers. If they are not, give --no-speakers",
                names=", ".join(names),
            )
        )
