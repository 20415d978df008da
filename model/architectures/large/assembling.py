"""From the public encoder, and what was trained on it, to a whole network of the default kind."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from model.architectures.default.network import DefaultSettings
from model.architectures.default.transformer import BERT_NAMES, TransformerSettings
from model.architectures.large.public_encoder import PublicEncoder
from model.arrays import Integers
from model.inputs.windows import SPEAKERS
from model.quantisation import quantise
from model.storage import SCALE, Size, StoredModel

TRANSFORMER = "encoder.transformer."
ROWS = "public_rows"
"""The tensor that gives each subword of the vocabulary its row in the public encoder."""
_DOWN, _UP = ".change.down", ".change.up"
Tensors = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class LargeSettings:
    """All that a large model's manifest says of it."""

    network: DefaultSettings
    encoder: PublicEncoder
    first_position: Size
    small: str
    """The shipped model that it is averaged with."""
    link_temperature: float = 1.0
    """Of this network's own scores."""


def public_tensors(public: Any, shape: TransformerSettings, rows: Integers, first: int) -> Tensors:
    """The weights of a `Transformer`, as it would store them. `first` is its first position."""
    words = "embeddings.word_embeddings.weight"
    tensors = {f"subwords{end}": public.get_tensor(words + end)[rows] for end in ("", SCALE)}
    positions = public.get_tensor("embeddings.position_embeddings.weight")[first:]
    first_type = public.get_tensor("embeddings.token_type_embeddings.weight")[0]
    tensors["positions"] = positions[: shape.positions] + first_type
    tensors["speakers"] = np.zeros((SPEAKERS, shape.width), np.float16)
    parts = {"norm": ["embeddings.LayerNorm"]} | {
        f"layers.{layer}.{part}": [f"encoder.layer.{layer}.{path}" for path in paths]
        for layer in range(shape.layers)
        for part, paths in BERT_NAMES.items()
    }
    held = set(public.keys())
    for part, stacked in parts.items():
        for end in (".weight", f".weight{SCALE}", ".bias"):
            if stacked[0] + end in held:
                tensors[part + end] = np.concatenate([public.get_tensor(p + end) for p in stacked])
    return tensors


def assemble(large: StoredModel) -> StoredModel:
    """The changes of low rank are merged, so that it costs no more than the encoder itself."""
    settings, trained = large.settings_as(LargeSettings), dict(large.tensors)
    if ROWS not in trained:
        raise large.mismatch(f"{ROWS} is missing")
    shape, rows = settings.network.transformer, trained.pop(ROWS)
    public = public_tensors(settings.encoder.open(), shape, rows, settings.first_position)
    tensors = {TRANSFORMER + name: values for name, values in public.items()}
    for part in [name.removesuffix(_UP) for name in trained if name.endswith(_UP)]:
        up, down = (trained.pop(part + end).astype(np.float32) for end in (_UP, _DOWN))
        matrix, scale = f"{part}.weight", f"{part}.weight{SCALE}"
        tensors[matrix], tensors[scale] = quantise(tensors[matrix] * tensors[scale] + up @ down)
    described = msgspec.to_builtins(settings.network)
    return replace(
        large, preset="default", settings=described, tensors=tensors | trained, is_assembled=True
    )
