"""`train`: a new model from a pretrained encoder, or from word vectors."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from rich.console import Console

from glozz_io.document import Document
from glozz_io.errors import UsageError
from model import engines, storage
from model.errors import ModelError
from model.training.hardware import choose_device
from model.inference.attribute_scores import REFERRING
from model.network.interface import Network
from model.presets.default.network import DefaultNetwork
from model.network.packing import pack
from model.presets.paper.network import PaperSettings
from model.inference.prediction import Predictor
from model.training.calibration import calibrate
from model.training.checkpoint import Checkpoint
from model.training.examples import Example, label_sets
from model.presets.default.joint_stage import EPOCHS, JointStage
from model.training.loop import Fitting
from model.presets.default.pretrained import DEFAULT_ENCODER, load_encoder
from model.presets.paper.stages import AntecedentStage, DetectionStage
from model.training.stage import Stage
from model.presets.paper.vectors import paper_network

PAPER_EPOCHS = 10
PAPER_CALIBRATION_WORDS = 8_000


@dataclass(frozen=True)
class Recipe:
    preset: str = "default"
    seed: int = 0
    epochs: int | None = None
    encoder: str = DEFAULT_ENCODER
    layers: int = 6
    vectors: Path | None = None
    paper: PaperSettings = field(default_factory=PaperSettings)


def train_model(
    documents: Iterable[Document],
    dev: Iterable[Document],
    output: Path,
    recipe: Recipe,
    console: Console,
    device: str = "cpu",
    max_minutes: float | None = None,
) -> None:
    if recipe.preset not in ("default", "paper"):
        raise UsageError(f'"{recipe.preset}" is not a preset. Choose default or paper.')
    if recipe.vectors and recipe.preset != "paper":
        raise UsageError("Only the paper preset reads word vectors. Add --preset paper.")
    storage.require_free(output)
    documents, dev = list(documents), list(dev)
    examples = [example for example in map(Example.of, documents) if example.view]
    _check(documents, examples, dev)
    torch.manual_seed(recipe.seed)
    network, stages = _prepare(recipe, examples, dev, choose_device(device))
    data = hashlib.sha256(repr([(e.view.words, e.targets) for e in examples]).encode()).hexdigest()
    checkpoint = Checkpoint(output, f"{data} {asdict(recipe)}")
    seconds = 60 * max_minutes if max_minutes else math.inf
    history = Fitting(network, console, recipe.seed, checkpoint, max_seconds=seconds).run(stages)
    stored = pack(network)
    judges = _sample(dev) if recipe.preset == "paper" else dev
    stored.calibration = calibrate(Predictor(engines.start(stored)), judges)
    provenance: dict[str, Any] = {
        "command": "train",
        "seed": recipe.seed,
        "documents": len(examples),
        "words": sum(len(example.view) for example in examples),
        "data_sha256": data,
        "history": history,
    }
    if recipe.preset == "paper":
        provenance["vectors"] = recipe.vectors.name if recipe.vectors else "trained on the corpus"
    else:
        local = Path(recipe.encoder)
        provenance["encoder"] = local.name if local.is_dir() else recipe.encoder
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


def _prepare(
    recipe: Recipe, examples: list[Example], dev: list[Document], device: torch.device
) -> tuple[Network, list[Stage]]:
    labels = label_sets(examples)
    if recipe.preset == "paper":
        labels.pop(REFERRING, None)  # to the paper's detector, an expletive is no mention
        views = [example.view for example in examples]
        paper = paper_network(views, labels, recipe.vectors, recipe.paper).to(device)
        epochs = recipe.epochs or PAPER_EPOCHS
        return paper, [
            DetectionStage(paper, examples, dev, epochs),
            AntecedentStage(paper, examples, dev, epochs),
        ]
    words = {word for example in examples for word in example.view.words}
    transformer, tokenizer = load_encoder(recipe.encoder, recipe.layers, words)
    network = DefaultNetwork(transformer, tokenizer, labels).to(device)
    return network, [JointStage(network, examples, dev, recipe.epochs or EPOCHS)]


def _sample(documents: list[Document]) -> list[Document]:
    """Part of dev, since the paper's detector takes minutes over all of it."""
    chosen: list[Document] = []
    words = 0
    for document in documents:
        if not chosen or words + len(document.text.split()) <= PAPER_CALIBRATION_WORDS:
            chosen.append(document)
            words += len(document.text.split())
    return chosen
