"""From a stored model to its network in torch, in float32, ready to run or to be tuned further."""

from __future__ import annotations

import msgspec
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
    network.load(stored)
    return network
