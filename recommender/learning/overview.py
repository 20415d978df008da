"""Where each project stands, as the page and `maillon models` both show it."""

from __future__ import annotations

import time
from dataclasses import dataclass

from glozz_io.text.plurals import counted
from recommender.learning.answering import Answering, ServerSetup, answering
from recommender.learning.data_folder import Scope
from recommender.learning.learner import next_try
from recommender.learning.lessons import current_syllabus
from recommender.learning.rounds import has_worker, round_record
from recommender.learning.store import Store
from recommender.learning.versions import Version, scope_record, versions_of


@dataclass
class Overview:
    """One scope's data, its model, and what learning is doing about it."""

    scope: Scope
    holdings: str
    answering: Answering
    activity: str
    outcome: str
    versions: list[Version]


def overviews(store: Store, setup: ServerSetup) -> list[Overview]:
    changes = store.last_changes(False) | store.last_changes(bool(setup.per_annotator))
    return [
        Overview(
            scope,
            _holdings(store, scope),
            answering(store, scope, setup),
            _activity(store, scope, setup, changes.get(scope, 0)),
            scope_record(store, scope).outcome,
            versions_of(store, scope),
        )
        for scope in sorted({*store.scopes(), *changes}, key=lambda scope: scope.key)
    ]


def clock(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def _holdings(store: Store, scope: Scope) -> str:
    stored, words = store.document_count(scope), current_syllabus(store, scope).words
    withdrawn = store.document_count(scope, "withdrawn")
    held = f"{counted(stored, 'document')} stored, {counted(words, 'word')} to learn from"
    return f"{held}, {withdrawn} withdrawn" if withdrawn else held


def _activity(store: Store, scope: Scope, setup: ServerSetup, changed: float) -> str:
    if not setup.is_learning:
        return "Not learning: the server runs with --no-learning, or has no torch"
    if not setup.uses(scope):
        owner = "annotator" if setup.per_annotator else "project"
        return f"Not learning here: there is one model for each {owner}"
    record = round_record(store, scope)
    trouble = ""
    if record and record.failing_since:
        attempts = counted(record.failures, "attempt")
        trouble = f"since {clock(record.failing_since)} ({attempts}): {record.cause}"
    if record and record.token and has_worker(store):
        now = f"Learning since {clock(record.since)}: {record.done:.0%} done"
        return f"{now}. It has been failing {trouble}" if trouble else now
    if record and trouble:
        return f"Failing {trouble}. Next try at {clock(next_try(record))}"
    since = f" since {clock(changed)}" if changed else ""
    if changed > scope_record(store, scope).learned_until:
        return f"Waiting{since} for a pause in the edits, and for its turn on a running server"
    return f"Waiting{since} for enough new corrections"
