"""The pages of one corpus, and the calls that its editor makes."""

from __future__ import annotations

import io
from urllib.parse import quote

import msgspec
from flask import Flask, Response, render_template, request, send_file
from werkzeug.exceptions import Conflict, Gone, NotFound

from glozz_io.editing.authorship import persons_work
from glozz_io.editing.sense import check_spans
from glozz_io.messages import N_, _
from maillon.corpus.corpus import Entry
from maillon.web import (
    agreement,
    correcting_calls,
    files,
    guidelines,
    home,
    notes,
    practice,
    publishing,
    scheme_form,
)
from maillon.web.assistant import Question
from maillon.web.casting import cast_use, rows_to_check
from maillon.web.concordance.pages import add_concordance
from maillon.web.editing import Editing
from maillon.web.exporting import Download, export
from maillon.web.json_calls import json_body, json_reply
from maillon.web.opening import opening
from maillon.web.served import Served
from maillon.web.site import EDITOR, linkable, new_site
from maillon.web.steps import Step
from maillon.web.tables import Spans


class _Steps(msgspec.Struct):
    """What a page has changed."""

    steps: list[Step]
    needed_entities: list[list[str]] = []


class _Place(msgspec.Struct):
    """Where a mention is, or is about to be."""

    spans: Spans


def application(served: Served) -> Flask:
    corpus, assistant, limits = served.corpus, served.assistant, served.settings.limits
    app = new_site(limits)
    app.jinja_env.globals["corpus"] = corpus
    add_concordance(app, corpus, assistant)
    app.register_blueprint(notes.pages(corpus))
    app.register_blueprint(guidelines.pages(corpus))
    for module in (home, files, scheme_form, agreement, publishing):
        app.register_blueprint(module.pages(served))

    editing = Editing(corpus)
    # A page that stayed open knows its document by the name that it had before it was renamed.
    named = {name: entry for entry in corpus.entries.values() for name in entry.keys}
    by_key = {key: entry for entry in corpus.entries.values() for key in entry.keys.values()}

    def entry_of(name: str) -> Entry:
        if "text" in request.args:
            # A page can outlive its server, and find another review at the same address.
            if (entry := by_key.get(request.args["text"])) is None:
                raise Conflict(
                    N_("This page was opened by another review. Run that command again.")
                )
            if (
                "layout" in request.args
                and request.args["layout"] != entry.file.state().passages.key
            ):
                raise Gone(_("The text has been corrected elsewhere, and is now shown as it is."))
            return entry
        if (entry := corpus.entries.get(name) or named.get(name)) is None:
            raise NotFound(N_("This review has no such document. Go back to the list."))
        return entry

    @app.get("/export")
    def export_all() -> Response:
        states = (entry.file.peek() for entry in corpus.entries.values())
        every = ((state, persons_work(state.document)) for state in states)
        return _attachment(export(every, request.args["to"], corpus.path.resolve().name))

    @app.get("/documents/<name>/")
    @linkable
    def editor(name: str) -> str:
        paths = [*EDITOR.glob("*.js"), *EDITOR.glob("state/*.js"), *EDITOR.glob("view/*.js")]
        modules = sorted(path.relative_to(EDITOR).as_posix() for path in paths)
        entry = entry_of(name)
        lessons = practice.lessons(entry)
        return render_template("editor.html", entry=entry, modules=modules, lessons=lessons)

    def opening_of(entry: Entry) -> dict[str, object]:
        corpus.keep_loaded(entry)
        state = entry.file.state()
        revision = editing.revision(state)
        shown = opening(entry, state, editing.tables(entry, state), assistant.scheme)
        by_key[str(shown["text_hash"])] = entry  # a correction gives it a new one
        shown["has_guidelines"] = corpus.guidelines() is not None
        return shown | {"revision": revision, "cast": cast_use(corpus.cast, entry, state)}

    app.register_blueprint(correcting_calls.calls(corpus, assistant, limits, entry_of, opening_of))

    @app.get("/documents/<name>/opening")
    def open_document(name: str) -> Response:
        served.pace.note_opened(entry := entry_of(name))
        return json_reply(opening_of(entry))

    @app.get("/documents/<name>/work")
    def work(name: str) -> Response:
        entry = entry_of(name)
        state = entry.file.state()
        return json_reply(
            {"revision": editing.revision(state), "work": editing.tables(entry, state).whole()}
        )

    @app.get("/documents/<name>/status")
    def status(name: str) -> Response:
        entry = entry_of(name)
        return json_reply(
            {"revision": editing.revision(entry.file.state()), **assistant.status(entry)}
        )

    @app.post("/documents/<name>/steps")
    def steps(name: str) -> Response:
        with corpus.cast.lock:  # the text must not change between the check and the steps
            entry, sent = entry_of(name), json_body(_Steps)
            letters_left = entry.standing.letters_left
            saved = editing.take(entry, sent.steps, sent.needed_entities)
            served.pace.note_gesture(entry, letters_left)
            return json_reply(saved)

    @app.post("/documents/<name>/suggestions")
    def suggestions(name: str) -> Response:
        return json_reply(assistant.suggest(entry_of(name), json_body(Question)))

    @app.post("/documents/<name>/opinion")
    def opinion(name: str) -> Response:
        entry, spans = entry_of(name), json_body(_Place).spans
        state = entry.file.state()
        check_spans(state.document, state.passages.units.spans_to_points(spans))
        return json_reply(assistant.assess(entry, spans))

    @app.get("/documents/<name>/merges")
    def merges(name: str) -> Response:
        return json_reply(assistant.merges(entry_of(name)))

    @app.get("/documents/<name>/cast")
    def cast(name: str) -> Response:
        return json_reply(rows_to_check(corpus.cast, entry_of(name)))

    @app.post("/documents/<name>/cast-skipped")
    def skip_cast(name: str) -> Response:
        entry_of(name)
        corpus.cast.skip()
        return json_reply({})

    @app.get("/cast.csv")
    def cast_table() -> Response:
        content = io.BytesIO(corpus.cast.table())
        return send_file(content, "text/csv", as_attachment=True, download_name="cast.csv")

    @app.get("/documents/<name>/export")
    def export_one(name: str) -> Response:
        entry = entry_of(name)
        is_completed = request.args.get("suggestions") == "true"
        state = entry.file.state()
        document = assistant.completed(entry) if is_completed else persons_work(state.document)
        return _attachment(export([(state, document)], request.args["to"], name))

    @app.get("/documents/<name>/recording")
    def recording(name: str) -> Response:
        if (path := entry_of(name).recording) is None:
            raise NotFound(N_("No recording lies beside this transcript."))
        return send_file(path)

    return app


def _attachment(download: Download) -> Response:
    content = io.BytesIO(download.data)
    response = send_file(content, as_attachment=True, download_name=download.name)
    response.headers["Maillon-Name"] = quote(download.name)
    response.headers["Maillon-Contents"] = quote(msgspec.json.encode(download.contents))
    return response
