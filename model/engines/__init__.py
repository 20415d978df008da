"""Ways to run a stored model. The fast one needs no torch."""

from __future__ import annotations

from model.engines.engine import Engine
from model.settings import FOREIGN
from model.storage import Stored


def start(model: Stored, baseline: bool = False) -> Engine:
    if baseline:
        from model.engines.baseline import baseline_engine

        return baseline_engine(model)
    if model.preset == "default" and FOREIGN not in model.settings:
        from model.engines.fast import FastEngine

        return FastEngine(model)
    from model.engines.eager import EagerEngine
    from model.network.packing import unpack

    return EagerEngine(unpack(model))
