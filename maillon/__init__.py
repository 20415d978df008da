"""Coreference for French.

import maillon
result = maillon.annotate("Marie a un chat. Elle le nourrit.")
[[mention.text for mention in entity.mentions] for entity in result.entities]
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from maillon.api import Entity, Mention, Result, annotate

__all__ = ["Entity", "Mention", "Result", "annotate"]


def __getattr__(name: str) -> Any:
    """The command line lives in this package too, and must not wait for the engines to import."""
    if name in __all__:
        return getattr(import_module("maillon.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
