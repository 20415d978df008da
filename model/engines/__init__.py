"""Ways to run a stored model. The fast one needs no torch."""

from __future__ import annotations

from model.architectures import PRESETS
from model.engines.engine import Engine
from model.errors import require_torch
from model.storage import StoredModel


def start(stored: StoredModel, baseline: bool = False) -> Engine:
    """Each engine is imported on demand, since each brings a large library."""
    if stored.preset not in PRESETS:
        raise stored.mismatch(f'"{stored.preset}" is no preset of this Maillon')
    if stored.preset == "default" and not stored.settings.get("foreign_encoder") and not baseline:
        from model.engines.fast import FastEngine

        return FastEngine(stored)
    require_torch()
    from model.architectures.unpacking import unpack

    network = unpack(stored)
    if baseline:
        from model.engines.baseline import baseline_engine

        return baseline_engine(network)
    from model.engines.eager import EagerEngine

    return EagerEngine(network)
