"""The campaign's own guidelines, for the frame beside the editor's text."""

from __future__ import annotations

from pathlib import Path

from flask import Blueprint, Response, make_response, render_template, send_file
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

import glozz_io
from glozz_io.disk.source import Options, Source
from maillon.corpus.corpus import Corpus
from maillon.web.site import framed


def pages(corpus: Corpus) -> Blueprint:
    blueprint = Blueprint("campaign_guidelines", __name__)

    @blueprint.get("/campaign-guidelines")
    @framed
    def page() -> Response:
        path = corpus.guidelines()
        if path and path.suffix.lower() == ".pdf":
            return send_file(path, "application/pdf")
        content = path and _as_html(path)
        return make_response(render_template("campaign_guidelines.html", content=content))

    return blueprint


def _as_html(path: Path) -> Markup:
    """Any markup that the file itself holds stays text."""
    suffix = path.suffix.lower()
    if suffix in (".md", ".txt"):
        text = "\n".join(Source.open(path, Options()).lines())
    else:
        text = "\n".join(own.text for own in glozz_io.read(path, on_diagnostic=lambda _: None))
    if suffix == ".md":
        return Markup(MarkdownIt("js-default").disable("image").render(text))
    return Markup('<p class="plain">{}</p>').format(escape(text))
