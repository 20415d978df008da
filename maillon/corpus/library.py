"""A person's corpora: those that she made in the browser, and those that a command has opened."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import msgspec

from glozz_io.disk.atomic import write_whole
from glozz_io.disk.data_home import default_folder, private_part
from glozz_io.disk.source import Options
from glozz_io.files.discovery import STANDARD_INPUT
from glozz_io.files.document_ids import folded, safe_id
from maillon.corpus.corpus import is_corpus
from maillon.corpus.dropping import dropped_inputs
from recommender.store.records import digest

_PART = "corpora"
_ELSEWHERE = ".elsewhere"
_LONGEST_NAME = 80


@dataclass(frozen=True)
class Location:
    """All that it takes to open a corpus."""

    folder: Path
    inputs: tuple[Path, ...]
    """Those of the command that opened it. Files that were dropped are in its folder."""
    options: Options

    def to_read(self) -> list[Path]:
        """Without inputs, every document of the folder is listed, whatever it came from."""
        dropped = dropped_inputs(self.folder)
        is_new = bool(dropped) and not any(self.folder.glob("[!.]*.json"))
        return [*(self.inputs or [self.folder] * (not is_new)), *dropped]


class Library:
    """A private part of the data folder."""

    def __init__(self, options: Options) -> None:
        self.options = replace(options, output=None, scheme=None, cast=None)
        self._data_folder = (options.data_folder or default_folder()).absolute()

    @property
    def folder(self) -> Path:
        return private_part(self._data_folder, _PART)

    def locations(self) -> dict[str, Location]:
        """By the word that stands for each in an address."""
        found = {f"{x.folder.name}-{digest(str(x.folder))[:6]}": x for x in self._elsewhere()}
        for folder in (self._data_folder / _PART).glob("[!.]*/"):
            if is_corpus(folder) or dropped_inputs(folder):
                found[folder.name] = self.location_of(folder)
        return found

    def location_of(self, folder: Path) -> Location:
        return Location(folder, (), self.options)

    def new_folder(self, name: str) -> Path:
        """A name that is taken gets a number."""
        wanted = safe_id(" ".join(name.split())[:_LONGEST_NAME])
        taken = {folded(path.name) for path in self.folder.iterdir()}
        names = (f"{wanted} {number}" if number > 1 else wanted for number in count(1))
        folder = self.folder / next(name for name in names if folded(name) not in taken)
        folder.mkdir()
        return folder

    def remember(self, location: Location) -> None:
        """A scheme and a cast need to be given only once, so they are left out."""
        folder = location.folder.resolve()
        if STANDARD_INPUT in location.inputs or folder.parent == self.folder.resolve():
            return
        originals = tuple(path.absolute() for path in location.options.originals)
        options = replace(location.options, scheme=None, cast=None, originals=originals)
        new = Location(folder, tuple(path.absolute() for path in location.inputs), options)
        kept = [other for other in self._elsewhere() if other.folder != folder]
        with suppress(OSError, UnicodeEncodeError):  # the corpus works without being listed
            write_whole(self.folder / _ELSEWHERE, msgspec.json.encode([*kept, new], enc_hook=str))

    def _elsewhere(self) -> list[Location]:
        try:
            content = (self._data_folder / _PART / _ELSEWHERE).read_bytes()
            known = msgspec.json.decode(content, type=list[Location], dec_hook=lambda _, x: Path(x))
        except (OSError, msgspec.DecodeError, UnicodeDecodeError):
            return []
        return [
            replace(own, options=replace(own.options, data_folder=self.options.data_folder))
            for own in known
            if is_corpus(own.folder)
        ]
