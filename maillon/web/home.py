"""A corpus's home page: its documents, and how far the work on them has got."""

from __future__ import annotations

from flask import Blueprint, render_template

from glozz_io.files.registry import WRITABLE
from glozz_io.messages import FRENCH, language
from maillon.corpus.corpus import Corpus
from maillon.web.site import linkable


def pages(corpus: Corpus) -> Blueprint:
    blueprint = Blueprint("home", __name__)

    @blueprint.get("/")
    @linkable
    def page() -> str:
        return render_template("documents.html", formats=WRITABLE, french=language() == FRENCH)

    return blueprint
