"""What all of a review's pages share: their scripts, their errors, and who may ask for them."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from babel.numbers import format_decimal, format_percent
from flask import Flask, Response, current_app, render_template, request, send_from_directory
from werkzeug.exceptions import Forbidden, HTTPException, RequestEntityTooLarge

from glozz_io import Limits, MaillonError, UsageError
from glozz_io.errors import EditError
from glozz_io.limits import MEGABYTE
from glozz_io.messages import N_, _, language, translated
from glozz_io.pages.marked_text import STATIC
from maillon.corpus.dropping import Upload
from maillon.web.language import speak_the_browsers_language
from recommender.errors import RequestError
from recommender.server import addresses

View = TypeVar("View", bound=Callable[..., object])
EDITOR = Path(__file__).parents[1] / "editor"
CORPORA = "/corpora/"
_MOST_FILES = 10_000
"""In one upload."""
_SCRIPTS = {
    "maillon/editor": EDITOR,
    "maillon/web/static": Path(__file__).parent / "static",
    "glozz_io/pages/static": STATIC,
}
"""They are served under their paths in the source, by which they import each other."""
_TYPES = {".js": "text/javascript", ".css": "text/css"}
"""Windows may say that a script is plain text, and the browser would then refuse it."""
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def new_site(limits: Limits) -> Flask:
    """An application that has no page yet."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = limits.megabytes * MEGABYTE
    app.config["MAX_FORM_MEMORY_SIZE"] = limits.megabytes * MEGABYTE
    app.config["MAX_FORM_PARTS"] = _MOST_FILES
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters["number"] = lambda value: format_decimal(value, locale=language())
    app.jinja_env.filters["percent"] = lambda share: format_percent(share, locale=language())
    app.jinja_env.filters["translated"] = translated
    app.before_request(_refuse_other_sites)
    speak_the_browsers_language(app)

    for place in _SCRIPTS:
        app.add_url_rule(f"/scripts/{place}/<path:name>", "script", _script, defaults={"at": place})

    @app.errorhandler(MaillonError)
    def explain(error: MaillonError) -> Response:
        # The editor tries again after any but 400.
        is_final = isinstance(error, RequestError | UsageError | EditError)
        return _explanation(translated(error), 400 if is_final else 503)

    @app.errorhandler(HTTPException)
    def explain_http(error: HTTPException) -> Response:
        code, said = error.code or 500, error.description
        if not said or said == type(error).description:  # Werkzeug's own, which is only English
            said = _("Maillon could not answer this request (error {code}).", code=code)
            said = _("There is no such page. Check its address.") if code == 404 else said
        return _explanation(translated(said), code)

    @app.errorhandler(RequestEntityTooLarge)
    def explain_size(error: RequestEntityTooLarge) -> Response:
        message = _(
            "That is more than the limit of {megabytes} MB and {files} files at a time. Send "
            "fewer files, or raise the limit with --max-mb.",
            megabytes=limits.megabytes,
            files=_MOST_FILES,
        )
        return _explanation(message, 413)

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if hasattr(current_app.view_functions.get(request.endpoint or ""), "is_framed"):
            response.content_security_policy.frame_ancestors = "'self'"
        return response

    return app


def linkable(view: View) -> View:
    """A link on another site may open this page, which must therefore change nothing."""
    view.is_linkable = True  # type: ignore[attr-defined]
    return view


def framed(view: View) -> View:
    """Another of this review's pages may show this one in a frame."""
    view.is_framed = True  # type: ignore[attr-defined]
    return view


def address_of(key: str) -> str:
    """That of a corpus of the library."""
    return f"{CORPORA}{quote(key)}/"


def uploads() -> list[Upload]:
    files = request.files.getlist("files")
    return [Upload(file.filename, file.read()) for file in files if file.filename]


def _script(at: str, name: str) -> Response:
    return send_from_directory(_SCRIPTS[at], name, mimetype=_TYPES.get(Path(name).suffix))


def _explanation(message: str, status: int) -> Response:
    """A page for a person, and a plain sentence for a script or a stranger."""
    if status != Forbidden.code and "text/html" in request.accept_mimetypes.values():
        return Response(render_template("error.html", message=message), status)
    return Response(message, status, mimetype="text/plain")


def _refuse_other_sites() -> None:
    """A link from elsewhere may open a page. Nothing else from elsewhere is answered."""
    if not addresses.is_local(request.host):
        raise Forbidden(N_("A review answers only to this machine's own names, such as 127.0.0.1."))
    addresses.refuse_other_sites(request, request.url_root)
    if request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
        view = current_app.view_functions.get(request.endpoint or "")
        is_link = request.headers.get("Sec-Fetch-Mode", "navigate") == "navigate"
        if not (is_link and request.method == "GET" and hasattr(view, "is_linkable")):
            raise Forbidden(N_("A page of another site sent this request. Use Maillon's own page."))
