"""A corpus's home page: its documents, and how far the work on them has got."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from glozz_io import UsageError
from glozz_io.files.titles import writable_titles
from glozz_io.messages import _
from glozz_io.text.ordering import natural_order
from maillon.corpus.blinding import apply_blind_share
from maillon.corpus.corpus import Entry
from maillon.corpus.pace import seconds_left
from maillon.web.served import Served
from maillon.web.site import linkable


@dataclass
class _Figures:
    """Of one document, or of all."""

    words: int
    done: int
    passages: int
    doubts: int
    notes: int
    seconds_left: float | None

    @classmethod
    def of(cls, entry: Entry, seconds: float | None) -> _Figures:
        words, standing = entry.summary.words, entry.standing
        return cls(words, *standing.progress, standing.doubts, standing.notes, seconds)

    @classmethod
    def total(cls, every: list[_Figures]) -> _Figures:
        known = [own.seconds_left for own in every if own.seconds_left is not None]
        return cls(
            sum(own.words for own in every),
            sum(own.done for own in every),
            sum(own.passages for own in every),
            sum(own.doubts for own in every),
            sum(own.notes for own in every),
            sum(known) if known else None,
        )


_ORDERS: dict[str, Callable[[_Figures], Any]] = {
    "words": lambda figures: figures.words,
    "progress": lambda figures: figures.done / (figures.passages or 1),
    "doubts": lambda figures: figures.doubts,
    "notes": lambda figures: figures.notes,
    "time": lambda figures: figures.seconds_left or 0,
}


def pages(served: Served) -> Blueprint:
    blueprint, corpus = Blueprint("home", __name__), served.corpus

    @blueprint.get("/")
    @linkable
    def page() -> str:
        served.pace.write()
        record = corpus.record.read()
        entries = sorted(corpus.entries.values(), key=lambda entry: natural_order(entry.id))
        rows = [(entry, _Figures.of(entry, seconds_left(entry, record))) for entry in entries]
        column, is_descending = request.args.get("sort", "name"), "descending" in request.args
        if order := _ORDERS.get(column):
            rows.sort(key=lambda row: order(row[1]), reverse=is_descending)
        elif is_descending:
            rows.reverse()
        return render_template(
            "documents.html",
            rows=rows,
            total=_Figures.total([figures for _entry, figures in rows]),
            column=column,
            is_descending=is_descending,
            next_entry=_to_go_on_with(entries),
            blind_share=record.blind_share,
            formats=writable_titles(),
        )

    @blueprint.post("/blind")
    def set_blind_share() -> ResponseReturnValue:
        percent = request.form.get("percent", type=int)
        if percent is None or not 0 <= percent <= 100:
            raise UsageError(_("The share of blind documents is a whole number from 0 to 100."))
        with corpus.record.changing() as record:
            record.blind_share = percent / 100
        apply_blind_share(corpus)
        return redirect(url_for(".page"), 303)

    return blueprint


def _to_go_on_with(entries: list[Entry]) -> Entry | None:
    """The unfinished document that she changed last, or else the first."""
    unfinished = [entry for entry in entries if entry.progress[0] < entry.progress[1]]
    begun = [(entry.file.modified(), entry) for entry in unfinished if entry.progress[0]]
    return max(begun, key=lambda pair: pair[0])[1] if begun else next(iter(unfinished), None)
