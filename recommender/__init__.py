"""Suggestions for INCEpTION: the server, the learning loop and the command line."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from recommender.classifier import CoreferenceClassifier
    from recommender.errors import RequestError, StoreError
    from recommender.server.routes import create_app

__all__ = ["CoreferenceClassifier", "RequestError", "StoreError", "create_app"]
_HOMES = {
    "RequestError": "recommender.errors",
    "StoreError": "recommender.errors",
    "CoreferenceClassifier": "recommender.classifier",
    "create_app": "recommender.server.routes",
}


def __getattr__(name: str) -> Any:
    """`maillon convert` and `--help` must not wait for Flask and the engines to import."""
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
