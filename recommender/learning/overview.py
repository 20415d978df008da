"""Where each project stands, as the page and `maillon models` both show it."""

from __future__ import annotations

import time
from dataclasses import dataclass

from glozz_io import MaillonError
from glozz_io.text.plurals import counted
from model.shipped import name_of
from recommender.learning.base_models import base_models
from recommender.learning.learner import next_try
from recommender.learning.obstacles import obstacles
from recommender.learning.rounds import has_worker
from recommender.learning.serving import Serving, serving
from recommender.learning.training_set import current_training_set
from recommender.store.records import Scope, ServerSetup, Version
from recommender.store.store import Store


@dataclass
class Overview:
    """One scope's data, its model, and what learning is doing about it."""

    scope: Scope
    base: str
    """The name of its base model."""
    stored: int
    holdings: str
    serving: Serving
    activity: str
    outcome: str
    versions: list[Version]
    obstacles: list[str]


def overviews(store: Store, setup: ServerSetup) -> list[Overview]:
    changes = store.last_changes(False) | store.last_changes(bool(setup.per_annotator))
    return [
        Overview(
            scope,
            _base_name(store, scope, setup),
            store.document_count(scope),
            _holdings(store, scope),
            serving(store, scope, setup),
            _activity(store, scope, setup, changes.get(scope, 0)),
            store.scope_record(scope).outcome,
            store.versions(scope),
            obstacles(store, scope),
        )
        for scope in sorted({*store.scopes(), *changes}, key=lambda scope: scope.key)
    ]


def clock(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(moment))


def _base_name(store: Store, scope: Scope, setup: ServerSetup) -> str:
    try:
        return name_of(base_models(store.campaign(scope.project), setup, store.folder)[0])
    except MaillonError:
        return "one that this machine lacks"


def _holdings(store: Store, scope: Scope) -> str:
    stored, words = store.document_count(scope), current_training_set(store, scope).words
    withdrawn = store.document_count(scope, withdrawn=True)
    held = f"{counted(stored, 'document')} stored, {counted(words, 'word')} to learn from"
    held += f", {withdrawn} withdrawn" if withdrawn else ""
    forgotten = len(store.forgotten(scope.project))
    return f"{held}, {forgotten} forgotten" if forgotten else held


def _activity(store: Store, scope: Scope, setup: ServerSetup, changed: float) -> str:
    if not setup.is_learning:
        return "Not training: the server runs with --no-learning, or has no torch"
    if not setup.uses(scope):
        owner = "annotator" if setup.per_annotator else "project"
        return f"Not training here: there is one model for each {owner}"
    record = store.round_record(scope)
    trouble = ""
    if record and record.failing_since:
        attempts = counted(record.failures, "attempt")
        trouble = f"since {clock(record.failing_since)} ({attempts}): {record.cause}"
    if record and record.token and has_worker(store):
        now = f"Learning since {clock(record.since)}: {record.done:.0%} done"
        return f"{now}. It has been failing {trouble}" if trouble else now
    if record and trouble:
        is_due = next_try(record) <= time.time()
        return (
            f"Failing {trouble}. Next try {'soon' if is_due else f'at {clock(next_try(record))}'}"
        )
    latest = max([changed, *(version.created for version in store.versions(scope))])
    since = f" since {clock(latest)}" if latest else ""
    if changed > store.scope_record(scope).learned_until:
        return f"Waiting{since} for a pause in the edits, and for its turn on a running server"
    return f"Waiting{since} for enough new corrections"
