"""The routes."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path

from flask import Flask, Response, g, jsonify, request
from werkzeug.exceptions import HTTPException, NotFound, RequestEntityTooLarge

from glozz_io import Limits, MaillonError
from glozz_io.formats import html_page
from glozz_io.limits import MEGABYTE
from model.inference.loaded_model import Model
from model.shipped import FOLDERS, Location
from recommender.errors import BusyError, RequestError, StoreError
from recommender.inception.protocol import Request, parse_request
from recommender.inception.reply import reply_xmi
from recommender.learning.data_folder import CACHE_MEGABYTES, Scope
from recommender.learning.learner import PAUSE_SECONDS
from recommender.server import addresses
from recommender.server.service import Service
from recommender.server.status_page import status_page
from recommender.server.work_queue import READING_SECONDS

LONGEST_TRIAL = 50_000
_FORM = "/<any(mentions, chains):form>"
_log = logging.getLogger("maillon")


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
    prepare: Sequence[Location] = (),
    cache_megabytes: int = CACHE_MEGABYTES,
    public_url: str | None = None,
    local_only: bool = False,
    chain_speakers: bool = False,
) -> Flask:
    """The WSGI application. `app.extensions["maillon"].close()` stops its background work.

    With `local_only`, it answers only to this machine's own names, and to that of `public_url`.
    """
    addresses.check_secret(secret)
    public_root = addresses.public_root(public_url, secret) if public_url else None
    service = Service(
        *(model, data_dir, learning, per_annotator, learn_after, limits, reading_seconds),
        prepare=[Path(path) for path in prepare],
        cache_megabytes=cache_megabytes,
        chain_speakers=chain_speakers,
    )
    app = Flask(__name__, static_folder=None)
    app.extensions["maillon"] = service
    app.config["MAX_CONTENT_LENGTH"] = service.limits.megabytes * MEGABYTE
    app.url_map.merge_slashes = False

    @app.before_request
    def guard() -> None:
        g.root = public_root or addresses.forwarded_root(request)
        if local_only:
            addresses.refuse_foreign_host(request, public_root)
        addresses.refuse_other_sites(request, g.root)

    @app.get("/")
    def status() -> str:
        return status_page(service, g.root)

    @app.get("/health")
    def health() -> Response:
        return jsonify(status="ok")

    @app.post("/try")
    def try_text() -> Response:
        text = request.form.get("text", "").replace("\r\n", "\n")
        if not text.strip() or len(text) > LONGEST_TRIAL:
            raise RequestError(f"Type a French text of up to {LONGEST_TRIAL:,} characters.")
        document = service.annotate(text, _chosen_model())
        return Response(html_page.write(document).files[".html"], mimetype="text/html")

    @app.get(_FORM, strict_slashes=False)
    def confirm_address(form: str) -> Response:
        return _plain(
            "This address is right, and Maillon is running. In INCEpTION, open Settings > "
            'Recommenders, and give it to an "External recommender" as its remote URL.',
            200,
        )

    @app.post(f"{_FORM}/predict")
    def predict(form: str) -> Response:
        asked = _parse(form, is_training=False)
        answer = service.predict(asked)
        return jsonify(
            document=reply_xmi(answer.suggestions, asked.task, answer.layer, answer.state)
        )

    @app.post(f"{_FORM}/train")
    def train(form: str) -> Response:
        service.train(_parse(form, is_training=True))
        return Response(status=204)

    @app.errorhandler(MaillonError)
    def explain(error: MaillonError) -> Response:
        return _refusal(str(error), {BusyError: 503, StoreError: 507}.get(type(error), 400))

    @app.errorhandler(HTTPException)
    def explain_http(error: HTTPException) -> Response:
        if isinstance(error, RequestEntityTooLarge):
            return _refusal(too_large(service.limits), 413)
        message = addresses.NO_SUCH_ADDRESS if isinstance(error, NotFound) else error.description
        return _refusal(message or "", error.code or 500)

    if secret:
        app.wsgi_app = addresses.under_secret(app.wsgi_app, secret)  # type: ignore[assignment]
    return app


def too_large(limits: Limits) -> str:
    return f"The request is over the limit of {limits.megabytes} MB. Raise it with --max-mb."


def _chosen_model() -> Scope | str:
    """The page sends a shipped model's name, or a slash and a project. Never a folder."""
    name, _, scope = request.form.get("model", "").partition("/")
    project, _, annotator = request.form.get("project", scope).partition("/")
    if name and name not in FOLDERS:
        raise RequestError(f'"{name[:50]}" is no shipped model. Choose {" or ".join(FOLDERS)}.')
    return Scope(project, annotator) if project else name


def _parse(form: str, is_training: bool) -> Request:
    asked = parse_request(request.get_data(cache=False), form, is_training)
    g.project = asked.task.project
    return asked


def _refusal(message: str, status: int) -> Response:
    """INCEpTION shows the body of an error to the user."""
    whose = f"project {g.project}: " if "project" in g else ""
    _log.warning("%srefused %s (%d): %s", whose, request.path[:80], status, message)
    return _plain(message, status)


def _plain(message: str, status: int) -> Response:
    return Response(message.encode("utf-8", "replace") + b"\n", status, mimetype="text/plain")
