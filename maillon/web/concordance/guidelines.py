"""Where confirmed work no longer follows the scheme, and the way to bring it into line."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from flask import Blueprint, render_template

from glozz_io.document import Scheme
from glozz_io.editing.sense import misfits
from glozz_io.scheme.bookkeeping import is_bookkeeping
from maillon.concordance.bulk import Action
from maillon.concordance.crossing import Grouping
from maillon.concordance.hits import Concordance
from maillon.concordance.query import Condition, Query
from maillon.web.concordance.address import Address
from maillon.web.concordance.edits import MOST_PREVIEWED, Planner
from maillon.web.concordance.shown import Tick, ready
from model.inference.speaker_chains import FAMILIAR, ONESELF, POLITE

_CONFIRMED = Condition("suggested", "=", "0")
_OF_SPEAKERS = Condition("text", "=", "|".join(sorted(ONESELF | FAMILIAR | POLITE)))
_WITH_A_SPEAKER = Condition("speaker", "=", "*")


@dataclass(frozen=True)
class Departure:
    """Confirmed mentions that have a value outside the scheme, or lack one."""

    feature: str
    value: str
    count: int
    address: Address


def pages(planner: Planner) -> Blueprint:
    blueprint = Blueprint("guidelines", __name__, url_prefix="/guidelines")

    @blueprint.get("/")
    def page() -> str:
        concordance, _readiness = ready(planner.searchable, [])
        address = Address(Query("", (_OF_SPEAKERS, _WITH_A_SPEAKER, _CONFIRMED)))
        ticks = map(Tick.of, concordance.find(address.query))
        chains_speakers = planner.assistant.chains_speakers
        declared = planner.corpus.scheme
        return render_template(
            "concordance/guidelines.html",
            address=address,
            plan=planner.plan(Action("chain" if chains_speakers else "unchain"), ticks),
            most=MOST_PREVIEWED,
            departures=list(_departures(concordance, declared)) if declared else None,
        )

    return blueprint


def _departures(concordance: Concordance, scheme: Scheme) -> Iterator[Departure]:
    hits = concordance.find(Query("", (_CONFIRMED,)))
    for column, feature in ({"type": "type"} | concordance.columns.features).items():
        grouping = Grouping(hits, column)
        has_values = bool(scheme.types if feature == "type" else scheme.features.get(feature))
        for group in grouping.groups if not is_bookkeeping(feature, scheme) else ():
            if misfits(scheme, {feature: group.label}) or (has_values and not group.label):
                code = feature if has_values else ""
                address = Address(hits.query.narrowed(*group.conditions), code=code)
                yield Departure(feature, group.label, grouping.counts[group], address)
