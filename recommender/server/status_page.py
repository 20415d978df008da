"""The status page."""

from __future__ import annotations

from dataclasses import dataclass
from urllib.parse import urlsplit

from glozz_io.toolkit import render
from model import storage
from recommender.learning.store import Scope, Store
from recommender.server.curve import Curve, learning_curve
from recommender.server.service import Service


@dataclass
class Progress:
    """How far one project has got, as the page shows it."""

    scope: Scope
    documents: int
    serving: int
    status: str
    curve: Curve | None


def status_page(service: Service, root: str) -> str:
    store, learner, base = service.store, service.learner, service.base
    return render(
        "status.html",
        title="Maillon",
        prefix=urlsplit(root).path.rstrip("/"),
        root=root,
        model="the shipped model" if base.folder == storage.SHIPPED else base.folder.name,
        preset=base.manifest["preset"],
        provenance=base.provenance,
        learner=learner,
        projects=[_progress(store, scope) for scope in store.scopes()] if store else [],
    )


def _progress(store: Store, scope: Scope) -> Progress:
    curve = learning_curve(store.versions(scope))
    return Progress(scope, store.document_count(scope), *store.state(scope), curve)
