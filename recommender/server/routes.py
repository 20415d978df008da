"""The routes."""

from __future__ import annotations

import logging
from io import BytesIO
from typing import Any

import msgspec
from flask import Flask, Response, current_app, g, jsonify, request, send_file
from werkzeug.exceptions import HTTPException, NotFound, RequestEntityTooLarge
from werkzeug.middleware.proxy_fix import ProxyFix

from glozz_io import Document, Limits, MaillonError
from glozz_io.formats.maillon_json.serialisation import to_json
from glozz_io.limits import MEGABYTE
from model.inference.loaded_model import Model
from model.shipped import NAMED, Location
from recommender.errors import BusyError, RequestError, StoreError
from recommender.inception.address import Address
from recommender.inception.plugin import plugin_zip
from recommender.inception.protocol import Request, parse_request
from recommender.inception.reply import reply_xmi
from recommender.inception.saving import is_for_saving, saving_reply
from recommender.server import addresses
from recommender.server.intake import parse_sent
from recommender.server.service import Service
from recommender.server.status_page import error_page, status_page, trial_page
from recommender.settings import ServerSettings
from recommender.store.records import Scope

LONGEST_TRIAL = 50_000
_PLAIN = "/<any(mentions, chains):form>"
_PROJECT = f"/project/<identity>/<name>/<settings>{_PLAIN}"
_log = logging.getLogger("maillon")


class _TextToAnnotate(msgspec.Struct):
    """The body of /api/annotate."""

    text: str
    id: str = "text"
    model: str = ""


def create_app(
    model: Model | Location | None = None, data_dir: Location | None = None, **settings: Any
) -> Flask:
    """The WSGI application. `app.extensions["maillon"].close()` stops its background work.

    `settings` are the other fields of `ServerSettings`.
    """
    return application(ServerSettings(model, data_dir, **settings))


def application(settings: ServerSettings) -> Flask:
    secret = settings.secret
    addresses.check_secret(secret)
    public_root = settings.public_url and addresses.public_root(settings.public_url, secret)
    service = Service(settings)
    app = Flask(__name__, static_folder=None)
    app.extensions["maillon"] = service
    app.config["MAX_CONTENT_LENGTH"] = settings.limits.megabytes * MEGABYTE
    app.url_map.merge_slashes = False

    @app.before_request
    def guard() -> None:
        g.root = public_root or request.url_root
        if settings.local_only:
            addresses.refuse_foreign_host(request, public_root)
        addresses.refuse_other_sites(request, g.root)

    @app.get("/")
    def status() -> str:
        return status_page(service, g.root)

    @app.get("/plugin.zip")
    def plugin() -> Response:
        return send_file(
            BytesIO(plugin_zip()), as_attachment=True, download_name="maillon-editor.zip"
        )

    @app.get("/health")
    def health() -> Response:
        return jsonify(status="ok")

    @app.post("/try")
    def try_text() -> str:
        text = request.form.get("text", "").replace("\r\n", "\n")
        if not text.strip() or len(text) > LONGEST_TRIAL:
            raise RequestError(f"Type a French text of up to {LONGEST_TRIAL:,} characters.")
        return trial_page(
            service.assistant.annotate(Document("Your text", text), _chosen_model()), g.root
        )

    @app.post("/api/annotate")
    def annotate() -> Response:
        try:
            asked = msgspec.json.decode(request.get_data(cache=False), type=_TextToAnnotate)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise RequestError(
                f'Send JSON in UTF-8, such as {{"text": "Il pleut."}}: {error}.'
            ) from error
        settings.limits.check_words("text", asked.text)
        document = service.assistant.annotate(
            Document(asked.id, asked.text), _shipped_name(asked.model)
        )
        return Response(to_json(document), mimetype="application/json")

    @app.get(_PLAIN, strict_slashes=False)
    @app.get(_PROJECT, strict_slashes=False)
    def confirm_address(form: str, **project: str) -> Response:
        return _plain(
            "This address is right, and Maillon is running. In INCEpTION, open Settings > "
            'Recommenders, and give it to an "External recommender" as its remote URL.',
            200,
        )

    @app.post(f"{_PLAIN}/predict")
    @app.post(f"{_PROJECT}/predict")
    def predict(form: str, **project: str) -> Response:
        asked = _parse(form, project, is_training=False)
        if is_for_saving(asked.task):
            cas = parse_sent(asked.documents[0], service.settings.limits)
            return jsonify(document=saving_reply(cas))
        answer = service.predict(asked)
        return jsonify(
            document=reply_xmi(answer.suggestions, asked.task, answer.layer, answer.state)
        )

    @app.post(f"{_PLAIN}/train")
    @app.post(f"{_PROJECT}/train")
    def train(form: str, **project: str) -> Response:
        service.train(_parse(form, project, is_training=True))
        return Response(status=204)

    @app.errorhandler(MaillonError)
    def explain(error: MaillonError) -> Response:
        return _refusal(str(error), {BusyError: 503, StoreError: 507}.get(type(error), 400))

    @app.errorhandler(HTTPException)
    def explain_http(error: HTTPException) -> Response:
        if isinstance(error, RequestEntityTooLarge):
            return _refusal(too_large(settings.limits), 413)
        message = addresses.NO_SUCH_ADDRESS if isinstance(error, NotFound) else error.description
        return _refusal(message or "", error.code or 500)

    if secret:
        app.wsgi_app = addresses.under_secret(app.wsgi_app, secret)  # type: ignore[assignment]
    # Its headers only change the addresses that are shown, so nothing is trusted to them.
    app.wsgi_app = ProxyFix(app.wsgi_app, x_for=0, x_host=1, x_prefix=1)  # type: ignore[method-assign]
    return app


def too_large(limits: Limits) -> str:
    return f"The request is over the limit of {limits.megabytes} MB. Raise it with --max-mb."


def _chosen_model() -> Scope | str:
    """The page sends a shipped model's name, or a slash and a project. Never a folder."""
    name, _, scope = request.form.get("model", "").partition("/")
    project, _, annotator = request.form.get("project", scope).partition("/")
    return Scope(project, annotator) if project else _shipped_name(name)


def _shipped_name(name: str) -> str:
    if name and name not in NAMED:
        raise RequestError(f'"{name[:50]}" is no shipped model. Choose {", ".join(NAMED)}.')
    return name


def _parse(form: str, project: dict[str, str], is_training: bool) -> Request:
    address = Address.parse(**project) if project else Address()
    asked = parse_request(request.get_data(cache=False), form, is_training, address)
    g.project = address.name or asked.task.project
    return asked


def _refusal(message: str, status: int) -> Response:
    """INCEpTION shows the body of an error to the user."""
    whose = f"project {g.project}: " if "project" in g else ""
    _log.warning("%srefused %s (%d): %s", whose, request.path[:80], status, message)
    if request.endpoint == "try_text" and "root" in g and status != 403:
        return Response(error_page(message, g.root), status, mimetype="text/html")
    if request.endpoint in ("predict", "train") and status != 403:
        traffic = current_app.extensions["maillon"].traffic
        traffic.note_refusal(g.get("project", ""), request.endpoint, message)
    return _plain(message, status)


def _plain(message: str, status: int) -> Response:
    return Response(message.encode("utf-8", "replace") + b"\n", status, mimetype="text/plain")
