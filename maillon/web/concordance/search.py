"""The concordance: a search, its hits in their context, and their counts by a column."""

from __future__ import annotations

import io
import re
from dataclasses import dataclass, replace
from itertools import islice

from flask import Blueprint, Response, redirect, render_template, request, send_file
from werkzeug import Response as AnyResponse

from glozz_io import UsageError
from glozz_io.document import Scheme, Span
from glozz_io.editing.sense import misfits
from glozz_io.messages import _
from glozz_io.scheme.bookkeeping import EXPLETIVE, is_bookkeeping
from maillon.concordance.columns import OWN, label_of
from maillon.concordance.crossing import Grouping
from maillon.concordance.hits import Concordance, Hit, Hits
from maillon.concordance.query import Condition, Query
from maillon.concordance.wording import as_listed, text_of
from maillon.web.concordance.address import Address
from maillon.web.concordance.edits import Planner
from maillon.web.concordance.shown import SECONDS_OF_WORK, Excerpt, Tick, choices_of, ready
from maillon.web.json_calls import json_reply
from maillon.web.site import linkable

PAGE = 100
MOST_GROUPS = 60
MOST_KEYS = 9


@dataclass(frozen=True)
class Row:
    """A hit on the page."""

    hit: Hit
    tick: Tick
    excerpt: Excerpt
    speaker: str
    kind: str
    """How it looks: as words, a mention, a suggestion or an expletive."""
    antecedent: str
    value: str
    """Of the column that is being coded, or else sorted by."""
    is_predicted: bool

    @property
    def place(self) -> Span:
        """Where the editor opens: on its mention, if it has one."""
        return self.hit.span if self.hit.row is None else self.hit.document.spans[self.hit.row]


def pages(planner: Planner) -> Blueprint:
    searchable = planner.searchable
    blueprint = Blueprint("search", __name__, url_prefix="/search")

    @blueprint.get("/")
    @linkable
    def page() -> AnyResponse | str:
        address = Address.of(request.args)
        if "column" in request.args or "" in request.args.values():
            return redirect(address.url())
        concordance, readiness = ready(searchable, address.columns)
        features = _features(concordance, planner.scheme)
        address = replace(address, code=as_listed(address.code, features))
        try:
            hits = concordance.find(address.query)
            order = hits.order(address.sort)
            grouping = Grouping(hits, address.group) if address.group else None
        except UsageError as error:
            readiness.troubles.append(error)
            hits, order, grouping = Hits(concordance, address.query, []), [], None
        start = _start(hits, order)
        aside = _aside(concordance, address) if hits else ""
        cells = hits.cells(aside) if aside else []
        own_cells = hits.cells(OWN + aside) if aside in concordance.columns.annotated else cells
        rows = [
            _row(hits[n], text_of(cells[n]), own_cells[n] != cells[n]) if aside else _row(hits[n])
            for n in order[start : start + PAGE + 1]
        ]
        keys = _keys(address, features)
        refusal = _refusal(planner.corpus.scheme, address.code, keys)
        edit = request.args.get("edit", type=int)
        return render_template(
            "concordance/search.html",
            address=address,
            readiness=readiness,
            needed=address.columns,
            choices=choices_of(concordance.columns),
            hits=hits,
            suggested=hits.cells("suggested").count(1),
            rows=rows[:PAGE],
            following=rows[PAGE].tick if rows[PAGE:] else None,
            start=start,
            page_size=PAGE,
            aside=address.code or (aside and label_of(aside)),
            uncoded=sum(not cell for cell in own_cells) if address.code else 0,
            is_uncoded=Condition(OWN + aside, "=", ""),
            grouping=grouping,
            most_groups=MOST_GROUPS,
            features=features,
            keys=[] if refusal else keys,
            refusal=refusal,
            edit=planner.history.record(edit) if edit else None,
            Condition=Condition,
        )

    @blueprint.get("/hits.csv")
    def table() -> Response:
        address = Address.of(request.args)
        hits = ready(searchable, address.columns)[0].find(address.query)
        content = io.BytesIO(hits.table(hits.order(address.sort)))
        return send_file(content, "text/csv", as_attachment=True, download_name="hits.csv")

    @blueprint.get("/values")
    def values() -> Response:
        """A column's commonest, for the form to offer. It waits for nothing."""
        column = request.args["column"]
        concordance = searchable.ready([column], 0).concordance
        groups = Grouping(concordance.find(Query()), column).groups if concordance else []
        exact = (own.conditions[0] for own in groups if own.label)
        offered = (c.value for c in exact if c.sign == "=" and c.column == column)
        return json_reply(list(islice(offered, MOST_GROUPS)))

    @blueprint.post("/prepare")
    def prepare() -> Response:
        readiness = searchable.ready(request.args.getlist("needed"), SECONDS_OF_WORK)
        return json_reply(
            {"done": readiness.done, "unindexed": readiness.unindexed, "unread": readiness.unread}
        )

    @blueprint.post("/suggestions")
    def renew_suggestions() -> AnyResponse:
        searchable.forget_suggestions()
        return redirect(Address.of(request.form).url(), 303)

    return blueprint


def _start(hits: Hits, order: list[int]) -> int:
    """Coding can take hits out of their search, so the next page is known by its first hit."""
    if "from" in request.args:
        first = Tick.parse(request.args["from"])
        for rank, hit in enumerate(hits[number] for number in order):
            if hit.span == first.target.span and hit.document.id == first.document:
                return rank
    last_page = max(0, len(order) - 1) // PAGE * PAGE
    start = max(0, request.args.get("start", 0, type=int))
    return start if start < len(order) else last_page


def _features(concordance: Concordance, scheme: Scheme) -> dict[str, list[str]]:
    """Those that can be set, with their values."""
    listed = {"type": scheme.types} | scheme.features
    listed |= {name: [] for name in concordance.columns.features.values() if name not in listed}
    return {
        name: [value for value in values if value != EXPLETIVE]
        for name, values in listed.items()
        if not is_bookkeeping(name, scheme)
    }


def _keys(address: Address, features: dict[str, list[str]]) -> list[str]:
    typed = filter(None, map(str.strip, re.split("[,;]", address.values)))
    listed = features.get(address.code, [])
    return (list(dict.fromkeys(as_listed(own, listed) for own in typed)) or listed)[:MOST_KEYS]


def _refusal(declared: Scheme | None, feature: str, keys: list[str]) -> str:
    """So that she learns it before her first key."""
    if lacking := [key for key in keys if declared and misfits(declared, {feature: key})]:
        return _(
            "The scheme has no {feature} “{value}”. Add it to the scheme, and come back.",
            feature=feature,
            value=lacking[0],
        )
    return ""


def _aside(concordance: Concordance, address: Address) -> str:
    """The column that is shown beside the hits."""
    if address.code:
        by_feature = {name: column for column, name in concordance.columns.annotated.items()}
        return by_feature.get(address.code, "")
    column = concordance.columns.named(address.sort.removeprefix("-") or "text")
    return "" if column in ("text", "left", "right", "document", "person", "speaker") else column


def _row(hit: Hit, value: str = "", is_predicted: bool = False) -> Row:
    document = hit.document
    before = None if hit.row is None else document.antecedents[hit.row]
    kind = "expletive" if hit.span in document.expletives else "words"
    if hit.row is not None:
        kind = "suggested" if hit.cell("suggested") else "mention"
    return Row(
        hit,
        Tick.of(hit),
        Excerpt.of(document.text, hit.span),
        document.utterance_at(hit.span[0]).speaker or "",
        kind,
        "" if before is None else text_of(document.column("text")[before]),
        value,
        is_predicted,
    )
