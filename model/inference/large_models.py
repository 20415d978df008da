"""A large model's predictor: its own network, averaged with a shipped one."""

from __future__ import annotations

from model import engines
from model.architectures.large.assembling import LargeSettings, assemble
from model.engines.averaged import AveragedEngine, Scales
from model.inference.prediction import Predictor
from model.storage import StoredModel


def averaged(small: Predictor, large: StoredModel, baseline: bool = False) -> Predictor:
    """It fetches the encoder, unless that has been done."""
    temperature = large.settings_as(LargeSettings).link_temperature
    scales = Scales(small.calibration, temperature, large.calibration)
    engine = AveragedEngine(small.engine, engines.start(assemble(large), baseline), scales)
    return Predictor(engine, small.calibration)
