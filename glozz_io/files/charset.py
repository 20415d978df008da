"""From bytes to text, however the file was saved."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable

from glozz_io.errors import FormatError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding=["']([\w.-]+)""")
_UTF8_ACCENT = re.compile(rb"\xc3[\xa0-\xbf]|\xe2\x80[\x90-\xa6]")
# Bytes that are rare marks in Windows-1252, and é, è, à and ç on an old Mac or in DOS.
_OTHER_ACCENTS = {"mac-roman": rb"[\x8e\x8f\x88\x8d]", "cp850": rb"[\x82\x8a\x87]"}


def guess_encoding(data: bytes) -> str:
    """The bytes decide, since a declaration often survives a change of encoding."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:400]
    for encoding, high_bytes in (("utf-16-le", head[1::2]), ("utf-16-be", head[::2])):
        if len(head) > 1 and 0.6 * len(high_bytes) < high_bytes.count(0) == head.count(0):
            return encoding
    try:
        # Not final: a file cut inside a character is still UTF-8.
        codecs.getincrementaldecoder("utf-8")().decode(data, final=not _UTF8_ACCENT.search(data))
    except UnicodeDecodeError:
        return "utf-8" if len(_UTF8_ACCENT.findall(data)) > 2 else _single_byte_encoding(data)
    return "utf-8"


def decode(data: bytes, name: str, warn: Callable[[str], None] | None = None) -> tuple[str, str]:
    """The text without its byte order mark, and its encoding."""
    encoding = guess_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FormatError(
            f"{name}:{line}: byte {error.start} is not valid {encoding}, unlike the text around "
            "it. The file is cut short or mixes encodings: save it again as UTF-8."
        ) from error
    if "\0" in text:
        raise FormatError(f"{name}: holds binary data. Save it as plain text, in UTF-8.")
    if warn and encoding in _OTHER_ACCENTS:
        warn(f"read as {encoding}; if its accents look wrong, save it as UTF-8")
    return text, encoding


def _single_byte_encoding(data: bytes) -> str:
    if declared := _DECLARED.match(data):
        try:
            name = codecs.lookup(declared[1].decode()).name
        except LookupError:
            name = ""
        if name.startswith(("iso8859-", "cp125", "mac-")) and name != "iso8859-1":
            return name
    counts = {"cp1252": len(re.findall(rb"[\xe0-\xfc]", data))}
    counts |= {name: len(re.findall(accents, data)) for name, accents in _OTHER_ACCENTS.items()}
    best = max(counts, key=counts.__getitem__)
    return "latin-1" if best == "cp1252" and re.search(rb"[\x81\x8d\x8f\x90\x9d]", data) else best
