"""The routes."""

from __future__ import annotations

import hmac
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from flask import Flask, Response, jsonify, request
from werkzeug.exceptions import Forbidden, HTTPException, NotFound, RequestEntityTooLarge

from glozz_io import Limits, MaillonError, UsageError
from glozz_io.toolkit import MEGABYTE, html_page
from model.toolkit import Location, Model
from recommender.errors import BusyError, RequestError, StoreError
from recommender.inception.protocol import parse_request
from recommender.inception.reply import reply_xmi
from recommender.learning.learner import PAUSE_SECONDS
from recommender.server.service import Service
from recommender.server.status_page import status_page
from recommender.server.work_queue import READING_SECONDS

if TYPE_CHECKING:
    from _typeshed.wsgi import StartResponse, WSGIApplication, WSGIEnvironment

LONGEST_TRIAL = 50_000
_ROUTES = "INCEpTION's remote URL ends in /chains or /mentions, after the secret if there is one."


def create_app(
    model: Model | Location | None = None,
    data_dir: Location | None = None,
    *,
    secret: str | None = None,
    learning: bool = True,
    per_annotator: bool = False,
    learn_after: float = PAUSE_SECONDS,
    limits: Limits | None = None,
    reading_seconds: float = READING_SECONDS,
) -> Flask:
    """The WSGI application. `app.extensions["maillon"].close()` stops its background work."""
    check_secret(secret)
    service = Service(
        model, data_dir, learning, per_annotator, learn_after, limits, reading_seconds
    )
    app = Flask(__name__, static_folder=None)
    app.extensions["maillon"] = service
    app.config["MAX_CONTENT_LENGTH"] = service.limits.megabytes * MEGABYTE
    app.url_map.merge_slashes = False

    @app.before_request
    def refuse_other_sites() -> None:
        # Any page in a browser can post to this machine's loopback address.
        origin = request.headers.get("Origin")
        if request.method == "POST" and origin and urlsplit(origin).netloc != request.host:
            raise Forbidden("A page of another site sent this request. Use Maillon's own page.")

    @app.get("/")
    def status() -> str:
        return status_page(service, request.url_root)

    @app.get("/health")
    def health() -> Response:
        return jsonify(status="ok")

    @app.post("/try")
    def try_text() -> Response:
        text = request.form.get("text", "").replace("\r\n", "\n")
        if not text.strip() or len(text) > LONGEST_TRIAL:
            raise RequestError(f"Type a French text of up to {LONGEST_TRIAL:,} characters.")
        return Response(
            html_page.write(service.annotate(text)).files[".html"], mimetype="text/html"
        )

    @app.post("/<any(mentions, chains):form>/predict")
    def predict(form: str) -> Response:
        asked = parse_request(request.get_data(cache=False), form, is_training=False)
        answer = service.predict(asked)
        return jsonify(
            document=reply_xmi(answer.suggestions, asked.task, answer.layer, answer.state)
        )

    @app.post("/<any(mentions, chains):form>/train")
    def train(form: str) -> Response:
        service.train(parse_request(request.get_data(cache=False), form, is_training=True))
        return Response(status=204)

    @app.errorhandler(MaillonError)
    def explain(error: MaillonError) -> Response:
        if isinstance(error, StoreError):
            app.logger.error("%s", error)
        return _plain(str(error), {BusyError: 503, StoreError: 507}.get(type(error), 400))

    @app.errorhandler(HTTPException)
    def explain_http(error: HTTPException) -> Response:
        if isinstance(error, RequestEntityTooLarge):
            return _plain(too_large(service.limits), 413)
        message = (
            f"No such address. {_ROUTES}" if isinstance(error, NotFound) else error.description
        )
        return _plain(message or "", error.code or 500)

    if secret:
        app.wsgi_app = _under_secret(app.wsgi_app, secret)  # type: ignore[assignment]
    return app


def check_secret(secret: str | None) -> None:
    if secret is not None and not re.fullmatch(r"[A-Za-z0-9_~-][A-Za-z0-9._~-]*", secret):
        raise UsageError("The secret goes in a URL: use only letters, digits and - _ . ~ in it.")


def too_large(limits: Limits) -> str:
    return f"The request is over the limit of {limits.megabytes} MB. Raise it with --max-mb."


def _plain(message: str, status: int) -> Response:
    """INCEpTION shows the body of an error to the user."""
    return Response(message.encode("utf-8", "replace") + b"\n", status, mimetype="text/plain")


def _under_secret(application: WSGIApplication, secret: str) -> WSGIApplication:
    """The secret moves out of the path before Flask sees it, so no log line can hold it."""

    def guarded(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        offered, _, rest = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        if not hmac.compare_digest(offered.encode(), secret.encode()):
            return _plain(f"No such address. {_ROUTES}", 404)(environ, start)
        environ["SCRIPT_NAME"] = f"{environ.get('SCRIPT_NAME', '')}/{secret}"
        environ["PATH_INFO"] = f"/{rest}"
        return application(environ, start)

    return guarded
