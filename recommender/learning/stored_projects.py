"""Taking a project's corrections out of a server's data folder."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from glozz_io import Document, UsageError, write
from glozz_io.toolkit import Guard, safe_id
from recommender.learning.corrections import corrected_documents
from recommender.learning.store import DATABASE, Scope, Store
from recommender.learning.versions import require_scope


def is_data_folder(path: Path) -> bool:
    return (path / DATABASE).is_file()


def project_documents(
    folder: Path, project: str | None, warn: Callable[[str], None], annotator: str | None = None
) -> list[Document]:
    store = Store(folder, create=False)
    projects = sorted({scope.project for scope in store.scopes()})
    if project is None and len(projects) > 1:
        raise UsageError(
            f"{folder}: holds the projects {', '.join(projects)}. Choose with --project."
        )
    scope = Scope(project if project is not None else "".join(projects))
    require_scope(store, scope)
    stored = list(store.documents(Scope(scope.project, annotator or "")))
    if annotator and not stored:
        raise UsageError(f'{folder}: {scope} has no work of "{annotator}". Check --annotator.')
    return corrected_documents(stored, warn)


def export(store: Store, scope: Scope, output: Path, warn: Callable[[str], None]) -> int:
    """Writes the documents as JSON, and under `.sent` the XMI as it came. Returns how many."""
    require_scope(store, Scope(scope.project))
    stored, guard = list(store.documents(scope)), Guard()
    for number, item in enumerate(stored, 1):
        name = safe_id(f"{number}-{item.sent.document}-{item.sent.user}-{item.task.layer}")
        files = {"document.xmi": item.sent.xmi, "TypeSystem.xml": item.type_system}
        folder = output / ".sent" / name
        guard.write({folder / k: text.encode("utf-8", "replace") for k, text in files.items()})
    documents = corrected_documents(stored, warn)
    taken: set[str] = set()
    for document in documents:
        while safe_id(document.id).casefold() in taken:
            document.id = f"_{document.id}"
        taken.add(safe_id(document.id).casefold())
    write(documents, output, "json")
    return len(documents)
