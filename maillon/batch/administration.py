"""`maillon models`: listing and managing what a server has stored and learned."""

from __future__ import annotations

from pathlib import Path

from glozz_io.formats.inception.withheld import Safe
from glozz_io.text.plurals import counted
from maillon.batch.inputs import say
from maillon.batch.tables import print_table
from recommender.errors import StoreError
from recommender.learning import erasing
from recommender.learning.overview import Overview, clock, overviews
from recommender.learning.serving import if_chosen, latest_that
from recommender.learning.stored_projects import export, project_named
from recommender.learning.versions import available
from recommender.store.records import BASE, Scope
from recommender.store.store import Store


def open_store(folder: Path) -> Store:
    """`maillon project` may have been there before any server."""
    return Store(folder, create=bool(Safe(folder).projects()))


def list_projects(store: Store, project: str | None, annotator: str | None) -> None:
    name = None if project is None else project_named(store, project)
    found = overviews(store, store.setup())
    for overview in found:
        if name in (None, overview.scope.project) and annotator in (None, overview.scope.annotator):
            _print_overview(store, overview)
    if not found:
        print("No project has sent corrections yet.")
    if project is None and (names := sorted(set(_never_served(store).values()))):
        print(f"Made here, and not served here: {', '.join(names)}.")


def switch(store: Store, project: str, annotator: str | None, number: int) -> None:
    scope = _learned_scope(store, project, annotator)
    if number not in (numbers := available(store, scope)):
        listed = ", ".join(map(str, numbers))
        raise StoreError(f"{scope} has no version {number}. Choose from {listed}; 0 is the base.")
    if remark := if_chosen(store, scope, store.setup(), number).remark:
        raise StoreError(f"{scope} cannot use it: {remark}. Choose another version.")
    store.choose(scope, number)
    say(f"{scope} now has version {number}.")


def roll_back(store: Store, project: str, annotator: str | None) -> None:
    scope = _learned_scope(store, project, annotator)
    if (chosen := store.scope_record(scope).chosen) == BASE:
        raise StoreError(f"{scope} is on the base model, and there is nothing before that.")
    earlier = latest_that(store, scope, store.setup(), lambda version: version.number < chosen)
    switch(store, scope.project, annotator, earlier.number)


def export_project(
    store: Store, project: str, annotator: str | None, folder: Path, overwrite: bool
) -> None:
    scope = Scope(project_named(store, project), annotator or "")
    count = export(store, scope, folder, overwrite, lambda remark: say(f"warning: {remark}"))
    say(f"Wrote {counted(count, 'document')} to {folder}.")


def forget(store: Store, project: str, annotator: str | None, document: str | None) -> None:
    project = project_named(store, project, or_by_id=False)
    erased = erasing.forget(store, project, annotator, document)
    if not erased.copies:
        raise StoreError(
            f"project {project} has no such corrections. Check --annotator, and give --document "
            'the id that begins the names in "maillon models export".'
        )
    say(f"Erased {counted(len(erased.copies), 'document')}, with all that was made from them.")
    for scope, number in erased.versions:
        print(f"{scope}: version {number} learned from it, and is erased")
    if not erased.versions:
        print("No version learned from it.")


def delete(store: Store, project: str) -> None:
    is_served = any(campaign.name == project for campaign in store.campaigns())
    made = [identity for identity, name in _never_served(store).items() if name == project]
    if made and not is_served:
        for identity in made:
            Safe(store.folder).erase_project(identity)
    else:
        erasing.delete_project(store, project_named(store, project, or_by_id=False))
    say(f"Deleted project {project}, with all its versions.")


def _never_served(store: Store) -> dict[str, str]:
    """By identity, the projects of which the folder has only what stayed out of their ZIP."""
    served = {campaign.identity for campaign in store.campaigns()}
    return {key: name for key, name in Safe(store.folder).projects().items() if key not in served}


def _learned_scope(store: Store, project: str, annotator: str | None) -> Scope:
    scope = Scope(project_named(store, project), annotator or "")
    if scope not in store.scopes():
        raise StoreError(f"{scope} has no model of their own. Check --annotator, or leave it out.")
    return scope


def _print_overview(store: Store, overview: Overview) -> None:
    serving, kept = overview.serving.number, available(store, overview.scope)
    rows = [[f"{' *'[serving == BASE]}   0", f"base model: {overview.base}"]]
    for version in overview.versions:
        report = version.report
        scores = ", ".join(
            f"{name} {100 * report['before'].get(name, 0):.1f} -> {100 * after:.1f}"
            for name, after in report["after"].items()
        )
        fate = (
            "" if version.number in kept else " (gone)" if version.promoted else " (not promoted)"
        )
        learned = (
            f"{counted(len(report['learned']), 'document')}, {report['learned_words']:,} words"
        )
        number = f"{' *'[version.number == serving]}{version.number:4}"
        rows.append([number, clock(version.created), learned, scores + fate])
    print(f"{overview.scope}: {overview.holdings}")
    print(f"Serving {overview.serving}.\n{overview.activity}.")
    for obstacle in overview.obstacles:
        print(f"{obstacle}.")
    print_table(["Version", "Made", "Learned from", "Held-out scores"], rows, text_columns=4)
    print(f"Last attempt: {overview.outcome}\n" if overview.outcome else "")
