"""Trains `characters`: `python recipes/characters.py litbank-train litbank-dev OUTPUT`."""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path

from rich.console import Console

import glozz_io
import model
from glozz_io import Document
from model import engines, storage
from model.inference.prediction import Predictor
from model.retraining.tuning import tune
from model.retraining.tuning_run import TuningRun
from model.storage import TRUNK, VOCABULARY, StoredModel
from model.training.calibration import calibrate


def save(tuned: StoredModel, train: list[Document], dev: list[Document], output: Path) -> None:
    """Calibrated on dev, and without the files that it finds beside `ancor`."""
    base = model.load("democrat")
    fitted = calibrate(Predictor(engines.start(tuned), tuned.calibration), dev)
    tuned = replace(tuned, calibration=replace(fitted, overruled=tuned.calibration.overruled))
    provenance = {
        "command": "recipes/characters.py",
        "base_sha256": base.sha256,
        "seed": 0,
        "documents": len(train),
        "words": sum(len(document.tokens) for document in train),
    }
    trunk = storage.trunk_in_common(tuned, storage.load(base.folder)[0])
    storage.save(output, tuned, provenance, trunk)
    for name in (TRUNK, VOCABULARY):
        (output / name).unlink()


def main(train_folder: Path, dev_folder: Path, output: Path) -> None:
    train, dev = glozz_io.read(train_folder), glozz_io.read(dev_folder)
    save(tune(model.load("democrat"), train, TuningRun(Console()), brief=False), train, dev, output)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
