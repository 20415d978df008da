"""Ctrl-C while the program is still starting."""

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
