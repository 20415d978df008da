"""Finding a project in a server's data folder, and taking its corrections out."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from glozz_io import Document, UsageError
from glozz_io.files.document_ids import folded, safe_id
from glozz_io.files.writing import Destination, Output
from glozz_io.text.coverage import worked_words
from glozz_io.text.plurals import counted
from recommender.errors import StoreError
from recommender.learning.corrections import corrected_documents
from recommender.store.records import Scope
from recommender.store.store import Store


def project_named(store: Store, name: str, or_by_id: bool = True) -> str:
    """INCEpTION's id will do for the name, if one project has it. Erasing takes no such guess."""
    campaigns = store.campaigns()
    found = [campaign for campaign in campaigns if campaign.name == name]
    if not found and or_by_id:
        found = [campaign for campaign in campaigns if campaign.inception_id == name]
    if len(found) != 1:
        listed = ", ".join(sorted(campaign.name for campaign in campaigns)) or "none yet"
        raise StoreError(f'{store.folder}: has no project called "{name}". It has: {listed}.')
    return found[0].name


def project_documents(
    folder: Path, project: str | None, warn: Callable[[str], None], annotator: str | None = None
) -> list[Document]:
    store = Store(folder, create=False)
    projects = sorted(scope.project for scope in store.last_changes(per_annotator=False))
    if project is None and len(projects) > 1:
        raise UsageError(
            f"{folder}: holds the projects {', '.join(projects)}. Choose with --project."
        )
    if project is None and not projects:
        raise StoreError(f"{folder}: holds no corrections yet. Is it the server's --data-dir?")
    name = projects[0] if project is None else project_named(store, project)
    stored = list(store.documents(Scope(name, annotator or ""), warn))
    if annotator and not stored:
        raise UsageError(f'{folder}: project {name} has no work of "{annotator}". Check it.')
    return corrected_documents(stored, warn)


def export(
    store: Store, scope: Scope, folder: Path, overwrite: bool, warn: Callable[[str], None]
) -> int:
    """Writes as JSON what learning would use, and says how many. `.sent` has all XMI as it came."""
    destination = Destination(Output(folder, "json", overwrite=overwrite))
    stored = list(store.documents(scope, warn))
    for number, item in enumerate([*stored, *store.documents(scope, warn, withdrawn=True)], 1):
        name = f"{number}-{item.document}-{item.user}"
        files = {"document.json": item.content}
        if item.task:
            name += f"-{item.task.layer}"
            files = {"document.xmi": item.content, "TypeSystem.xml": item.type_system}
        name = safe_id(name) + "-withdrawn" * (number > len(stored))
        destination.guard.write(
            {
                folder / ".sent" / name / k: text.encode("utf-8", "replace")
                for k, text in files.items()
            }
        )
    documents = [d for d in corrected_documents(stored, warn) if d.mentions and worked_words(d)]
    taken: set[str] = set()
    for document in documents:
        while folded(safe_id(document.id)) in taken:
            document.id = f"_{document.id}"
        taken.add(folded(safe_id(document.id)))
        destination.add(document)
    destination.close()
    if others := [path for path in folder.glob("*.json") if folded(path.stem) not in taken]:
        count = counted(len(others), "JSON file")
        warn(f"{folder} also has {count} from before, such as {others[0].name}")
    return len(documents)
