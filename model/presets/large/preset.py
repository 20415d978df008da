"""The `large` preset: changes of low rank on a public encoder, averaged with a small model."""

from __future__ import annotations

import math
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import msgspec
import numpy as np

from glozz_io.errors import UsageError
from model import engines, storage
from model.architectures import LARGE
from model.architectures.default.network import DefaultNetwork, DefaultSettings
from model.architectures.default.pretrained import describe_encoder, public_name, weights_file
from model.architectures.default.torch_transformer import TorchEncoder
from model.architectures.large.assembling import ROWS, LargeSettings, assemble, public_tensors
from model.architectures.large.public_encoder import PublicEncoder
from model.architectures.packing import pack
from model.choice import model_shown_by
from model.engines.averaged import AveragedEngine, Scales
from model.engines.state_cache import StateCache
from model.inference.loaded_model import Model
from model.inference.prediction import Predictor
from model.network.torch_operations import TorchOperations
from model.presets.default.joint_stage import WINDOWS, LowRankStage
from model.presets.default.related import NEW_SCORER
from model.presets.default.retyping import retype
from model.presets.large.top_layers import TopLayers
from model.presets.preset import CorpusModel, Preset, Recipe
from model.shipped import FOLDERS, name_of, small_of
from model.storage import StoredModel
from model.training.calibration import calibrate
from model.training.examples import Example, label_sets
from model.training.stage import Stage

ENCODER, LAYERS, TUNED_LAYERS, RANK = "FacebookAI/xlm-roberta-large", 20, 8, 32
STATES_MEGABYTES = 20_000
"""Enough for five million words."""
_HEADS = "detector.", "scorer."


class LargeNetwork(DefaultNetwork[TorchEncoder]):
    """The default network on `TopLayers`."""

    preset = LARGE
    large: LargeSettings
    rows: list[int]
    work: StateCache

    def settings(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self.large))


class LargeStage(LowRankStage):
    """Each text is typed in one way throughout, so that its frozen states are computed once."""

    low_rank_rate, windows_a_step = 5e-4, WINDOWS
    patience = math.inf
    """Its scores swing until the rate has come down."""

    def typed(self, example: Example, random: Random) -> Example:
        return retype(example, Random(" ".join(example.view.words)))

    def merge(self) -> None:
        """The changes are stored as they are."""


class LargePreset(Preset[LargeNetwork]):
    """It learns one corpus, beside the small model of that corpus."""

    def new_networks(
        self, ops: TorchOperations, recipe: Recipe, corpora: list[list[Example]], work: Path
    ) -> list[LargeNetwork]:
        _check(recipe, ops, len(corpora))
        name, layers = recipe.encoder or ENCODER, recipe.layers or LAYERS
        frozen = max(1, layers - TUNED_LAYERS) if recipe.frozen is None else recipe.frozen
        if frozen >= layers:
            raise UsageError(f"No layer would learn. Give --frozen less than {layers}.")
        words = {word for example in corpora[0] for word in example.view.words}
        source, file = describe_encoder(name, layers, words), weights_file(name)
        if not source.is_bert:
            raise UsageError(f'"{name}" is not shaped like BERT. Give --encoder another name.')
        encoder = PublicEncoder.of(public_name(name), file)
        shape, rows = source.settings, np.array(source.rows)
        public = public_tensors(encoder.open(file), shape, rows, source.first_position)
        settings = DefaultSettings(shape, NEW_SCORER, detector_surroundings=True)
        states = StateCache(work, STATES_MEGABYTES)
        top = TopLayers(ops, shape, public, frozen, states)
        network = LargeNetwork(top, source.tokenizer, label_sets(corpora[0]), settings)
        small = name_of(small_of(recipe.starts[0]))
        network.large = LargeSettings(settings, encoder, source.first_position, small)
        network.rows, network.work = source.rows, states
        return [network]

    def training_stages(
        self, models: list[CorpusModel[LargeNetwork]], recipe: Recipe
    ) -> list[Stage]:
        stage = LargeStage(models, replace(recipe, rank=recipe.rank or RANK))  # type: ignore[arg-type]
        start = storage.load(recipe.starts[0])[0]
        _take_over(start, models[0].network, _HEADS)
        if start.preset == LARGE:
            _go_on_from(start, models[0])
        return [stage]

    def finished(self, model: CorpusModel[LargeNetwork]) -> StoredModel:
        """Its own links are tempered first, and then the mean of the two is calibrated."""
        stored = pack(model.network)
        stored.tensors[ROWS] = np.array(model.network.rows, np.int32)
        small = Model(FOLDERS[model.network.large.small]).predictor
        large = engines.start(assemble(stored))
        cache = model.network.work
        temperature = calibrate(Predictor(large, cache=cache), model.dev).link_temperature
        stored.settings["link_temperature"] = temperature
        unscaled = Scales(small.calibration, temperature, small.calibration)
        mean = Predictor(AveragedEngine(small.engine, large, unscaled), small.calibration, cache)
        stored.calibration = calibrate(mean, model.dev)
        return stored

    def tuning_stages(
        self,
        network: LargeNetwork,
        stored: StoredModel,
        examples: list[Example],
        full: bool,
        brief: bool,
    ) -> list[Stage]:
        raise UsageError("A large model is not tuned further. Retrain its small one.")

    def provenance(self, recipe: Recipe) -> dict[str, Any]:
        return {
            "encoder": public_name(recipe.encoder or ENCODER),
            "starts_sha256": list(map(storage.weights_sha256, recipe.starts)),
            "rank": recipe.rank or RANK,
        }


def _take_over(start: StoredModel, network: LargeNetwork, parts: tuple[str, ...]) -> bool:
    """Each of their weights that has the same shape in both. Whether that was all of them."""
    weights = {name: w for name, w in network.weights().items() if name.startswith(parts)}
    fitting = [n for n, w in weights.items() if w.shape == np.shape(start.tensors.get(n, ()))]
    for name in fitting:
        network.ops.fill(weights[name], start, name)
    return len(fitting) == len(weights)


def _go_on_from(large: StoredModel, model: CorpusModel[LargeNetwork]) -> None:
    """The small model is now the one whose conventions the corpus follows, if it shows that."""
    network, encoder = model.network, large.settings_as(LargeSettings).encoder
    if encoder != network.large.encoder or not _take_over(large, network, ("encoder.",)):
        raise UsageError(
            f"{name_of(large.folder)} has another --encoder, --layers, --frozen or --rank. "
            "Give those that it was trained with, or start from a small model."
        )
    if shown := model_shown_by(model.dev):
        network.large = replace(network.large, small=shown)


def _check(recipe: Recipe, ops: TorchOperations, corpora: int) -> None:
    if corpora > 1 or recipe.vectors or ops.device.type != "cpu":
        raise UsageError(
            "The large preset learns one corpus, on the processor, without word vectors. "
            "Give it one, without --device or --vectors."
        )
    if not recipe.starts or small_of(recipe.starts[0]) not in FOLDERS.values():
        raise UsageError(
            "A large model is averaged with a shipped one that follows the same conventions. "
            f"Give --model {', '.join(FOLDERS)}, or a large model to go on from."
        )


PRESET = LargePreset()
