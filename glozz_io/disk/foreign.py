"""Saying what a file is, when it is none that Maillon reads."""

from __future__ import annotations

import re

from glozz_io.messages import N_

_AS_TEXT = N_("Save it as .docx, .odt or plain text.")
_OPEN_DOCUMENT = rb"PK\x03\x04.{26}mimetypeapplication/vnd.oasis.opendocument."
_KINDS = (
    (rb"%PDF", N_("a PDF"), N_("Copy its text into a .txt file.")),
    (rb"\xd0\xcf\x11\xe0", N_("an old Word or Excel file"), N_("Save it as .docx or .xlsx.")),
    (rb"\{\\rtf", N_("an RTF file"), _AS_TEXT),
    (
        _OPEN_DOCUMENT + b"spreadsheet",
        N_("an OpenDocument spreadsheet"),
        N_("Save it as .xlsx or CSV."),
    ),
    (_OPEN_DOCUMENT + b"(?!text)", N_("a slide show or a drawing"), _AS_TEXT),
    (rb"RIFF|ID3|OggS|fLaC|\xff\xfb|.{4}ftyp", N_("a recording"), N_("Give its transcript.")),
    (rb"\x89PNG|\xff\xd8\xff", N_("an image"), N_("Give the text.")),
    (rb"\x1f\x8b|7z\xbc|Rar!", N_("a compressed archive"), N_("Unpack it.")),
    (rb"ooBinaryFile", N_("a binary TextGrid"), N_("In Praat, save it as a text file.")),
    (rb".{0,400}<basic-transcription", N_("an EXMARaLDA file"), N_("Export it for ELAN.")),
)


def what_it_is(data: bytes) -> str | None:
    for signature, kind, remedy in _KINDS:
        if re.match(signature, data, re.DOTALL):
            return N_("is {kind}, which Maillon does not read. {remedy}", kind=kind, remedy=remedy)
    return None
