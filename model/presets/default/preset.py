"""The `default` preset: how its network is built, trained and retrained."""

from __future__ import annotations

from itertools import chain
from pathlib import Path
from typing import Any

from glozz_io.errors import UsageError
from model import storage
from model.architectures.default.network import DefaultNetwork, DefaultSettings
from model.architectures.default.pretrained import load_encoder, public_name
from model.architectures.default.torch_transformer import ForeignTransformer, TorchTransformer
from model.network.torch_operations import TorchOperations
from model.presets.default.frozen_trunk import FrozenTrunk
from model.presets.default.joint_stage import JointStage, LowRankStage
from model.presets.default.passages import TorchNetwork
from model.presets.default.related import NEW_SCORER, related_networks
from model.presets.default.tuning_stage import TuningStage
from model.presets.preset import CorpusModel, Preset, Recipe
from model.shipped import is_large
from model.storage import StoredModel
from model.training.examples import Example, label_sets
from model.training.stage import Stage

ENCODER, LAYERS = "FacebookAI/xlm-roberta-base", 6


class DefaultPreset(Preset[TorchNetwork]):
    """A pretrained transformer, on which every task learns together."""

    def new_networks(
        self, ops: TorchOperations, recipe: Recipe, corpora: list[list[Example]], work: Path
    ) -> list[TorchNetwork]:
        if recipe.vectors:
            raise UsageError("Only the paper preset reads word vectors. Add --preset paper.")
        if recipe.frozen:
            raise UsageError("Only the large preset has frozen layers. Add --preset large.")
        if any(map(is_large, recipe.starts)):
            raise UsageError(
                "Only the large preset goes on from a large model. Add --preset large."
            )
        if recipe.rank and ops.device.type != "cpu":
            raise UsageError("--rank only speeds up a processor. With a GPU, leave it out.")
        words = {word for example in chain(*corpora) for word in example.view.words}
        name = recipe.encoder or ENCODER
        transformer, tokenizer = load_encoder(
            ops, name, recipe.layers or _layers(recipe.starts), words
        )
        if isinstance(transformer, TorchTransformer):
            return related_networks(transformer, tokenizer, corpora, recipe.starts)
        if len(corpora) > 1 or recipe.starts or recipe.rank:
            raise UsageError(
                f'"{name}" is not shaped like BERT, so it learns one corpus from its own weights. '
                "Give it one, without --model or --rank, or give --encoder another name."
            )
        assert isinstance(transformer, ForeignTransformer)
        settings = DefaultSettings(transformer.settings, NEW_SCORER, True, transformer.config())
        return [DefaultNetwork(transformer, tokenizer, label_sets(corpora[0]), settings)]

    def training_stages(
        self, models: list[CorpusModel[TorchNetwork]], recipe: Recipe
    ) -> list[Stage]:
        return [(LowRankStage if recipe.rank else JointStage)(models, recipe)]

    def tuning_stages(
        self,
        network: TorchNetwork,
        stored: StoredModel,
        examples: list[Example],
        full: bool,
        brief: bool,
    ) -> list[Stage]:
        frozen = None if full else FrozenTrunk(network, stored)
        return [TuningStage(network, examples, frozen, epochs=1 if brief else None)]

    def provenance(self, recipe: Recipe) -> dict[str, Any]:
        told: dict[str, Any] = {"encoder": public_name(recipe.encoder or ENCODER)}
        if recipe.starts:
            told["starts_sha256"] = list(map(storage.weights_sha256, recipe.starts))
        return told | ({"rank": recipe.rank} if recipe.rank else {})


def _layers(starts: tuple[Path, ...]) -> int:
    shape = storage.settings_of(starts[0]).get("transformer", {}) if starts else {}
    return int(shape.get("layers", LAYERS))


PRESET = DefaultPreset()
