"""The pages of a review, and the calls that its editor makes."""

from __future__ import annotations

import io
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

import msgspec
from flask import Flask, Response, render_template, request, send_file, send_from_directory
from werkzeug.exceptions import Conflict, Forbidden, HTTPException, NotFound

from glozz_io import Limits, MaillonError, UsageError
from glozz_io.editing.authorship import persons_work
from glozz_io.editing.sense import check_spans
from glozz_io.errors import EditError
from glozz_io.files.registry import WRITABLE
from glozz_io.limits import MEGABYTE
from glozz_io.pages.marked_text import STATIC
from maillon.corpus.corpus import Corpus, Entry
from maillon.web.assistant import PageAssistant, Question
from maillon.web.casting import cast_use, rows_to_check
from maillon.web.editing import Editing
from maillon.web.exporting import Download, export
from maillon.web.language import speak_the_browsers_language
from maillon.web.opening import opening
from maillon.web.steps import Step
from maillon.web.tables import Spans
from recommender.errors import RequestError
from recommender.server import addresses

Body = TypeVar("Body")
_SCRIPTS = {"maillon/editor": Path(__file__).parents[1] / "editor", "glozz_io/pages/static": STATIC}
"""They are served under their paths in the source, by which they import each other."""
_TYPES = {".js": "text/javascript", ".css": "text/css"}
"""Windows may say that a script is plain text, and the browser would then refuse it."""
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class _Steps(msgspec.Struct):
    """What a page has changed."""

    steps: list[Step]
    needed_entities: list[list[str]] = []


class _Place(msgspec.Struct):
    """Where a mention is, or is about to be."""

    spans: Spans


def application(corpus: Corpus, assistant: PageAssistant, limits: Limits) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = limits.megabytes * MEGABYTE
    app.before_request(_refuse_other_sites)
    speak_the_browsers_language(app)

    editing = Editing(corpus)
    # A page that stayed open knows its document by the name that it had before it was renamed.
    named = {name: entry for entry in corpus.entries.values() for name in entry.keys}
    by_key = {key: entry for entry in corpus.entries.values() for key in entry.keys.values()}

    def entry_of(name: str) -> Entry:
        if "text" in request.args:
            # A page can outlive its server, and find another review at the same address.
            if (entry := by_key.get(request.args["text"])) is None:
                raise Conflict("This page was opened by another review. Run that command again.")
            return entry
        if (entry := corpus.entries.get(name) or named.get(name)) is None:
            raise NotFound("This review has no such document. Go back to the list.")
        return entry

    @app.get("/")
    def documents() -> str:
        return render_template(
            "documents.html",
            review=corpus,
            folder=corpus.path.resolve(),
            entries=corpus.entries.values(),
            formats=WRITABLE,
            french=request.accept_languages.best_match(["en", "fr"]) == "fr",
        )

    @app.get("/export")
    def export_all() -> Response:
        states = (entry.file.peek() for entry in corpus.entries.values())
        every = ((state, persons_work(state.document)) for state in states)
        return _attachment(export(every, request.args["to"], corpus.path.resolve().name))

    @app.get("/scripts/maillon/editor/<path:name>", defaults={"place": "maillon/editor"})
    @app.get("/scripts/glozz_io/pages/static/<name>", defaults={"place": "glozz_io/pages/static"})
    def script(place: str, name: str) -> Response:
        return send_from_directory(_SCRIPTS[place], name, mimetype=_TYPES.get(Path(name).suffix))

    @app.get("/documents/<name>/")
    def editor(name: str) -> str:
        scripts = _SCRIPTS["maillon/editor"]
        paths = [*scripts.glob("*.js"), *scripts.glob("state/*.js"), *scripts.glob("view/*.js")]
        modules = sorted(path.relative_to(scripts).as_posix() for path in paths)
        return render_template("editor.html", entry=entry_of(name), modules=modules)

    @app.get("/documents/<name>/opening")
    def open_document(name: str) -> Response:
        entry = entry_of(name)
        corpus.keep_loaded(entry)
        state = entry.file.state()
        revision = editing.revision(state)
        shown = opening(entry, state, editing.tables(entry, state), assistant.scheme)
        return _json(shown | {"revision": revision, "cast": cast_use(corpus.cast, entry, state)})

    @app.get("/documents/<name>/work")
    def work(name: str) -> Response:
        entry = entry_of(name)
        state = entry.file.state()
        return _json(
            {"revision": editing.revision(state), "work": editing.tables(entry, state).whole()}
        )

    @app.get("/documents/<name>/status")
    def status(name: str) -> Response:
        entry = entry_of(name)
        return _json({"revision": editing.revision(entry.file.state()), **assistant.status(entry)})

    @app.post("/documents/<name>/steps")
    def steps(name: str) -> Response:
        entry, sent = entry_of(name), _body(_Steps)
        return _json(editing.take(entry, sent.steps, sent.needed_entities))

    @app.post("/documents/<name>/suggestions")
    def suggestions(name: str) -> Response:
        return _json(assistant.suggest(entry_of(name), _body(Question)))

    @app.post("/documents/<name>/opinion")
    def opinion(name: str) -> Response:
        entry, spans = entry_of(name), _body(_Place).spans
        state = entry.file.state()
        check_spans(state.document, state.passages.units.spans_to_points(spans))
        return _json(assistant.assess(entry, spans))

    @app.get("/documents/<name>/merges")
    def merges(name: str) -> Response:
        return _json(assistant.merges(entry_of(name)))

    @app.get("/documents/<name>/cast")
    def cast(name: str) -> Response:
        return _json(rows_to_check(corpus.cast, entry_of(name)))

    @app.post("/documents/<name>/cast-skipped")
    def skip_cast(name: str) -> Response:
        entry_of(name)
        corpus.cast.skip()
        return _json({})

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
            raise NotFound("No recording lies beside this transcript.")
        return send_file(path)

    @app.errorhandler(MaillonError)
    def explain(error: MaillonError) -> Response:
        # The editor tries again after any but 400.
        status = 400 if isinstance(error, RequestError | UsageError | EditError) else 503
        return Response(str(error), status, mimetype="text/plain")

    @app.errorhandler(HTTPException)
    def explain_http(error: HTTPException) -> Response:
        return Response(error.description, error.code, mimetype="text/plain")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app


def _refuse_other_sites() -> None:
    """A link from elsewhere may open a page. Nothing else from elsewhere is answered."""
    if not addresses.is_local(request.host):
        raise Forbidden("A review answers only to this machine's own names, such as 127.0.0.1.")
    addresses.refuse_other_sites(request, request.url_root)
    is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if is_foreign and request.endpoint not in ("documents", "editor"):
        raise Forbidden("A page of another site sent this request. Use Maillon's own page.")


def _body(kind: type[Body]) -> Body:
    try:
        return msgspec.json.decode(request.get_data() if request.is_json else b"", type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise RequestError(f"This is not what the editor sends: {error}. Reload it.") from error


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), mimetype="application/json")


def _attachment(download: Download) -> Response:
    content = io.BytesIO(download.data)
    response = send_file(content, as_attachment=True, download_name=download.name)
    response.headers["Maillon-Name"] = quote(download.name)
    response.headers["Maillon-Contents"] = quote(msgspec.json.encode(download.contents))
    return response
