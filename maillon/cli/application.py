"""The commands, and the place where errors become messages and exit codes."""

from __future__ import annotations

import io
import sys
from typing import Annotated, Any

import typer

from glozz_io import MaillonError, UsageError
from maillon.batch.inputs import say
from maillon.cli import search_commands


def commands(arguments: list[str]) -> Any:
    """A search takes less time than importing the other commands would."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_root)
    if arguments[:1] == ["find"]:
        app.command()(search_commands.find)
    else:
        _add_every_command(app)
    command = typer.main.get_command(app)
    _hide_types_of_flags(command)
    return command


def _add_every_command(app: typer.Typer) -> None:
    from maillon.cli import (
        campaign_commands,
        document_commands,
        models_commands,
        score_commands,
        server_commands,
        training_commands,
    )

    for command in (
        server_commands.review,
        server_commands.serve,
        document_commands.annotate,
        document_commands.convert,
        document_commands.check,
        campaign_commands.scheme,
        document_commands.cast,
        document_commands.project,
        server_commands.plugin,
        training_commands.train,
        training_commands.retrain,
        score_commands.evaluate,
        score_commands.score,
        campaign_commands.agree,
        campaign_commands.merge,
        search_commands.find,
        campaign_commands.stats,
        campaign_commands.names,
        campaign_commands.publish,
    ):
        app.command()(command)
    app.add_typer(models_commands.models, name="models")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"maillon {version('maillon')}")
        raise typer.Exit()


def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print it.")
    ] = False,
) -> None:
    """A coreference assistant for people who annotate French."""


def _hide_types_of_flags(command: Any) -> None:
    """Typer would show "--overwrite <bool>", as if a flag took a value."""
    for option in command.get_params(command.context_class(command)):
        if getattr(option, "is_flag", False):
            option.metavar = ""
    for subcommand in getattr(command, "commands", {}).values():
        _hide_types_of_flags(subcommand)


def run(command: Any, arguments: list[str] | None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        command(arguments, prog_name="maillon")
    except MaillonError as error:
        say(f"error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        where = error.filename or "output"
        say(
            f"error: {where}: {error.strerror or error}. Put that right, and run the command again."
        )
        sys.exit(1)
