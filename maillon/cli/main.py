"""The entry point. It imports nothing until Ctrl-C has been seen to."""

from __future__ import annotations

from maillon.cli.interruption import INTERRUPTED, starting_up


def main(arguments: list[str] | None = None) -> None:
    with starting_up():
        from maillon.cli.application import run

    try:
        run(arguments)
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None
