"""The page of a campaign's end: colleagues' exports, agreement, and the merge."""

from __future__ import annotations

import os
import shutil
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from cachetools import LRUCache, cached
from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from glozz_io import Document, MaillonError, UsageError
from glozz_io.editing.authorship import holds_work
from glozz_io.files.writing import Destination, Output
from glozz_io.messages import _
from maillon.batch.index import version_of
from maillon.campaign.agreement.disagreements import kind_titles
from maillon.campaign.agreement.report import Agreement
from maillon.campaign.agreement.tables import headline_of, sections_of, warnings_of
from maillon.campaign.team_files import TeamFiles
from maillon.corpus.colleagues import Colleagues
from maillon.corpus.corpus import Corpus
from maillon.corpus.dropping import METADATA, SOURCES, without_folder
from maillon.web.served import Served
from maillon.web.site import address_of, uploads

_ON_A_PAGE = 200
_FILTERS = "kind", "document", "first", "second"
_WITHOUT_HERS = "without-mine"


def pages(served: Served) -> Blueprint:
    blueprint, corpus = Blueprint("agreement", __name__), served.corpus
    colleagues = Colleagues(corpus)

    def has_work() -> bool:
        found = (corpus.summaries.of_file(entry.file.path) for entry in corpus.entries.values())
        return any(summary and summary.holds_work for summary in found)

    def folders() -> dict[str, Path]:
        theirs = colleagues.folders()
        if _WITHOUT_HERS in request.values or not has_work():
            return theirs
        return {_own_name(corpus, theirs): corpus.path} | theirs

    def version(folders: dict[str, Path]) -> str:
        files = [entry.file.path for entry in corpus.entries.values()]
        return version_of([*files, colleagues.folder], folders)

    @cached(LRUCache(1), key=version, lock=threading.Lock())
    def measured(folders: dict[str, Path]) -> tuple[TeamFiles, Agreement]:
        files = TeamFiles(list(folders.values()), colleagues.options, list(folders))
        return files, Agreement.of(files.team, None)

    def shown(refusals: Iterable[str] = ()) -> str:
        values: dict[str, object] = {}
        warnings: list[str | Exception] = []
        try:
            if colleagues.folders():
                files, agreement = measured(folders())
                warnings += [*warnings_of(agreement.figures), *files.team.warnings]
                warnings += [failure for batch in files.batches for failure in batch.failures]
                warnings += map(_unused_curation, files.unused_curations)
                values["headline"] = headline_of(agreement.figures)
                values["sections"] = sections_of(agreement.figures)
                values["count"] = len(agreement.disagreements)
        except UsageError:
            warnings.append(
                _("That is one person’s work. Add another’s, or annotate some yourself.")
            )
        except MaillonError as error:
            warnings.append(error)
        return render_template(
            "agreement.html",
            names=list(colleagues.folders()),
            has_work=has_work(),
            without_hers=_WITHOUT_HERS in request.values,
            refusals=list(refusals),
            warnings=[without_folder(warning, colleagues.folder) for warning in warnings],
            **values,
        )

    @blueprint.get("/agreement")
    def page() -> str:
        return shown()

    @blueprint.post("/agreement")
    def add() -> ResponseReturnValue:
        if refusals := colleagues.take(request.form.get("name", ""), uploads()):
            return shown(refusals)
        return redirect(url_for(".page"), 303)

    @blueprint.post("/agreement/remove")
    def remove() -> ResponseReturnValue:
        colleagues.remove(request.form.get("name", ""))
        return redirect(url_for(".page"), 303)

    @blueprint.get("/agreement/disagreements")
    def disagreements() -> ResponseReturnValue:
        if not colleagues.folders():
            return redirect(url_for(".page"))
        wanted = {name: request.args[name] for name in _FILTERS if name in request.args}
        every = measured(folders())[1].disagreements
        found = [own for own in every if wanted.items() <= own.filters.items()]
        first = max(0, request.args.get("from", 0, type=int))
        rows = found[first : first + _ON_A_PAGE]
        texts = {own.document.id: own.document.text for own in rows}
        return render_template(
            "disagreements.html",
            rows=rows,
            count=len(found),
            wanted=wanted,
            kept={name: value for name, value in request.args.items() if name != "from"},
            titles=kind_titles(),
            previous=max(0, first - _ON_A_PAGE) if first else None,
            following=first + _ON_A_PAGE if found[first + _ON_A_PAGE :] else None,
            hers={name for name, text in texts.items() if _has_text(corpus, name, text)},
        )

    @blueprint.post("/agreement/merge")
    def merge() -> ResponseReturnValue:
        if not colleagues.folders():
            return redirect(url_for(".page"), 303)
        files = measured(folders())[0]
        if not (documents := files.merged(holds_work, files.fitting_model())):
            raise UsageError(_("Nobody has worked on these documents yet."))
        folder = served.library.new_folder(_("{name}, merged", name=corpus.name))
        _fill(folder, documents, corpus)
        return redirect(address_of(folder.name), 303)

    return blueprint


def _own_name(corpus: Corpus, taken: Iterable[str]) -> str:
    name = corpus.options.annotator or _("me")
    return f"{name} ({corpus.name})" if name in taken else name


def _unused_curation(name: str) -> str:
    return _(
        "{name} has a finished curation. A merge takes it only if you leave all other work out.",
        name=name,
    )


def _has_text(corpus: Corpus, name: str, text: str) -> bool:
    return name in corpus.entries and corpus.entries[name].file.peek().document.text == text


def _fill(folder: Path, documents: list[Document], origin: Corpus) -> None:
    """The new corpus keeps the metadata, the guidelines and the recordings of the old one."""
    destination = Destination(Output(folder / SOURCES, "json"))
    for document in documents:
        destination.add(document)
        if (entry := origin.entries.get(document.id)) and entry.recording:
            with suppress(OSError):  # on another disk, where a copy would double its size
                os.link(entry.recording, folder / SOURCES / (entry.id + entry.recording.suffix))
    tables = (place / METADATA for place in (origin.path, *origin.input_folders))
    for path in filter(None, [next(filter(Path.is_file, tables), None), origin.guidelines()]):
        shutil.copyfile(path, folder / path.name)
