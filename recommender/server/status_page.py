"""The status page."""

from __future__ import annotations

import re

from glozz_io.pages.rendering import render
from model.shipped import FOLDERS, USES
from recommender.learning.overview import overviews
from recommender.server.curve import learning_curve
from recommender.server.service import Service


def status_page(service: Service, root: str) -> str:
    base = service.base
    projects = overviews(service.store, service.setup) if service.store else []
    return render(
        "status.html",
        title="Maillon",
        root=root,
        action=re.sub(r"^[^/]*//[^/]*", "", root) + "try",
        model=base.name,
        shipped=USES,
        is_shipped=base.folder in FOLDERS.values(),
        preset=base.manifest["preset"],
        provenance=base.provenance,
        is_learning=service.setup.is_learning,
        projects=projects,
        curves={project.scope: learning_curve(project.versions) for project in projects},
    )
