"""The `default` preset: how its network is built, trained and retrained."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from glozz_io.document import Document
from glozz_io.errors import UsageError
from model.network.torch_operations import TorchOperations
from model.presets.default.frozen_trunk import FrozenTrunk
from model.presets.default.joint_stage import JointStage
from model.presets.default.network import DefaultNetwork, DefaultSettings
from model.presets.default.passages import TorchNetwork
from model.presets.default.pretrained import load_encoder
from model.presets.default.torch_transformer import (
    ForeignTransformer,
    TorchEncoder,
    TorchTransformer,
)
from model.presets.default.tuning_stage import TuningStage
from model.presets.preset import Preset, Recipe
from model.storage import StoredModel
from model.training.examples import Example, label_sets
from model.training.stage import Stage

ENCODER, LAYERS, EPOCHS = "FacebookAI/xlm-roberta-base", 6, 4


class DefaultPreset(Preset[TorchNetwork]):
    """A pretrained transformer, on which every task learns together."""

    def new_network(
        self, ops: TorchOperations, recipe: Recipe, examples: list[Example]
    ) -> TorchNetwork:
        if recipe.vectors:
            raise UsageError("Only the paper preset reads word vectors. Add --preset paper.")
        words = {word for example in examples for word in example.view.words}
        transformer, tokenizer = load_encoder(
            ops, recipe.encoder or ENCODER, recipe.layers or LAYERS, words
        )
        config = transformer.config() if isinstance(transformer, ForeignTransformer) else None
        settings = DefaultSettings(transformer.settings, foreign_encoder=config)
        return DefaultNetwork(transformer, tokenizer, label_sets(examples), settings)

    def unpack(self, stored: StoredModel) -> TorchNetwork:
        ops, settings = TorchOperations(), stored.settings_as(DefaultSettings)
        transformer: TorchEncoder
        if settings.foreign_encoder:
            import transformers

            config = transformers.AutoConfig.for_model(**settings.foreign_encoder)
            foreign = transformers.AutoModel.from_config(config, trust_remote_code=False)
            transformer = ForeignTransformer(ops, settings.transformer, foreign)
        else:
            transformer = TorchTransformer(ops, settings.transformer)
        network: TorchNetwork = DefaultNetwork(
            transformer, Tokenizer.from_str(stored.vocabulary), stored.labels, settings
        )
        network.load(stored)
        return network

    def training_stages(
        self, network: TorchNetwork, recipe: Recipe, examples: list[Example], dev: list[Document]
    ) -> list[Stage]:
        return [JointStage(network, examples, dev, recipe.epochs or EPOCHS)]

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
        encoder = recipe.encoder or ENCODER
        return {"encoder": Path(encoder).name if Path(encoder).is_dir() else encoder}


PRESET = DefaultPreset()
