"""The status page, and the pages that "Try a text" leads to."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from glozz_io import Document, MaillonError
from glozz_io.formats.html_page import page_of
from glozz_io.formats.inception.cas.cas_xmi import parse_xmi
from glozz_io.formats.inception.layers import titles_of
from glozz_io.limits import CHECKED_ON_ARRIVAL
from glozz_io.pages.rendering import render
from glozz_io.text.plurals import counted
from model.shipped import USES
from recommender.learning.overview import Overview, clock, overviews
from recommender.server.curve import learning_curve
from recommender.server.service import Service
from recommender.server.traffic import Requests
from recommender.store.records import Scope
from recommender.store.store import Store


@dataclass
class _Project:
    """A project as the page shows it."""

    overview: Overview
    title: str
    """Its name in INCEpTION, which shows a project's id nowhere."""
    requests: Requests | None
    obstacles: list[str]


def status_page(service: Service, root: str) -> str:
    store, traffic = service.store, service.traffic
    learner = service.assistant.learner
    projects = []
    for overview in overviews(store, service.setup) if store else []:
        requests = traffic.requests(overview.scope.project)
        title = (requests and requests.title) or (store and _stored_title(store, overview.scope))
        obstacles = [*_not_sent(overview, requests), *overview.obstacles]
        projects.append(
            _Project(overview, title or "", requests, obstacles * service.setup.is_learning)
        )
    return render(
        "status.html",
        title="Maillon",
        root=root,
        home=_path_of(root),
        model=service.model,
        shipped=USES,
        large_failure=service.assistant.ahead.failure,
        is_learning=service.setup.is_learning,
        installation=learner.installation.status if learner else "",
        projects=projects,
        started=traffic.started,
        refusals=traffic.refusals(),
        clock=clock,
        curve_of=learning_curve,
    )


def trial_page(document: Document, root: str) -> str:
    return page_of(document, home=_path_of(root))


def error_page(message: str, root: str) -> str:
    return render("error.html", title="Maillon", message=message, home=_path_of(root))


def _path_of(root: str) -> str:
    return re.sub(r"^[^/]*//[^/]*", "", root)


def _stored_title(store: Store, scope: Scope) -> str:
    with suppress(MaillonError):
        for item in islice(store.documents(scope), 1):
            if item.task:
                return titles_of(parse_xmi(item.content, item.name, CHECKED_ON_ARRIVAL))[0]
    return ""


def _not_sent(overview: Overview, requests: Requests | None) -> list[str]:
    if requests and requests.untouched:
        count = counted(requests.untouched, "document")
        return [
            f"Nobody has corrected the pre-annotation of {count}. "
            "Those that have not been opened may not be sent at all"
        ]
    if overview.stored:
        return []
    return [
        "INCEpTION has sent no annotations yet. It sends them after each edit, and it may leave "
        "out documents that have not been opened. Under Settings > Recommenders, the "
        'training capability must be "supported". For unopened documents to count, the states '
        'used for training must include "New"'
    ]
