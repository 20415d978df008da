"""Loading the default network for the fast engine."""

from __future__ import annotations

from tokenizers import Tokenizer

from model.architectures.default.network import DefaultNetwork, DefaultSettings
from model.architectures.default.transformer import Transformer
from model.engines.numpy_operations import NumpyOperations
from model.storage import StoredModel


def load_network(stored: StoredModel) -> DefaultNetwork[Transformer]:
    """The default network with its weights in NumPy."""
    settings = stored.settings_as(DefaultSettings)
    transformer = Transformer(NumpyOperations(), settings.transformer)
    network = DefaultNetwork(
        transformer, Tokenizer.from_str(stored.vocabulary), stored.labels, settings
    )
    network.load(stored)
    return network
