"""`maillon models`: listing and managing what a server has stored and learned."""

from __future__ import annotations

import time
from enum import StrEnum
from pathlib import Path

from glozz_io import UsageError
from glozz_io.toolkit import counted
from recommender.batch.inputs import say
from recommender.batch.tables import print_table
from recommender.learning import versions
from recommender.learning.store import BASE, Scope, Store, default_folder
from recommender.learning.stored_projects import export


class Action(StrEnum):
    """What `maillon models` is asked to do."""

    LIST = "list"
    SWITCH = "switch"
    ROLLBACK = "rollback"
    EXPORT = "export"
    DELETE = "delete"


def manage(
    action: Action,
    folder: Path | None,
    project: str | None,
    version: int | None,
    annotator: str,
    output: Path | None,
    yes: bool,
) -> None:
    store = Store(folder or default_folder(), create=False)
    if action is Action.LIST:
        scopes = [scope for scope in store.scopes() if project in (None, scope.project)]
        for scope in scopes:
            print_versions(store, scope)
        if not scopes:
            print("No project has sent corrections yet.")
        return
    if project is None:
        raise UsageError(
            f'Name the project, as "maillon models" lists it: maillon models {action} 1'
        )
    scope = Scope(project, annotator)
    if action is Action.EXPORT:
        if output is None:
            raise UsageError("Give -o the folder to export to.")
        say(f"Wrote {counted(export(store, scope, output, say), 'document')} to {output}.")
    elif action is Action.DELETE:
        versions.require_scope(store, Scope(project))
        if not yes or annotator:
            raise UsageError(
                f"This deletes every annotator's corrections and models of project {project}. "
                "Add --yes to go ahead, without --annotator."
            )
        store.delete(project)
        say(f"Deleted project {project}.")
    elif action is Action.ROLLBACK:
        say(f"{scope} now has version {versions.roll_back(store, scope)}.")
    elif version is None:
        raise UsageError(f"Name the version too: maillon models switch {project} 1")
    else:
        versions.switch(store, scope, version)
        say(f"{scope} now has version {version}.")


def print_versions(store: Store, scope: Scope) -> None:
    (serving, status), kept = store.state(scope), versions.available(store, scope)
    rows = [[f"{' *'[serving == BASE]}   0", "base model"]]
    for version in store.versions(scope):
        report = version.report
        scores = ", ".join(
            f"{name} {100 * report['before'].get(name, 0):.1f} -> {100 * after:.1f}"
            for name, after in report["after"].items()
        )
        fate = (
            "" if version.number in kept else " (pruned)" if version.promoted else " (not promoted)"
        )
        rows.append(
            [
                f"{' *'[version.number == serving]}{version.number:4}",
                time.strftime("%Y-%m-%d %H:%M", time.localtime(version.created)),
                f"{counted(len(report['learned']), 'document')}, {report['learned_words']:,} words",
                scores + fate,
            ]
        )
    print(f"{scope}: {counted(store.document_count(scope), 'document')} stored")
    print_table(["Version", "Made", "Learned from", "Held-out scores"], rows, text_columns=4)
    print(f"Last attempt: {status}\n" if status else "")
