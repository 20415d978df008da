"""What a request's type system says of its layer, and whether that layer can work."""

from __future__ import annotations

import re
from dataclasses import dataclass

from glozz_io.formats.inception.layers import SOURCE, TARGET
from recommender.errors import RequestError
from recommender.inception.protocol import MENTIONS, Task
from recommender.inception.type_system import Types

_STRING = "uima.cas.String"
_IDENTIFIER = r"[A-Za-z_\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02af][\w]*"
_SETTINGS = "In INCEpTION, open Settings"


@dataclass(frozen=True)
class RequestedLayer:
    """A layer's features, each with its type."""

    features: dict[str, str]
    is_relation: bool

    @property
    def attached_to(self) -> str | None:
        """For a relation layer, the span layer at its ends, where the type system names it."""
        ends = self.features.get(SOURCE, "")
        return None if ends.startswith("uima.") else ends


def usable_layer(task: Task, types: Types) -> RequestedLayer:
    """Raises a `RequestError` that names the setting to change, which INCEpTION shows."""
    name, features = task.layer, types.get(task.layer)
    if {"first", "next"} & {*(features or ()), *types.get(name + "Chain", ())}:
        raise RequestError(
            f"{name} is a chain layer, and INCEpTION cannot show suggestions on those. {_SETTINGS} "
            "> Layers, create a span layer with a string feature, and use it for this recommender."
        )
    if features is None or not re.fullmatch(rf"{_IDENTIFIER}(\.{_IDENTIFIER})*", name):
        raise RequestError(
            f'The type system has no layer "{name}". {_SETTINGS} > Recommenders, and choose one.'
        )
    if features.get(task.feature) != _STRING or not re.fullmatch(_IDENTIFIER, task.feature):
        raise RequestError(
            f'{name} has no string feature "{task.feature}". {_SETTINGS} > Layers, add a feature '
            'of type "Primitive: String", and choose it for this recommender.'
        )
    layer = RequestedLayer(features, SOURCE in features and TARGET in features)
    if layer.is_relation and task.form == MENTIONS:
        raise RequestError(
            f"{name} is a relation layer, and /mentions suggests spans. {_SETTINGS} > "
            "Recommenders, and end the remote URL with /chains, or choose a span layer."
        )
    if not layer.is_relation and task.anchoring == "sentences":
        raise RequestError(
            f"{name} is anchored on sentences, so it cannot hold a mention. {_SETTINGS} > Layers, "
            'and set its granularity (anchoring) to "Character-level".'
        )
    if not layer.is_relation and task.wants_entities and task.tags is not None:
        raise RequestError(
            f'The feature "{task.feature}" has a tagset, but entity labels are made for each text. '
            f"{_SETTINGS} > Layers, and remove the tagset from that feature."
        )
    return layer
