"""The form for what is known of documents and speakers. It is kept as the folder's metadata.csv."""

from __future__ import annotations

import io
from pathlib import PurePath

import msgspec
from flask import Blueprint, Response, redirect, render_template, request, send_file, url_for
from werkzeug import Response as AnyResponse

from glozz_io import UsageError
from glozz_io.disk.guard import keep_copy
from glozz_io.disk.source import Source
from glozz_io.errors import FormatError
from glozz_io.formats.tables.titles import plain
from glozz_io.messages import _
from maillon.campaign.statistics.metadata import (
    FILE,
    Metadata,
    Subject,
    read_metadata,
    variable_named,
)
from maillon.concordance.hits import Concordance
from maillon.corpus.corpus import Corpus
from maillon.corpus.document_file import write_durably
from maillon.web.concordance.searchable import Readiness, Searchable
from maillon.web.concordance.shown import ready
from recommender.errors import RequestError


def pages(corpus: Corpus, searchable: Searchable) -> Blueprint:
    blueprint = Blueprint("metadata", __name__, url_prefix="/metadata")

    @blueprint.get("/")
    def page() -> str:
        concordance, readiness = ready(searchable, [])
        return render_template(
            "concordance/metadata.html",
            readiness=readiness,
            metadata=(metadata := _with_every_row(concordance)),
            variables=metadata.columns,
            shown=msgspec.json.encode(_cells(metadata)).decode(),
        )

    @blueprint.post("/")
    def save() -> AnyResponse:
        """Only the cells that she changed are taken, so that another tab's stay."""
        concordance, readiness = ready(searchable, [])
        metadata = _with_every_row(concordance)
        for (subject, variable, before), typed in _sent():
            if (value := " ".join(typed.split())) != before:
                metadata.rows.setdefault(subject, {})[variable] = value
        _change_variables(metadata)
        return write(metadata, readiness)

    @blueprint.post("/table")
    def take_table() -> AnyResponse:
        concordance, readiness = ready(searchable, [])
        metadata, upload = _with_every_row(concordance), request.files["table"]
        name, options = PurePath(upload.filename or FILE).name, corpus.options
        speakers = {document.id: document.speakers for document in concordance.documents}
        try:
            source = Source(name, upload.read(), None, options)
            metadata.add(read_metadata(source, corpus.input_of, speakers))
        except FormatError as error:
            raise UsageError(*error.args) from error
        return write(metadata, readiness)

    def write(metadata: Metadata, readiness: Readiness) -> AnyResponse:
        path = corpus.path / FILE
        may_be_unread = any(isinstance(own, FormatError) for own in readiness.troubles)
        if path.is_file() and (may_be_unread or request.form.get("removed")):
            keep_copy(path)
        write_durably(path, metadata.table())
        return redirect(url_for(".page", saved=1), 303)

    @blueprint.get("/metadata.csv")
    def table() -> Response:
        content = io.BytesIO(_with_every_row(ready(searchable, [])[0]).table())
        return send_file(content, "text/csv", as_attachment=True, download_name=FILE)

    return blueprint


def _with_every_row(concordance: Concordance) -> Metadata:
    """A row that matches no document any more is kept, for her to copy from."""
    documents = concordance.documents
    metadata = Metadata({(own.id, who): {} for own in documents for who in ("", *own.speakers)})
    metadata.add(concordance.metadata)
    return metadata


def _cells(metadata: Metadata) -> list[tuple[Subject, str, str]]:
    """In the order of the form."""
    rows, variables = metadata.rows.items(), metadata.columns
    return [
        (who, name, " ".join(row.get(name, "").split())) for who, row in rows for name in variables
    ]


def _sent() -> list[tuple[tuple[Subject, str, str], str]]:
    try:
        shown = msgspec.json.decode(request.form["shown"], type=list[tuple[Subject, str, str]])
        return list(zip(shown, request.form.getlist("cell"), strict=True))
    except ValueError as error:
        raise RequestError(_("This is not what the form sends. Reload the page.")) from error


def _change_variables(metadata: Metadata) -> None:
    added = variable_named(" ".join(request.form.get("added", "").split()))
    if plain(added) in ("document", "speaker"):
        raise UsageError(_("“{name}” is a column already. Choose another name.", name=added))
    is_new = added and plain(added) not in map(plain, metadata.columns)
    for row in metadata.rows.values():
        row.pop(request.form.get("removed", ""), None)
        if is_new:
            row[added] = ""
