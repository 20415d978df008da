"""The kinds of sign by which a format is known, at the beginning of a file."""

from __future__ import annotations

import re
from collections.abc import Callable
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from glozz_io.disk.archive import ZIP_SIGNATURE
from glozz_io.disk.source import Source

Sign = Callable[[Source], bool]
_ROOT = re.compile(
    r"\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE(?:[^>\[]|\[.*?\])*>\s*)*+<(?:[\w.-]+:)?([\w.-]+)",
    re.DOTALL,
)


def is_zip(source: Source) -> bool:
    return source.data.startswith(ZIP_SIGNATURE)


def root_of(source: Source) -> str | None:
    return found[1] if (found := _ROOT.match(source.head)) else None


def zip_with(entry: str) -> Sign:
    """An entry of its own, and not of a file that it holds, unless it is too damaged to tell."""

    def sign(source: Source) -> bool:
        if not is_zip(source) or entry.encode() not in source.data:
            return False
        try:
            return any(entry in name for name in ZipFile(BytesIO(source.data)).namelist())
        except (BadZipFile, ValueError, NotImplementedError):
            return True

    return sign


def xml_root(name: str, *holding: str) -> Sign:
    """With any of `holding` near its beginning or in its name, if some are given."""

    def sign(source: Source) -> bool:
        seen = source.head + source.name.lower()
        return root_of(source) == name and (not holding or any(text in seen for text in holding))

    return sign


def text_with(pattern: str, anywhere: bytes = b"") -> Sign:
    """Neither XML nor a ZIP. `anywhere` may lie further on."""
    compiled = re.compile(pattern)

    def sign(source: Source) -> bool:
        is_found = not is_zip(source) and not root_of(source) and compiled.search(source.head)
        return bool(is_found) and (not anywhere or anywhere in source.data.replace(b"\0", b""))

    return sign
