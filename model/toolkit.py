"""What `recommender` uses of this package beyond its public API. These names may change.

It imports NumPy, so a command that loads no model should not import it. It imports no torch.
"""

from model.api import as_model, load
from model.engines.state_cache import StateCache
from model.engines.threads import usable_cores
from model.errors import NEEDS_TORCH, has_torch
from model.inference.annotation import annotate, complete
from model.inference.attribute_scores import TYPE
from model.inference.decoding import Choice, Entity
from model.inference.loaded_model import Model
from model.inference.prediction import Extent, GivenMention, PredictedMention, Predictor, ScoredText
from model.retraining.from_corrections import retrain_model
from model.retraining.tuning_run import TuningRun
from model.scoring.key import Key, scored_spans
from model.scoring.metrics import Scores
from model.shipped import FOLDERS, USES, Location, lineage, starts

__all__ = [
    "FOLDERS",
    "NEEDS_TORCH",
    "TYPE",
    "USES",
    "Choice",
    "Entity",
    "Extent",
    "GivenMention",
    "Key",
    "Location",
    "Model",
    "PredictedMention",
    "Predictor",
    "ScoredText",
    "Scores",
    "StateCache",
    "TuningRun",
    "annotate",
    "as_model",
    "complete",
    "has_torch",
    "lineage",
    "load",
    "retrain_model",
    "scored_spans",
    "starts",
    "usable_cores",
]
