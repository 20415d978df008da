"""The form that a layer asks for."""

from __future__ import annotations

from glozz_io.formats.inception import layers
from recommender.assistant.forms.arcs import ArcForm
from recommender.assistant.forms.bridging_arcs import BridgingForm
from recommender.assistant.forms.entities import EntityForm
from recommender.assistant.forms.feature_values import FeatureForm
from recommender.assistant.forms.form import Form
from recommender.inception.layer_check import RequestedLayer
from recommender.inception.protocol import Task


def form_for(task: Task, layer: RequestedLayer) -> type[Form]:
    if layer.is_relation:
        return BridgingForm if is_for_bridging(task) else ArcForm
    return EntityForm if task.wants_entities else FeatureForm


def is_for_bridging(task: Task) -> bool:
    return not layers.is_coreference(task.layer.rpartition(".")[2])
