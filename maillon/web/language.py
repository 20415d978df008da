"""Answering each request in its browser's language."""

from __future__ import annotations

from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Request, Response

from glozz_io import messages


def speak_the_browsers_language(app: Flask) -> None:
    answer = app.wsgi_app

    def answer_in_its_language(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        tags = Request(environ, populate_request=False).accept_languages.values()
        with messages.speaking(messages.preferred(tags)):
            return answer(environ, start)

    app.wsgi_app = answer_in_its_language  # type: ignore[method-assign, assignment]
    messages.translate_templates(app.jinja_env)

    @app.get(f"/scripts/{messages.FRENCH_SCRIPT}")
    def french_script() -> Response:
        return Response(messages.french_script(), mimetype="text/javascript")
