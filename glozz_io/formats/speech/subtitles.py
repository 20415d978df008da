"""Reading what a speech recogniser writes: SRT, WebVTT, or Whisper's JSON."""

from __future__ import annotations

import html
import json
import re

import msgspec

from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.formats.speech.cues import Cue, as_sentences, document_of
from glozz_io.text.turns import speaker_prefixes

_VOICE = re.compile(r"<v(?:\.[\w.]+)?\s+([^<>]+)>|\[(SPEAKER[ _]?\w+)\]:?", re.IGNORECASE)
_TAG = re.compile(r"</?(?:[biuvc]|font|lang|ruby|rt)\b[^<>]*>|<[\d:.]+>")
_VTT_CUE = re.compile(r"^.*-->.*(?:\n.+)*", re.MULTILINE)


class _Segment(msgspec.Struct):
    """One of Whisper's. WhisperX adds the speaker."""

    text: str
    start: float | None = None
    end: float | None = None
    speaker: str | None = None


class _Recognition(msgspec.Struct):
    """Whisper's whole result."""

    segments: list[_Segment]


def read_whisper(source: Source) -> list[Document]:
    try:
        # Whisper can write NaN, which is not JSON, and which only Python's own parser takes.
        segments = msgspec.convert(json.loads(source.text), _Recognition).segments
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        message = f"is not as Whisper writes it ({error}). Copy it again, or give its .srt file."
        raise source.error(None, message) from error
    cues = (Cue(s.text, s.speaker, s.start, s.end) for s in segments)
    return [document_of(as_sentences(cues), source)]


def read(source: Source) -> list[Document]:
    from pysubs2 import SSAFile

    text, kind = "\n".join(source.lines()), "vtt" if "WEBVTT" in source.head[:20] else "srt"
    if kind == "vtt":  # the library would take notes and the names of cues for speech
        text = "\n\n".join(_VTT_CUE.findall(text))
    events = SSAFile.from_string(text, kind, keep_html_tags=True)
    if (missed := text.count("-->") - len(events)) > 0:
        source.leave_out(None, f"{missed} cues have times that cannot be read")
    cues, speaker = [], None
    for event in events:
        first, *voiced = _VOICE.split(event.plaintext)
        names = [a or b for a, b in zip(voiced[::3], voiced[1::3], strict=True)]
        for name, said in zip([None, *names], [first, *voiced[2::3]], strict=True):
            speaker = name.strip() if name else speaker
            if plain := " ".join(html.unescape(_TAG.sub("", said)).split()):
                cues.append(Cue(plain, speaker, event.start / 1000, event.end / 1000))
    if speaker is None and source.options.speakers:
        for cue, prefix in zip(cues, speaker_prefixes([c.text for c in cues]), strict=True):
            if prefix and prefix.speaker:
                cue.text, speaker = cue.text[prefix.length :], prefix.speaker
            cue.speaker = speaker
    return [document_of(as_sentences(cues), source)]
