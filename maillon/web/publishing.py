"""The page on which a person replaces the names of her corpus, and publishes it."""

from __future__ import annotations

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from flask import Blueprint, Response, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from glozz_io import Document, FormatError, UsageError
from glozz_io.disk.atomic import write_whole
from glozz_io.document import Span
from glozz_io.files.titles import writable_titles
from glozz_io.files.writing import Destination, Output
from glozz_io.formats.tei.elements import Description
from glozz_io.messages import _, pgettext, translated
from maillon.batch.index import version_of
from maillon.corpus.corpus import Corpus
from maillon.corpus.record import Record
from maillon.publishing.name_list import name_rows, names_in
from maillon.publishing.name_table import fault_of
from maillon.publishing.publication import publish
from maillon.publishing.search import Places, UnsettledNames
from maillon.web.exporting import zipped
from maillon.web.served import Served

if TYPE_CHECKING:
    from werkzeug.datastructures import MultiDict

_PUBLISHED = ".published.zip"
_NAMES = "names"
_USUAL_FORMAT = "tei-p5"


def pages(served: Served) -> Blueprint:
    blueprint, corpus = Blueprint("publishing", __name__), served.corpus
    archive = corpus.path / _PUBLISHED

    def form(fault: str = "", doubts: Places | None = None) -> str:
        documents, record = _documents(corpus), corpus.record.read()
        found = {document.id: _known_names(corpus, document) for document in documents}
        rows = None
        if None not in found.values():
            rows = name_rows(documents, lambda document: found[document.id] or [])
        listed = {row["name"] for row in rows or ()}
        return render_template(
            "publishing.html",
            rows=rows,
            texts=_version_of_all(documents),
            record=record,
            own_rows=[row for row in record.names.items() if row[0] not in listed],
            kinds=_kinds(),
            formats=writable_titles(),
            format=request.form.get("format", _USUAL_FORMAT),
            fault=fault,
            doubts=sorted((doubts or {}).items()),
        )

    def keep_form() -> Record:
        with corpus.record.changing() as record:
            record.names = _names_in(request.form)
            record.title = request.form.get("title", "").strip()
            record.licence = request.form.get("licence", "").strip()
            authors = map(str.strip, request.form.get("authors", "").split(";"))
            record.authors = list(filter(None, authors))
        return record

    @blueprint.get("/publish")
    def page() -> str:
        return form()

    @blueprint.post("/publish/search")
    def find_names() -> ResponseReturnValue:
        for document in _documents(corpus):
            if _known_names(corpus, document) is None:
                path, version = corpus.entries[document.id].file.path, _version(document)
                corpus.summaries.index.put(_NAMES, path, names_in(document, True), version)
        return redirect(url_for(".page"), 303)

    @blueprint.post("/publish/draft")
    def keep_draft() -> ResponseReturnValue:
        keep_form()
        return "", 204

    @blueprint.post("/publish")
    def run() -> ResponseReturnValue:
        record = keep_form()
        archive.unlink(missing_ok=True)
        if fault := fault_of(record.names):
            return form(translated(fault)), 400
        if corpus.failures:
            return form(_("Some files could not be opened, so the corpus would not be whole.")), 400
        if waiting := [entry.id for entry in corpus.entries.values() if entry.input_differs]:
            message = _(
                "The source of {names} has been corrected. Open it, and say which text to keep.",
                names=", ".join(waiting),
            )
            return form(message), 409
        documents = _documents(corpus)
        if "texts" in request.form and request.form["texts"] != _version_of_all(documents):
            return form(_("The texts have changed since this list. Look at the names again.")), 409
        about = Description(record.title or corpus.name, tuple(record.authors), record.licence)
        with tempfile.TemporaryDirectory(prefix=".published-", dir=corpus.path) as folder:
            try:
                output = Output(Path(folder, "corpus"), request.form.get("format", _USUAL_FORMAT))
                destination = Destination(output)
                with_free_text = "free_text" in request.form
                done = publish(documents, destination, record.names, about, with_free_text)
            except UnsettledNames as error:
                return form(doubts=error.doubts), 409
            except (FormatError, UsageError) as error:
                return form(translated(error)), 400
            write_whole(archive, zipped(Path(folder, "corpus")))
        return render_template(
            "published.html",
            done=done,
            record=record,
            losses=destination.losses,
            variables=dict.fromkeys(name for document in documents for name in document.metadata),
        )

    @blueprint.get("/publish/corpus.zip")
    def download() -> Response:
        if not archive.is_file():
            raise NotFound(_("Nothing has been published yet."))
        return send_file(archive.absolute(), as_attachment=True, download_name="corpus.zip")

    return blueprint


def _documents(corpus: Corpus) -> list[Document]:
    return [replace(entry.file.peek().document, id=entry.id) for entry in corpus.entries.values()]


def _known_names(corpus: Corpus, document: Document) -> list[Span] | None:
    """The parser takes seconds to find them, so they are kept for as long as the text is."""
    path = corpus.entries[document.id].file.path
    return corpus.summaries.index.find(_NAMES, path, list[Span], _version(document))


def _version(document: Document) -> str:
    return version_of([], (document.text, document.utterances))


def _version_of_all(documents: list[Document]) -> str:
    return version_of([], sorted((document.id, _version(document)) for document in documents))


def _names_in(form: MultiDict[str, str]) -> dict[str, str]:
    rows = list(zip(form.getlist("name"), form.getlist("replacement"), strict=False))
    rows += [(name, form.get(f"choice-{n}", "")) for n, name in enumerate(form.getlist("doubt"))]
    plain = ((" ".join(name.split()), " ".join(new.split())) for name, new in rows)
    return {name: replacement for name, replacement in plain if replacement}


def _kinds() -> dict[str, str]:
    return {
        "speaker": pgettext("kind of name", "speaker"),
        "name": pgettext("kind of name", "name"),
        "e-mail": pgettext("kind of name", "e-mail"),
        "telephone": pgettext("kind of name", "telephone"),
        "id": pgettext("kind of name", "file name or id"),
        "label": pgettext("kind of name", "entity"),
        "cast": pgettext("kind of name", "cast"),
        "feature": pgettext("kind of name", "feature"),
    }
