"""Changing many hits at once: the preview, the edit, and undoing it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import get_args

from flask import Blueprint, Response, redirect, render_template, request, url_for
from werkzeug import Response as AnyResponse

from glozz_io import UsageError
from glozz_io.document import Scheme
from glozz_io.editing.edit import Edit
from glozz_io.errors import EditError
from glozz_io.messages import _
from glozz_io.scheme.bookkeeping import is_bookkeeping
from maillon.concordance.bulk import Action, Effect, Kind, Obstacle, Target, outcome_of
from maillon.concordance.indexed import checksum_of
from maillon.concordance.wording import as_listed
from maillon.corpus.corpus import Corpus
from maillon.corpus.history import Description, History, Record
from maillon.web.assistant import PageAssistant
from maillon.web.concordance.address import Address
from maillon.web.concordance.searchable import Searchable
from maillon.web.concordance.shown import Excerpt, Tick, ready
from maillon.web.json_calls import json_reply
from recommender.store.records import digest

MOST_PREVIEWED = 300


@dataclass
class Plan:
    """All that an action would change."""

    action: Action
    edits: dict[str, tuple[str, Edit]] = field(default_factory=dict)
    """By document, the hash of its text and its edit."""
    effects: list[tuple[str, Effect, Excerpt]] = field(default_factory=list)
    obstacles: Counter[Obstacle] = field(default_factory=Counter)

    @property
    def confirmed_passages(self) -> int:
        return len({(name, e.passage) for name, e, _ in self.effects if e.is_in_confirmed_passage})

    @property
    def fingerprint(self) -> str:
        """Of what its preview shows."""
        return digest(ascii((self.action, [effect[:2] for effect in self.effects])))

    @property
    def description(self) -> Description:
        action, example = self.action, self.effects[0][2].words if self.effects else ""
        return Description(action.kind, action.feature, action.value, len(self.effects), example)


@dataclass
class Planner:
    """For one corpus."""

    corpus: Corpus
    searchable: Searchable
    assistant: PageAssistant
    history: History

    @property
    def scheme(self) -> Scheme:
        return self.corpus.scheme or self.assistant.scheme

    def commit(self, plan: Plan) -> Record:
        record = self.history.commit(plan.description, plan.edits)
        if plan.action.value:
            self.assistant.note_value(plan.action.feature, plan.action.value)
        return record

    def plan(self, action: Action, ticks: Iterable[Tick]) -> Plan:
        targets: defaultdict[tuple[str, str], list[Target]] = defaultdict(list)
        for tick in ticks:
            targets[tick.document, tick.text].append(tick.target)
        plan = Plan(action)
        for (name, checksum), own in targets.items():
            entry = self.corpus.entries.get(name)
            state = entry.file.peek() if entry else None
            if not (entry and state and checksum_of(state.document.text) == checksum):
                message = _("{name} has changed since this search. Search again.", name=name)
                raise EditError(message)
            work, text = state.document, state.document.text
            shown = self.searchable.shown(entry, work)
            outcome = outcome_of(action, sorted(own), work, shown, state.passages, self.scheme)
            plan.obstacles += outcome.obstacles
            plan.effects += [(name, e, Excerpt.of(text, e.span)) for e in outcome.effects]
            if outcome.effects:
                plan.edits[name] = digest(text), outcome.edit
        return plan


def pages(planner: Planner) -> Blueprint:
    history = planner.history
    blueprint = Blueprint("edits", __name__, url_prefix="/edits")

    @blueprint.get("/")
    def page() -> str:
        records = list(history.latest())
        return render_template("concordance/edits.html", records=records)

    @blueprint.post("/")
    def make() -> AnyResponse | str:
        """It is made only if it is still what its preview showed."""
        address, action = Address.of(request.form), _action(planner.scheme)
        ticks = ticks_in_form(planner.searchable, address)
        with history.lock:
            plan = planner.plan(action, ticks)
            if plan.effects and request.form.get("previewed") == plan.fingerprint:
                record = planner.commit(plan)
                return redirect(_back(address, record), 303)
        sent = [field for field in request.form.items(multi=True) if field[0] != "previewed"]
        return render_template(
            "concordance/preview.html",
            address=address,
            plan=plan,
            sent=sent,
            most=MOST_PREVIEWED,
            has_changed="previewed" in request.form,
        )

    @blueprint.post("/one")
    def code_one() -> Response:
        action, tick = _action(planner.scheme), Tick.parse(request.form["hit"])
        with history.lock:
            plan = planner.plan(action, [tick])
            if plan.obstacles["crossing"]:
                raise EditError(_("These words run across the edge of a mention."))
            record = planner.commit(plan) if plan.effects else None
        return json_reply({"edit": record and record.number})

    @blueprint.post("/<int:number>")
    def undo(number: int) -> AnyResponse:
        record = history.set_undone(number, "redo" not in request.form)
        if "text/html" not in request.accept_mimetypes.values():
            return json_reply({"left": record.left})
        if "listed" in request.form:
            return redirect(url_for(".page"), 303)
        return redirect(_back(Address.of(request.form), record), 303)

    return blueprint


def ticks_in_form(searchable: Searchable, address: Address) -> list[Tick]:
    """Those that were ticked, or else all the hits of the search, if she asked for all."""
    fields = request.values
    if "all" in fields:
        hits = ready(searchable, address.columns)[0].find(address.query)
        return [Tick.of(hits[number]) for number in hits.order(address.sort)]
    if not (ticks := list(map(Tick.parse, fields.getlist("hit")))):
        raise UsageError(_("No hit is ticked. Go back, and tick some."))
    return ticks


def _action(scheme: Scheme) -> Action:
    kind = next((own for own in get_args(Kind) if own == request.form.get("action")), None)
    if kind is None:
        raise UsageError(_("No such change can be made. Reload the page."))
    if kind != "set":
        return Action(kind)
    feature, value = (" ".join(request.form.get(name, "").split()) for name in ("feature", "value"))
    listed = {"type": scheme.types} | scheme.features
    feature = as_listed(feature, listed)
    if not feature:
        raise UsageError(_("Go back, and give the name of the feature to set."))
    if is_bookkeeping(feature, scheme):
        raise UsageError(_("{name} follows from the chains, so it cannot be set.", name=feature))
    return Action(kind, feature, as_listed(value, listed.get(feature, [])))


def _back(address: Address, record: Record) -> str:
    return address.url(edit=record.number, start=request.form.get("start", type=int))
