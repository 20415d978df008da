"""From a stored model to its network in torch, in float32, ready to run or to be tuned further."""

from __future__ import annotations

from dataclasses import replace

import msgspec
import numpy as np
from tokenizers import Tokenizer

from model.architectures.default.network import DefaultNetwork, DefaultSettings
from model.architectures.default.torch_transformer import (
    ForeignTransformer,
    TorchEncoder,
    TorchTransformer,
)
from model.architectures.interface import Network
from model.architectures.paper.network import PaperNetwork, PaperSettings
from model.architectures.paper.words import Vocabulary
from model.network.torch_operations import TorchOperations
from model.storage import StoredModel

_RENAMED = {
    "inputs.weight": "weight_ih_l0",
    "inputs.bias": "bias_ih_l0",
    "recurrent": "weight_hh_l0",
}
"""The ends of the names that an LSTM's weights have in older model folders, and torch's own."""


def unpack(stored: StoredModel) -> Network:
    return unpack_paper(stored) if stored.preset == "paper" else unpack_default(stored)


def unpack_default(stored: StoredModel) -> DefaultNetwork[TorchEncoder]:
    ops, settings = TorchOperations(), stored.settings_as(DefaultSettings)
    transformer: TorchEncoder
    if settings.foreign_encoder:
        import transformers

        config = transformers.AutoConfig.for_model(**settings.foreign_encoder)
        foreign = transformers.AutoModel.from_config(config, trust_remote_code=False)
        transformer = ForeignTransformer(ops, settings.transformer, foreign)
    else:
        transformer = TorchTransformer(ops, settings.transformer)
    network: DefaultNetwork[TorchEncoder] = DefaultNetwork(
        transformer, Tokenizer.from_str(stored.vocabulary), stored.labels, settings
    )
    network.load(stored)
    return network


def unpack_paper(stored: StoredModel) -> PaperNetwork:
    vocabulary = msgspec.json.decode(stored.vocabulary, type=Vocabulary)
    network = PaperNetwork(
        TorchOperations(), vocabulary, stored.settings_as(PaperSettings), stored.labels
    )
    network.load(_with_current_names(stored))
    return network


def _with_current_names(stored: StoredModel) -> StoredModel:
    tensors = dict(stored.tensors)
    for name in stored.tensors:
        for old, new in _RENAMED.items():
            if name.endswith(f".{old}"):
                lstm = name.removesuffix(old)
                tensors[lstm + new] = values = tensors.pop(name)
                tensors[lstm + "bias_hh_l0"] = np.zeros(len(values), np.float16)
    return replace(stored, tensors=tensors)
