"""Finding a campaign's guidelines."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from glozz_io.files.discovery import GUIDELINES

SHOWABLE = ".pdf", ".md", ".txt", ".docx", ".odt"
"""From the one that keeps most of its look."""


def guidelines_among(places: Iterable[Path]) -> Path | None:
    """In the first of these folders that has any. A file stands for its folder."""
    for folder in dict.fromkeys(place if place.is_dir() else place.parent for place in places):
        named = (path for path in folder.glob("*.*") if GUIDELINES.fullmatch(path.stem))
        if found := [path for path in named if path.suffix.lower() in SHOWABLE and path.is_file()]:
            return min(
                found, key=lambda path: (SHOWABLE.index(path.suffix.lower()), path)
            ).absolute()
    return None
