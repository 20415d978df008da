"""Files that are dropped in the browser. Each is read before it is kept, under a name of ours."""

from __future__ import annotations

import filecmp
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path, PurePosixPath

from glozz_io import FormatError
from glozz_io.disk.archive import Archive
from glozz_io.disk.guard import COPY_SUFFIX, keep_copy
from glozz_io.disk.partners import PARTNER_FOLDERS
from glozz_io.disk.source import Options, Source
from glozz_io.files.discovery import discover
from glozz_io.files.document_ids import folded, safe_id
from glozz_io.files.reading import load_all
from glozz_io.files.registry import ZIP, by_content, partner_of
from glozz_io.formats.inception.export import is_export
from glozz_io.messages import N_, translated
from maillon.corpus.guidelines import guidelines_among
from maillon.corpus.recordings import is_recording

SOURCES = ".sources"
"""In a corpus's folder. It is hidden, so that a command which is given the folder skips it."""
METADATA = "metadata.csv"
_LONGEST_SUFFIX = 16


@dataclass(frozen=True)
class Upload:
    """Its name is whatever the browser said, with the folders that it was dropped in."""

    name: str
    data: bytes


@dataclass
class Drop:
    """Files that have arrived together, and wait in a folder of their own."""

    folder: Path
    options: Options
    accepted: list[Path] = field(default_factory=list)
    """Documents, with their partner files and their recordings."""
    about_the_corpus: list[Path] = field(default_factory=list)
    """Its metadata and its guidelines."""
    documents: int = 0
    refusals: list[str] = field(default_factory=list)
    """In the language of the request."""
    _kept: list[Path] = field(default_factory=list)
    """The files of documents that the corpus will have, so far."""

    def receive(self, uploads: Sequence[Upload]) -> None:
        paths = [PurePosixPath(upload.name.replace("\\", "/")) for upload in uploads]
        if is_export(paths):
            self._refuse(N_("This is a project of INCEpTION that was unpacked. Drop its ZIP."))
            return
        for name, upload in zip(_flat_names(paths), uploads, strict=True):
            try:
                for own_name, data in self._files_in(Source(name, upload.data, None, self.options)):
                    self._write(own_name, data)
            except FormatError as error:
                self._refuse(error)

    def read(self, owners: Mapping[str, Path | None], target: Path) -> None:
        """`owners` has the file of each id that is taken. Only its new copy may have that id."""
        own = [guidelines_among([self.folder]), self.folder / METADATA]
        self.about_the_corpus = [path for path in own if path and path.is_file()]
        found = discover([self.folder])
        taken: dict[tuple[str | None, str], Path]
        taken = {(None, folded(name)): file for name, file in owners.items() if file}
        self._kept = list(dict.fromkeys(taken.values()))
        arrived = set(self.folder.iterdir()) - {*self.about_the_corpus}
        # Of a file and its copy, the one whose name has no addition is taken.
        for path in sorted(arrived, key=lambda own: (own.stem, own)):
            if is_recording(path):
                self.accepted.append(path)
            elif path in found.files:
                self._read_documents(path, taken, target / path.name)
            elif path not in found.protected:
                self._refuse_stray(path)

    @contextmanager
    def moving(self, paths: Iterable[Path], target: Path) -> Iterator[None]:
        """They are taken out again if the block fails. What they replace is kept as a copy."""
        target.mkdir(parents=True, exist_ok=True)
        copies: dict[Path, Path | None] = {}
        try:
            for path in dict.fromkeys(paths):
                place = target / path.name
                if not (place.is_file() and place.read_bytes() == path.read_bytes()):
                    copies[place] = keep_copy(place) if place.is_file() else None
                    shutil.move(path, place)
            yield
        except BaseException:
            for place, copy in copies.items():
                place.unlink(missing_ok=True)
                if copy:
                    copy.replace(place)
            raise

    def _files_in(self, source: Source) -> Iterator[tuple[str, bytes]]:
        """A ZIP that is no format of its own, such as that of "Export all", is unpacked."""
        is_packed = source.suffix == ".zip" and by_content(source) == ZIP
        archive = Archive(source) if is_packed else None
        if archive is None or is_export(archive.paths):
            yield source.name, source.data
        else:
            for name, path in zip(_flat_names(archive.paths), archive.paths, strict=True):
                yield name, archive.open(path).data

    def _write(self, name: str, data: bytes) -> None:
        if not name:
            return
        path = self.folder / name
        if not path.exists():
            path.write_bytes(data)
        elif path.read_bytes() != data:
            self._refuse(N_("{name}: two different files have this name. Rename one.", name=name))

    def _read_documents(
        self, path: Path, taken: dict[tuple[str | None, str], Path], place: Path
    ) -> None:
        (loaded,) = load_all({path: Path()}, self.options)
        is_shared = self.options.every_annotator
        keys = {(d.annotator if is_shared else None, folded(d.id)): d.id for d in loaded.documents}
        clash = next((key for key in keys if taken.get(key, place) != place), None)
        if loaded.error:
            self._refuse(loaded.error)
        elif clash:
            message = N_(
                "{name}: its document is called “{id}”, like that of {other}. Rename the file.",
                name=path.name,
                id=keys[clash],
                other=taken[clash].name,
            )
            self._refuse(message)
        elif not is_shared and (twin := self._twin_of(path, place, taken.values())):
            message = N_(
                "{name}: is a copy of {other}, and would be counted twice. It was left out.",
                name=path.name,
                other=twin.name,
            )
            self._refuse(message)
        else:
            self._kept.append(path)
            taken |= dict.fromkeys(keys, place)
            self.accepted += filter(None, [path, partner_of(path)])
            self.documents += len(keys)

    def _twin_of(self, path: Path, place: Path, taken: Iterable[Path]) -> Path | None:
        """A file that was taken before is always taken again."""
        if place in taken:
            return None
        return next((other for other in self._kept if _are_copies(path, other)), None)

    def _refuse_stray(self, path: Path) -> None:
        (loaded,) = load_all({path: Path()}, self.options)
        message = N_(
            "{name}: was not taken for a document. If it is a text to annotate, give it a name "
            "such as “interview.txt”.",
            name=path.name,
        )
        self._refuse(loaded.error or message)

    def _refuse(self, cause: str | Exception) -> None:
        self.refusals.append(without_folder(cause, self.folder))


@contextmanager
def dropped(uploads: Sequence[Upload], options: Options, near: Path) -> Iterator[Drop]:
    """They wait in a hidden part of the folder `near`, so that they stay as private as it is."""
    with tempfile.TemporaryDirectory(prefix=".dropped-", dir=near) as folder:
        drop = Drop(Path(folder), replace(options, format=None, output=None))
        drop.receive(uploads)
        yield drop


def dropped_inputs(folder: Path) -> list[Path]:
    """What a corpus has to read besides the inputs of its command."""
    files = (folder / SOURCES).glob("*")
    has_documents = any(not is_recording(path) and path.suffix != COPY_SUFFIX for path in files)
    return [folder / SOURCES] * has_documents


def without_folder(said: str | Exception, folder: Path) -> str:
    """She knows a dropped file by its name alone."""
    return translated(said).replace(f"{folder}{os.sep}", "")


def _are_copies(one: Path, other: Path) -> bool:
    """With their partner files, if they have any."""
    if not (other.is_file() and filecmp.cmp(one, other, shallow=False)):
        return False
    first, second = partner_of(one), partner_of(other)
    return filecmp.cmp(first, second, shallow=False) if first and second else first == second


def _flat_names(paths: Sequence[PurePosixPath]) -> list[str]:
    """Subfolders become part of the name, as they do in an id. A hidden file gets none."""
    levels = zip(*(path.parent.parts for path in paths), strict=False)
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    names = []
    for path in paths:
        parts = [part for part in path.parts[shared:] if part not in (*PARTNER_FOLDERS, "/", "..")]
        is_hidden = not parts or any(part.startswith((".", "~$", "__MACOSX")) for part in parts)
        flat = PurePosixPath("-".join(parts))
        suffix = f".{safe_id(flat.suffix[:_LONGEST_SUFFIX])}" if flat.suffix else ""
        names.append("" if is_hidden else safe_id(flat.stem) + suffix)
    return names
