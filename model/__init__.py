"""Mention detection and antecedent scoring for French, with training and metrics."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from model.errors import ModelError
from model.scoring.comparison import score

if TYPE_CHECKING:
    from model.api import evaluate, load, retrain, train

__all__ = ["ModelError", "evaluate", "load", "retrain", "score", "train"]


def __getattr__(name: str) -> Any:
    """Scoring, and the command line's help, need not wait for the engines to import."""
    if name in __all__:
        return getattr(import_module("model.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
