"""`maillon models`: a server's projects and their model versions."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from glozz_io import UsageError
from glozz_io.disk.data_home import default_folder
from maillon.cli.options import DataFolder, Overwrite

if TYPE_CHECKING:
    from recommender.store.store import Store

models = typer.Typer(invoke_without_command=True)
Project = Annotated[str, typer.Argument(help='Its name, as "maillon models" lists it.')]
# Lists, so that an option which is given twice is refused, and not half ignored.
Annotator = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Only this annotator's work or models.")
]
Document = Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this document.")]
Yes = Annotated[bool, typer.Option("--yes", help="Confirm that it is erased for good.")]


@dataclass(frozen=True)
class _EarlierOptions:
    """Those that stood before the subcommand."""

    data_dir: Path | None
    annotator: list[str]


@models.callback()
def _models(
    context: typer.Context, data_dir: DataFolder = None, annotator: Annotator = None
) -> None:
    """List a server's projects and versions; switch, roll back, export, forget or delete."""
    context.obj = _EarlierOptions(data_dir, annotator or [])
    if context.invoked_subcommand is None:
        list_projects(context)


@models.command("list")
def list_projects(
    context: typer.Context,
    project: Annotated[str | None, typer.Argument(help="Only this one.")] = None,
    data_dir: DataFolder = None,
    annotator: Annotator = None,
) -> None:
    """List each project's versions, with their data and scores."""
    from maillon.batch import administration

    administration.list_projects(_store(context, data_dir), project, _annotator(context, annotator))


@models.command()
def switch(
    context: typer.Context,
    project: Project,
    version: Annotated[int, typer.Argument(help="0 is the base model.")],
    data_dir: DataFolder = None,
    annotator: Annotator = None,
) -> None:
    """Serve another version."""
    from maillon.batch import administration

    whose = _annotator(context, annotator)
    administration.switch(_store(context, data_dir), project, whose, version)


@models.command()
def rollback(
    context: typer.Context,
    project: Project,
    data_dir: DataFolder = None,
    annotator: Annotator = None,
) -> None:
    """Serve the version before the one that serves."""
    from maillon.batch import administration

    administration.roll_back(_store(context, data_dir), project, _annotator(context, annotator))


@models.command()
def export(
    context: typer.Context,
    project: Project,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to export to.")],
    data_dir: DataFolder = None,
    annotator: Annotator = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a project's corrections as JSON, and as the XMI that was sent."""
    from maillon.batch import administration

    whose = _annotator(context, annotator)
    administration.export_project(_store(context, data_dir), project, whose, output, overwrite)


@models.command()
def forget(
    context: typer.Context,
    project: Project,
    annotator: Annotator = None,
    document: Document = None,
    yes: Yes = False,
    data_dir: DataFolder = None,
) -> None:
    """Erase a document or an annotator's work, and every version that learned from it."""
    from maillon.batch import administration

    whose, which = _annotator(context, annotator), _only(document or [], "--document")
    if whose is None and which is None:
        raise UsageError("Say what to forget, with --annotator NAME or --document ID.")
    if not yes:
        raise UsageError(f"This erases those data of project {project}. Add --yes to go ahead.")
    administration.forget(_store(context, data_dir), project, whose, which)


@models.command()
def delete(
    context: typer.Context, project: Project, yes: Yes = False, data_dir: DataFolder = None
) -> None:
    """Erase a whole project: every annotator's corrections, and every version."""
    from maillon.batch import administration

    if context.obj.annotator:
        raise UsageError(f"To erase one person's work: maillon models forget {project} --annotator")
    if not yes:
        raise UsageError(
            f"This deletes every annotator's corrections and models of project {project}. "
            "Add --yes to go ahead."
        )
    administration.delete(_store(context, data_dir), project)


def _store(context: typer.Context, data_dir: Path | None) -> Store:
    from maillon.batch.administration import open_store

    return open_store(data_dir or context.obj.data_dir or default_folder())


def _annotator(context: typer.Context, names: list[str] | None) -> str | None:
    return _only([*context.obj.annotator, *(names or ())], "--annotator")


def _only(values: list[str], option: str) -> str | None:
    if len(values) > 1 or not all(map(str.strip, values)):
        raise UsageError(f"{option} takes one value, which is not empty. Give it once.")
    return values[0] if values else None
