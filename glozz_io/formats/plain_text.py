"""Reading plain text, with or without "Name:" before each turn."""

from __future__ import annotations

import re

from glozz_io.document import Document, Utterance, unannotated
from glozz_io.files.source import Source
from glozz_io.text.segmentation import segmented, split_lines, unwrapped

_WRAPPED = re.compile(r"^.{50,100}[\w,] *\n *[a-zà-ÿ]", re.MULTILINE)
_SENTENCE_END = re.compile(r"\w[.?!] [A-ZÀ-Ý]")


def read(source: Source) -> list[Document]:
    return [document_of("\n".join(source.lines()), source)]


def document_of(text: str, source: Source) -> Document:
    source.options.limits.check_words(source.name, text)
    lines = split_lines(text, source.options.speakers)
    _note_doubtful_speakers(lines, source)
    if source.options.unwrap:
        lines = unwrapped(text, lines)
    elif 5 * len(_WRAPPED.findall(text)) >= len(lines) and _SENTENCE_END.search(text):
        source.note(
            "its lines look wrapped, and no mention crosses a line end. --unwrap joins them"
        )
    document = segmented(source.stem, text, lines)
    document.annotated = unannotated()
    return document


def _note_doubtful_speakers(lines: list[Utterance], source: Source) -> None:
    names = [line.speaker for line in lines if line.speaker and line.start_time is None]
    if names and len(names) == len(set(names)):
        source.note(f"took {', '.join(names)} as speakers. If they are not, give --no-speakers")
