"""The status page."""

from __future__ import annotations

from dataclasses import dataclass

from flask import render_template

from model import storage
from recommender.learning.store import Scope, Store
from recommender.service import Service

WIDTH, HEIGHT = 420, 100


@dataclass
class Point:
    x: float
    before: float
    after: float
    promoted: bool
    caption: str


@dataclass
class Progress:
    scope: Scope
    documents: int
    serving: int
    status: str
    measure: str
    words: int
    points: list[Point]


def status_page(service: Service, root: str) -> str:
    store, learner, base = service.store, service.learner, service.base
    return render_template(
        "status.html",
        root=root,
        model="the shipped model" if base.folder == storage.SHIPPED else base.folder.name,
        preset=base.manifest["preset"],
        provenance=base.provenance,
        learner=learner,
        projects=[_progress(store, scope) for scope in store.scopes()] if store else [],
        width=WIDTH,
        height=HEIGHT,
    )


def _progress(store: Store, scope: Scope) -> Progress:
    versions = store.versions(scope)
    measure = next(iter(versions[-1].report["after"])) if versions else ""
    words = max((version.report["learned_words"] for version in versions), default=1)
    points = []
    for version in versions:
        report = version.report
        before, after = report["before"].get(measure), report["after"].get(measure)
        if before is not None and after is not None:
            caption = f"Attempt {version.number}: {100 * before:.1f} to {100 * after:.1f}"
            x = WIDTH * report["learned_words"] / max(words, 1)
            points.append(
                Point(x, HEIGHT * (1 - before), HEIGHT * (1 - after), version.promoted, caption)
            )
    return Progress(scope, store.document_count(scope), *store.state(scope), measure, words, points)
