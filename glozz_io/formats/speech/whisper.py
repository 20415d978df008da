"""Reading the JSON of Whisper, of WhisperX and of whisper.cpp."""

from __future__ import annotations

import json

import msgspec

from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.formats.speech.cues import Cue, as_sentences, document_of
from glozz_io.messages import N_


class _Offsets(msgspec.Struct):
    """whisper.cpp's, in milliseconds."""

    start: float = msgspec.field(name="from")
    end: float = msgspec.field(name="to")


class _Segment(msgspec.Struct):
    """WhisperX adds the speaker, and so does whisper.cpp for a recording in stereo."""

    text: str
    start: float | None = None
    end: float | None = None
    offsets: _Offsets | None = None
    speaker: str | int | None = None

    def cue(self) -> Cue:
        speaker = None if self.speaker in (None, "?") else str(self.speaker)
        if self.offsets:
            return Cue(self.text, speaker, self.offsets.start / 1000, self.offsets.end / 1000)
        return Cue(self.text, speaker, self.start, self.end)


class _Recognition(msgspec.Struct):
    """A whole result."""

    segments: list[_Segment] = []
    transcription: list[_Segment] = []


def read(source: Source) -> list[Document]:
    try:
        # Whisper can write NaN, which is not JSON, and which only Python's own parser takes.
        result = msgspec.convert(json.loads(source.json()), _Recognition)
        segments = result.segments or result.transcription
        source.options.limits.check_words(source.name, " ".join(s.text for s in segments))
        cues = [segment.cue() for segment in segments]
        "".join(f"{cue.speaker}{cue.text}" for cue in cues).encode()  # no half of a character
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        message = N_(
            "is not as Whisper writes it ({error}). Copy it again, or give its .srt file.",
            error=error,
        )
        raise source.error(None, message) from error
    return [document_of(as_sentences(cues), source)]
