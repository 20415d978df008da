"""Taking a project's corrections out of a server's data folder."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from glozz_io import Document, UsageError, write
from glozz_io.files.reading import safe_id
from glozz_io.files.writing import Guard
from glozz_io.text.coverage import worked_words
from glozz_io.text.plurals import counted
from recommender.learning.corrections import corrected_documents
from recommender.learning.data_folder import Scope
from recommender.learning.store import Store
from recommender.learning.versions import require_scope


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
    stored = list(store.documents(Scope(scope.project, annotator or ""), warn))
    if annotator and not stored:
        raise UsageError(f'{folder}: {scope} has no work of "{annotator}". Check --annotator.')
    return corrected_documents(stored, warn)


def export(store: Store, scope: Scope, output: Path, warn: Callable[[str], None]) -> int:
    """Writes as JSON what learning would use, and says how many. `.sent` has all XMI as it came."""
    require_scope(store, Scope(scope.project))
    stored, guard = list(store.documents(scope, warn)), Guard()
    for number, item in enumerate([*stored, *store.documents(scope, warn, "withdrawn")], 1):
        name = safe_id(f"{number}-{item.sent.document}-{item.sent.user}-{item.task.layer}")
        name += "-withdrawn" * (number > len(stored))
        files = {"document.xmi": item.sent.xmi, "TypeSystem.xml": item.type_system}
        folder = output / ".sent" / name
        guard.write({folder / k: text.encode("utf-8", "replace") for k, text in files.items()})
    documents = [d for d in corrected_documents(stored, warn) if d.mentions and worked_words(d)]
    taken: set[str] = set()
    for document in documents:
        while safe_id(document.id).casefold() in taken:
            document.id = f"_{document.id}"
        taken.add(safe_id(document.id).casefold())
    write(documents, output, "json")
    if others := [path for path in output.glob("*.json") if path.stem.casefold() not in taken]:
        count = counted(len(others), "JSON file")
        warn(f"{output} also has {count} from before, such as {others[0].name}")
    return len(documents)
