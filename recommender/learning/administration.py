"""`maillon models`: listing and managing what a server has stored and learned."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from glozz_io import UsageError
from glozz_io.text.plurals import counted
from recommender.batch.inputs import say
from recommender.batch.tables import print_table
from recommender.errors import StoreError
from recommender.learning import erasing, versions
from recommender.learning.answering import ServerSetup, if_chosen
from recommender.learning.data_folder import Scope
from recommender.learning.overview import Overview, clock, overviews
from recommender.learning.store import Store
from recommender.learning.stored_projects import export
from recommender.learning.versions import BASE


class Action(StrEnum):
    """What `maillon models` is asked to do."""

    LIST = "list"
    SWITCH = "switch"
    ROLLBACK = "rollback"
    EXPORT = "export"
    FORGET = "forget"
    DELETE = "delete"


@dataclass(frozen=True)
class Order:
    """The arguments of `maillon models`. Each action uses some of them."""

    action: Action
    project: str | None
    version: int | None
    annotator: str | None
    document: str | None
    output: Path | None
    is_confirmed: bool


def manage(folder: Path, order: Order) -> None:
    store, action = Store(folder, create=False), order.action
    if order.document is not None and action is not Action.FORGET:
        raise UsageError('--document goes with "maillon models forget" only.')
    if action is Action.LIST:
        found = overviews(store, ServerSetup.recorded(store))
        for overview in (chosen := [o for o in found if order.project in (None, o.scope.project)]):
            _print_overview(store, overview)
        if not chosen:
            print("No project has sent corrections yet.")
        return
    if order.project is None:
        raise UsageError(
            f'Name the project, as "maillon models" lists it: maillon models {action} 1'
        )
    scope = Scope(order.project, order.annotator or "")
    if action is Action.EXPORT:
        if order.output is None:
            raise UsageError("Give -o the folder to export to.")
        count = export(store, scope, order.output, lambda remark: say(f"warning: {remark}"))
        say(f"Wrote {counted(count, 'document')} to {order.output}.")
    elif action is Action.FORGET and (order.annotator, order.document) != (None, None):
        _forget(store, order.project, order)
    elif action in (Action.FORGET, Action.DELETE):
        _delete(store, order.project, order)
    else:
        _switch(store, scope, order)


def _forget(store: Store, project: str, order: Order) -> None:
    if not order.is_confirmed:
        raise UsageError(
            f"This erases those data of project {project} for good. Add --yes to go ahead."
        )
    erased = erasing.forget(store, project, order.annotator, order.document)
    if not erased.copies:
        raise StoreError(
            f"project {project} has no such corrections. Check --annotator, and give --document "
            'the id that begins the names in "maillon models export".'
        )
    say(f"Erased {counted(erased.copies, 'document')}, and their cached states.")
    for scope, number in erased.versions:
        print(f"{scope}: version {number} learned from it")
    if erased.versions:
        say(
            f"Those versions are still there. To stop using them: maillon models switch {project} 0"
        )
    else:
        print("No version learned from it.")
    say("Remove it in INCEpTION too, or the next edit there sends it again.")


def _delete(store: Store, project: str, order: Order) -> None:
    versions.require_scope(store, Scope(project))
    if order.annotator:
        raise UsageError(
            f"To erase one annotator's work: maillon models forget {project} --annotator NAME"
        )
    if not order.is_confirmed:
        raise UsageError(
            f"This deletes every annotator's corrections and models of project {project}. "
            "Add --yes to go ahead."
        )
    erasing.delete_project(store, project)
    say(f"Deleted project {project}, with all its versions.")


def _switch(store: Store, scope: Scope, order: Order) -> None:
    versions.require_scope(store, scope)
    setup, numbers = ServerSetup.recorded(store), versions.available(store, scope)
    number = order.version
    if order.action is Action.ROLLBACK:
        earlier = (n for n in reversed(numbers) if n < versions.scope_record(store, scope).chosen)
        number = next((n for n in earlier if not if_chosen(store, scope, setup, n).remark), None)
        if number is None:
            raise StoreError(f"{scope} is on the base model, and there is nothing before that.")
    elif number is None:
        raise UsageError(f"Name the version too: maillon models switch {scope.project} 1")
    elif number not in numbers:
        listed = ", ".join(map(str, numbers))
        raise StoreError(f"{scope} has no version {number}. Choose from {listed}; 0 is the base.")
    elif remark := if_chosen(store, scope, setup, number).remark:
        raise StoreError(f"{scope} cannot use it: {remark}. Choose another version.")
    versions.choose(store, scope, number)
    say(f"{scope} now has version {number}.")


def _print_overview(store: Store, overview: Overview) -> None:
    serving, kept = overview.answering.number, versions.available(store, overview.scope)
    rows = [[f"{' *'[serving == BASE]}   0", "base model"]]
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
    print(f"Serving {overview.answering}.\n{overview.activity}.")
    print_table(["Version", "Made", "Learned from", "Held-out scores"], rows, text_columns=4)
    print(f"Last attempt: {overview.outcome}\n" if overview.outcome else "")
