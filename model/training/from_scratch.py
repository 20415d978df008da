"""`train`: a new model from a pretrained encoder, or from word vectors."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import torch
from rich.console import Console

from glozz_io.document import Document
from glozz_io.errors import UsageError
from model import engines, storage
from model.errors import ModelError
from model.inference.prediction import Predictor
from model.network.hardware import choose_device
from model.network.packing import pack
from model.network.torch_operations import TorchOperations
from model.presets import PRESETS, find_preset
from model.presets.preset import Recipe
from model.training.calibration import calibrate
from model.training.checkpoint import Checkpoint
from model.training.examples import Example
from model.training.loop import Fitting


def train_model(
    documents: Iterable[Document],
    dev: Iterable[Document],
    output: Path,
    recipe: Recipe,
    console: Console,
    device: str = "cpu",
    max_minutes: float | None = None,
) -> None:
    if recipe.preset not in PRESETS:
        raise UsageError(f'"{recipe.preset}" is not a preset. Choose default or paper.')
    storage.require_free(output)
    documents, dev = list(documents), list(dev)
    examples = [example for example in map(Example.of, documents) if example.view]
    _check(documents, examples, dev)
    torch.manual_seed(recipe.seed)
    preset = find_preset(recipe.preset)
    network = preset.new_network(TorchOperations(choose_device(device)), recipe, examples)
    stages = preset.training_stages(network, recipe, examples, dev)
    data = hashlib.sha256(repr([(e.view.words, e.targets) for e in examples]).encode()).hexdigest()
    checkpoint = Checkpoint(output, f"{data} {asdict(recipe)}")
    seconds = 60 * max_minutes if max_minutes else math.inf
    history = Fitting(network, console, recipe.seed, checkpoint, max_seconds=seconds).run(stages)
    stored = pack(network)
    judges = preset.calibration_sample(dev)
    stored.calibration = calibrate(Predictor(engines.start(stored)), judges)
    provenance = {
        "command": "train",
        "seed": recipe.seed,
        "documents": len(examples),
        "words": sum(len(example.view) for example in examples),
        "data_sha256": data,
        "history": history,
        **preset.provenance(recipe),
    }
    storage.save(output, stored, provenance)
    checkpoint.remove()


def _check(documents: list[Document], examples: list[Example], dev: list[Document]) -> None:
    if not any(example.targets for example in examples):
        raise ModelError("The training documents hold no mention. Give annotated files.")
    if not any(document.mentions for document in dev):
        raise ModelError("The dev documents hold no mention. Give --dev annotated files.")
    learned = {(document.id, document.text) for document in documents}
    if both := [document.id for document in dev if (document.id, document.text) in learned]:
        raise UsageError(
            f'"{both[0]}" is both a training and a dev document ({len(both)} are), which would '
            "inflate the dev scores. Keep the two sets apart."
        )
