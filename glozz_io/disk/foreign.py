"""Saying what a file is, when it is none that Maillon reads."""

from __future__ import annotations

import re

_AS_TEXT = "Save it as .docx, .odt or plain text."
_OPEN_DOCUMENT = rb"PK\x03\x04.{26}mimetypeapplication/vnd.oasis.opendocument."
_KINDS = (
    (rb"%PDF", "a PDF", "Copy its text into a .txt file."),
    (rb"\xd0\xcf\x11\xe0", "an old Word or Excel file", "Save it as .docx or .xlsx."),
    (rb"\{\\rtf", "an RTF file", _AS_TEXT),
    (_OPEN_DOCUMENT + b"spreadsheet", "an OpenDocument spreadsheet", "Save it as .xlsx or CSV."),
    (_OPEN_DOCUMENT + b"(?!text)", "a slide show or a drawing", _AS_TEXT),
    (rb"RIFF|ID3|OggS|fLaC|\xff\xfb|.{4}ftyp", "a recording", "Give its transcript."),
    (rb"\x89PNG|\xff\xd8\xff", "an image", "Give the text."),
    (rb"\x1f\x8b|7z\xbc|Rar!", "a compressed archive", "Unpack it."),
    (rb"ooBinaryFile", "a binary TextGrid", "In Praat, save it as a text file."),
    (rb".{0,400}<basic-transcription", "an EXMARaLDA file", "Export it for ELAN."),
)


def what_it_is(data: bytes) -> str | None:
    for signature, kind, remedy in _KINDS:
        if re.match(signature, data, re.DOTALL):
            return f"is {kind}, which Maillon does not read. {remedy}"
    return None
