"""All of the concordance's pages, for one corpus."""

from __future__ import annotations

from datetime import datetime

from babel.dates import format_datetime
from babel.numbers import format_decimal
from flask import Flask

from glozz_io.messages import language
from maillon.concordance.columns import label_of
from maillon.corpus.corpus import Corpus
from maillon.corpus.history import History
from maillon.web.assistant import PageAssistant
from maillon.web.concordance import crossing, edits, examples, guidelines, metadata, search
from maillon.web.concordance.searchable import Searchable
from maillon.web.concordance.shown import in_words


def add_concordance(app: Flask, corpus: Corpus, assistant: PageAssistant) -> None:
    searchable = Searchable(corpus, assistant)
    planner = edits.Planner(corpus, searchable, assistant, History(corpus))
    for blueprint in (
        search.pages(planner),
        edits.pages(planner),
        guidelines.pages(planner),
        crossing.pages(searchable),
        examples.pages(searchable),
        metadata.pages(corpus, searchable),
    ):
        app.register_blueprint(blueprint)
    app.jinja_env.filters |= {
        "column_label": label_of,
        "in_words": in_words,
        "decimals": _decimals,
        "moment": _moment,
    }


def _decimals(value: float, pattern: str) -> str:
    return format_decimal(value, pattern, locale=language())


def _moment(seconds: float) -> str:
    return format_datetime(datetime.fromtimestamp(seconds), "d MMM y, HH:mm", locale=language())
