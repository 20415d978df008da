"""The commands that run and manage a server."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from glozz_io.errors import UsageError
from glozz_io.limits import Limits
from glozz_io.text.plurals import counted
from recommender.batch.inputs import say
from recommender.cli.options import DataFolder, MaxDepth, MaxMegabytes, MaxWords, ModelFolder
from recommender.cli.tables import version_table
from recommender.learning import versions
from recommender.learning.stored_projects import export
from recommender.learning.learner import PAUSE_SECONDS
from recommender.learning.store import Scope, Store, default_folder
from recommender.server.work_queue import READING_SECONDS


class Action(StrEnum):
    LIST = "list"
    SWITCH = "switch"
    ROLLBACK = "rollback"
    EXPORT = "export"
    DELETE = "delete"


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 5050,
    model: ModelFolder = None,
    data_dir: DataFolder = None,
    secret: Annotated[
        str | None,
        typer.Option(envvar="MAILLON_SECRET", help="Put every route under this segment."),
    ] = None,
    no_secret: Annotated[
        bool, typer.Option("--no-secret", help="Allow any --host without a secret.")
    ] = False,
    no_learning: Annotated[
        bool, typer.Option("--no-learning", help="Store and train nothing.")
    ] = False,
    per_annotator: Annotated[
        bool, typer.Option("--per-annotator", help="Learn a model for each annotator.")
    ] = False,
    learn_after: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="How long edits pause before learning.")
    ] = PAUSE_SECONDS,
    reading_seconds: Annotated[
        float,
        typer.Option(min=0, help="After this long, answer with what has been read of a text."),
    ] = READING_SECONDS,
    max_words: MaxWords = Limits.words,
    max_mb: MaxMegabytes = Limits.megabytes,
    max_depth: MaxDepth = Limits.depth,
) -> None:
    """Run the recommender endpoint for INCEpTION."""
    from recommender.server.running import bind, run

    listener = bind(host, port, is_guarded=bool(secret) or no_secret)
    from recommender.server.routes import create_app

    app = create_app(
        model,
        data_dir,
        secret=secret,
        learning=not no_learning,
        per_annotator=per_annotator,
        learn_after=learn_after,
        limits=Limits(max_words, max_mb, depth=max_depth),
        reading_seconds=reading_seconds,
    )
    run(app, listener, secret, say)


def models(
    action: Annotated[Action, typer.Argument(help="What to do.")] = Action.LIST,
    project: Annotated[
        str | None, typer.Argument(help="INCEpTION's project id, as listed.")
    ] = None,
    version: Annotated[
        int | None, typer.Argument(help="To switch to; 0 is the base model.")
    ] = None,
    data_dir: DataFolder = None,
    annotator: Annotated[str, typer.Option(help="On a --per-annotator server.")] = "",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The folder to export to.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Confirm a deletion.")] = False,
) -> None:
    """List a server's model versions, switch or roll back, and export or delete a project."""
    store = Store(data_dir or default_folder(), create=False)
    if action is Action.LIST:
        listed = [version_table(store, s) for s in store.scopes() if project in (None, s.project)]
        print("\n\n".join(listed) or "No project has sent corrections yet.")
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
