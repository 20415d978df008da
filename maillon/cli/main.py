"""The entry point. It imports nothing until Ctrl-C has been seen to."""

from __future__ import annotations

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130


@contextmanager
def starting_up() -> Iterator[None]:
    """Ctrl-C ends the process at once: nothing needs saving, and an import would show a trace."""
    before = signal.signal(signal.SIGINT, lambda *_: os._exit(INTERRUPTED))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def main(arguments: list[str] | None = None) -> None:
    with starting_up():
        from maillon.cli.application import run

    try:
        run(arguments)
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None
