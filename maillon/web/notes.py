"""All the notes of a corpus, as a page and as a table."""

from __future__ import annotations

import io
from collections.abc import Iterator
from dataclasses import dataclass

from flask import Blueprint, Response, render_template, send_file

from glozz_io import Document, FormatError
from glozz_io.document import Note
from glozz_io.formats.tables.csv_files import csv_bytes
from maillon.corpus.corpus import Corpus

_CONTEXT = 40
_COLUMNS = "document", "start", "end", "before", "words", "after", "note", "by"


@dataclass(frozen=True)
class _Listed:
    """A note, with the words that it is on."""

    document: str
    id: str
    start: int
    end: int
    before: str
    words: str
    after: str
    note: str
    by: str

    @classmethod
    def of(cls, name: str, document: Document, note: Note) -> _Listed:
        text, (start, end) = document.text, note.span
        stretches = text[max(0, start - _CONTEXT) : start], text[start:end], text[end:][:_CONTEXT]
        before, words, after = (stretch.replace("\n", " ") for stretch in stretches)
        by = note.by or document.author or ""
        return cls(name, note.id, start, end, before, words, after, note.text, by)


def pages(corpus: Corpus) -> Blueprint:
    blueprint = Blueprint("notes", __name__)

    def listed(failures: list[FormatError]) -> Iterator[_Listed]:
        for entry in (entry for entry in corpus.entries.values() if entry.standing.notes):
            try:
                document = entry.file.peek().document
            except FormatError as error:
                failures.append(error)
            else:
                yield from (_Listed.of(entry.id, document, note) for note in document.notes)

    @blueprint.get("/notes")
    def page() -> str:
        failures: list[FormatError] = []
        return render_template("notes.html", notes=list(listed(failures)), failures=failures)

    @blueprint.get("/notes.csv")
    def table() -> Response:
        failures: list[FormatError] = []
        content = io.BytesIO(csv_bytes(_COLUMNS, map(vars, listed(failures))))
        for failure in failures:
            raise failure
        return send_file(content, "text/csv", as_attachment=True, download_name="notes.csv")

    return blueprint
