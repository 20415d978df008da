"""The settings of one retraining."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from rich.console import Console

from model.engines.state_cache import StateCache


@dataclass(frozen=True)
class TuningRun:
    """How to tune, what the result is compared with, and who hears of its progress."""

    console: Console = field(default_factory=lambda: Console(quiet=True))
    full: bool = False
    force: bool = False
    seed: int = 0
    current: Path | None = None
    """The model in use, which the result has to beat, as well as the base."""
    may_continue: bool = False
    """Whether all that the current model learned still stands, so that tuning may go on from it."""
    with_memory: bool = False
    """Whether each model is judged with a memory of the corrections, as it would serve."""
    cache: StateCache | None = None
    on_progress: Callable[[float], None] = lambda share: None
    other_starts: tuple[Path, ...] = ()
    """Models to tune instead of the base, if one of them fits the corrections better."""
    trunks: Path | None = None
    """A folder above the output, where many models keep one copy of the files that they share."""
