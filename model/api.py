"""The functions that `model` exports. Only those that train import torch."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from glozz_io.document import Document
from model import storage
from model.errors import ModelError, require_torch
from model.inference.loaded_model import Model
from model.scoring.comparison import as_list
from model.scoring.evaluation import Evaluation, run_evaluation

if TYPE_CHECKING:
    from rich.console import Console

    from model.retraining.from_corrections import Retraining

Location = str | os.PathLike[str]


def load(folder: Location | None = None, *, baseline: bool = False) -> Model:
    """The model in `folder`, or the one that ships with Maillon.

    With `baseline`, it runs the plain, slow way: in float32, through torch and transformers.
    """
    return Model(storage.SHIPPED if folder is None else Path(folder), baseline)


def as_model(model: Model | Location | None) -> Model:
    return model if isinstance(model, Model) else load(model)


def evaluate(
    gold: Document | Iterable[Document], model: Model | Location | None = None
) -> Evaluation:
    """Mention, gold-mention and end-to-end scores on annotated documents."""
    documents = as_list(gold)
    for document in documents:
        if not document.annotated.mentions:
            raise ModelError(f"{document.id}: has no annotations to score against. Leave it out.")
    return run_evaluation(as_model(model).predictor, documents)


def train(
    documents: Iterable[Document],
    dev: Iterable[Document],
    output: Location,
    *,
    preset: str = "default",
    seed: int = 0,
    epochs: int | None = None,
    encoder: str | None = None,
    layers: int | None = None,
    vectors: Location | None = None,
    device: str = "cpu",
    max_minutes: float | None = None,
    quiet: bool = False,
) -> Model:
    """Train a new model into `output`. After a kill, the same call goes on from its checkpoint."""
    require_torch()
    from model.presets.preset import Recipe
    from model.training.from_scratch import train_model

    recipe = Recipe(preset, seed, epochs, encoder, layers, Path(vectors) if vectors else None)
    train_model(documents, dev, Path(output), recipe, _console(quiet), device, max_minutes)
    return load(output)


def retrain(
    documents: Iterable[Document],
    output: Location,
    *,
    model: Model | Location | None = None,
    full: bool = False,
    force: bool = False,
    seed: int = 0,
    quiet: bool = False,
) -> Retraining:
    """Tune a model on corrected documents. Writes `output` only if it is better, or if forced."""
    from model.retraining.from_corrections import retrain_model
    from model.retraining.tuning_run import TuningRun

    base = model.folder if isinstance(model, Model) else Path(model or storage.SHIPPED)
    return retrain_model(
        documents, Path(output), base, TuningRun(_console(quiet), full, force, seed)
    )


def _console(quiet: bool) -> Console:
    from rich.console import Console

    return Console(stderr=True, quiet=quiet, soft_wrap=True, highlight=False, markup=False)
