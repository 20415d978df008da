"""The entry point. It imports nothing until Ctrl-C has been seen to."""

from __future__ import annotations

import sys

from maillon.cli.interruption import INTERRUPTED, starting_up


def main(arguments: list[str] | None = None) -> None:
    with starting_up():
        from maillon.cli.application import commands, run

        command = commands(sys.argv[1:] if arguments is None else arguments)

    try:
        run(command, arguments)
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None
