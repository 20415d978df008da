"""The entry point. It imports nothing until Ctrl-C has been seen to."""

from __future__ import annotations

import gc
import sys

from maillon.cli.interruption import INTERRUPTED, starting_up

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main(arguments: list[str] | None = None) -> None:
    if arguments is None and sys.argv[1:2] == ["find"]:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)  # it keeps nearly all that it makes
    with starting_up():
        from maillon.cli.application import commands, run

        command = commands(sys.argv[1:] if arguments is None else arguments)

    try:
        run(command, arguments)
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None
