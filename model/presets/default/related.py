"""New networks that are related: to each other by one trunk, or to a trained model."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import torch
from tokenizers import Tokenizer

from model import storage
from model.architectures.default.network import DefaultNetwork, DefaultSettings
from model.architectures.default.torch_transformer import TorchTransformer
from model.errors import ModelError
from model.heads.antecedents import ScorerSettings
from model.network.torch_operations import torch_ops
from model.presets.default.passages import TorchNetwork
from model.storage import StoredModel
from model.training.examples import Example, label_sets

NEW_SCORER = ScorerSettings(cues=True)


@torch.no_grad()
def related_networks(
    pretrained: TorchTransformer,
    tokenizer: Tokenizer,
    corpora: list[list[Example]],
    starts: tuple[Path, ...],
) -> list[TorchNetwork]:
    """A network for each corpus, with top layers and heads of its own."""
    shape, trained = pretrained.settings, [storage.load(start)[0] for start in starts]
    if trained:
        _require_same_kind(trained[0], pretrained)
        shape = replace(trained[0].settings_as(DefaultSettings).transformer, layers=shape.layers)
        tokenizer = Tokenizer.from_str(trained[0].vocabulary)
    settings = DefaultSettings(shape, NEW_SCORER, detector_surroundings=True)
    transformers = [TorchTransformer(torch_ops(pretrained), shape) for _ in corpora]
    networks: list[TorchNetwork] = []
    for transformer, examples in zip(transformers, corpora, strict=True):
        for name, weight in transformer.weights().items():
            if not trained or name.startswith("layers."):
                weight.copy_(pretrained.weights()[name])
        transformer.share_trunk(transformers[0])
        networks.append(DefaultNetwork(transformer, tokenizer, label_sets(examples), settings))
    for network, model in zip(networks, trained, strict=False):
        _take_over(network, model)
    return networks


def _require_same_kind(trained: StoredModel, pretrained: TorchTransformer) -> None:
    if trained.preset == "default" and not trained.settings.get("foreign_encoder"):
        own, new = trained.settings_as(DefaultSettings).transformer, pretrained.settings
        if (own.width, own.inner) == (new.width, new.inner) and own.layers <= new.layers:
            return
    raise ModelError(
        f"{trained.folder}: was not made from this encoder, or has more layers than are asked "
        "for. Give the --encoder that it was made from, and at least as many --layers."
    )


def _take_over(network: TorchNetwork, trained: StoredModel) -> None:
    """All that fits, except a last layer that others are now put on: it has drifted too far."""
    last = trained.settings_as(DefaultSettings).transformer.layers - 1
    left = []
    if last < network.encoder.transformer.settings.layers - 1:
        left.append(f"encoder.transformer.layers.{last}.")
    if trained.labels != network.attributes.labels:
        left.append("attributes.")
    for name, weight in network.weights().items():
        if name in trained.tensors and not name.startswith(tuple(left)):
            network.ops.fill(weight, trained, name)
