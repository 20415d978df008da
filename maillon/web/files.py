"""The page of a corpus's files: what was read from each, adding more, and removing one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from glozz_io import FormatError, MaillonError, UsageError
from glozz_io.disk.guard import Guard, keep_copy
from glozz_io.disk.source import Source
from glozz_io.files.registry import partner_of
from glozz_io.messages import _, language, translated
from glozz_io.text.ordering import natural_order
from maillon.campaign.statistics.metadata import Metadata, read_metadata
from maillon.corpus.blinding import apply_blind_share
from maillon.corpus.corpus import Corpus, Entry
from maillon.corpus.document_file import write_durably
from maillon.corpus.dropping import METADATA, SOURCES, Drop, dropped, without_folder
from maillon.web.served import Served
from maillon.web.site import uploads


@dataclass
class _File:
    """An input, and what it gave."""

    path: Path
    entries: list[Entry]
    remarks: list[str]
    is_removable: bool

    @property
    def speakers(self) -> list[str]:
        return list(dict.fromkeys(name for e in self.entries for name in e.summary.speakers))

    @property
    def words(self) -> int:
        return sum(entry.summary.words for entry in self.entries)


def pages(served: Served) -> Blueprint:
    blueprint, corpus = Blueprint("files", __name__), served.corpus
    sources, table = corpus.path / SOURCES, corpus.path / METADATA

    @blueprint.get("/files")
    def page() -> str:
        failures = [without_folder(failure, sources) for failure in corpus.failures]
        refusals, served.refusals = served.refusals, []
        about = [own.name for own in (table, corpus.guidelines()) if own and own.is_file()]
        return render_template(
            "files.html", files=_files(corpus), about=about, refusals=refusals + failures
        )

    @blueprint.post("/files")
    def add() -> ResponseReturnValue:
        earlier = table.read_bytes() if table.is_file() else b""
        with dropped(uploads(), served.location.options, corpus.path) as drop:
            drop.read({entry.id: entry.source for entry in corpus.entries.values()}, sources)
            try:
                if drop.accepted or drop.about_the_corpus:
                    served.reopen(_adding(drop, corpus.path))
            except MaillonError as error:
                cause = without_folder(error, sources)
                drop.refusals.append(_("No file was added. {cause}", cause=cause))
            if earlier and earlier != table.read_bytes():
                drop.refusals += _add_to_metadata(served.corpus, earlier)
            served.refusals = drop.refusals
        if served.corpus.record.read().blind_share:
            apply_blind_share(served.corpus)
        return redirect(url_for(".page"), 303)

    @blueprint.post("/files/remove")
    def remove() -> ResponseReturnValue:
        removable = {file.path.name: file for file in _files(corpus) if file.is_removable}
        if (file := removable.get(request.form.get("name", ""))) is None:
            raise UsageError(_("That file is gone, or you have begun to work on it."))
        served.reopen(_removing(file))
        return redirect(url_for(".page"), 303)

    return blueprint


def _files(corpus: Corpus) -> list[_File]:
    by_source = defaultdict[Path, list[Entry]](list)
    for entry in corpus.entries.values():
        by_source[entry.source or entry.file.path].append(entry)
    files, guard = [], Guard()
    for path, entries in by_source.items():
        said = (remark[language()] for remark in corpus.remarks.get(path, ()))
        remarks = [
            without_folder(remark, path.parent).removeprefix(f"{path.name}: ") for remark in said
        ]
        is_spare = path.parent == corpus.path / SOURCES and len(by_source) > 1
        is_removable = is_spare and all(guard.is_unchanged(entry.file.path) for entry in entries)
        files.append(_File(path, entries, remarks, is_removable))
    return sorted(files, key=lambda file: natural_order(file.path.stem))


def _add_to_metadata(corpus: Corpus, earlier: bytes) -> list[str]:
    """The table that was just dropped only adds to the earlier one. Gives its refusal, if any."""
    path = corpus.path / METADATA
    speakers = {entry.id: entry.summary.speakers for entry in corpus.entries.values()}

    def read(data: bytes) -> Metadata:
        source = Source(METADATA, data, None, corpus.options)
        return read_metadata(source, corpus.input_of, speakers)

    try:
        new = read(path.read_bytes())
    except FormatError as error:
        write_durably(path, earlier)
        return [translated(error)]
    with suppress(FormatError):  # the new table is the mended one
        (both := read(earlier)).add(new)
        if both != new:
            keep_copy(path)
            write_durably(path, both.table())
    return []


@contextmanager
def _adding(drop: Drop, folder: Path) -> Iterator[None]:
    with drop.moving(drop.accepted, folder / SOURCES), drop.moving(drop.about_the_corpus, folder):
        yield


@contextmanager
def _removing(file: _File) -> Iterator[None]:
    """Only Maillon's copy goes, with documents that hold nothing but what it gave."""
    copies = [file.path, partner_of(file.path), *(entry.recording for entry in file.entries)]
    for path in filter(None, [*copies, *(entry.file.path for entry in file.entries)]):
        path.unlink(missing_ok=True)
    yield
