"""The status page."""

from __future__ import annotations

import re

from glozz_io.pages.rendering import render
from model.shipped import USES
from recommender.learning.overview import overviews
from recommender.server.curve import learning_curve
from recommender.server.service import Service


def status_page(service: Service, root: str) -> str:
    projects = overviews(service.store, service.setup) if service.store else []
    return render(
        "status.html",
        title="Maillon",
        root=root,
        action=re.sub(r"^[^/]*//[^/]*", "", root) + "try",
        model=service.model,
        shipped=USES,
        is_learning=service.setup.is_learning,
        installation=service.learner.installation.status if service.learner else "",
        projects=projects,
        curves={project.scope: learning_curve(project.versions) for project in projects},
    )
