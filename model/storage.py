"""A model folder: weights, vocabulary, and the manifest that describes and checks them."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from glozz_io.files.atomic import write_whole
from model.arrays import Floats
from model.errors import ModelError
from model.network.quantisation import Quantised, quantise
from model.settings import Calibration

FORMAT = "maillon-model/1"
MANIFEST = "manifest.json"
WEIGHTS = "weights.safetensors"
VOCABULARY = "vocabulary.json"
SHIPPED = Path(__file__).parent / "weights"
SCALE = ":scale"
_REMEDY = "Copy the model folder again, or leave out --model to use the shipped model."


@dataclass
class Stored:
    """A model as its folder holds it. A tensor is float16, or int8 beside its rows' scales."""

    preset: str
    settings: dict[str, Any]
    labels: dict[str, list[str]]
    vocabulary: str
    tensors: dict[str, NDArray[Any]]
    calibration: Calibration = field(default_factory=Calibration)

    def floats(self, name: str) -> Floats:
        values = self.tensors[name].astype(np.float32)
        if name + SCALE in self.tensors:
            values *= self.tensors[name + SCALE]
        return values

    def quantised(self, name: str) -> Quantised:
        if name + SCALE in self.tensors:
            return self.tensors[name], self.tensors[name + SCALE]
        return quantise(self.tensors[name])


def require_free(folder: Path) -> None:
    if (folder / MANIFEST).exists():
        raise ModelError(f"{folder}: already holds a model. Give another folder to -o.")
    if folder.exists() and not folder.is_dir():
        raise ModelError(f"{folder}: is a file, and a model is a folder. Give another name to -o.")


def save(folder: Path, model: Stored, provenance: dict[str, Any]) -> None:
    """The manifest goes last, so a folder that has one is whole."""
    files = {WEIGHTS: safetensors.numpy.save(model.tensors), VOCABULARY: model.vocabulary.encode()}
    manifest = {
        "format": FORMAT,
        "preset": model.preset,
        "settings": model.settings,
        "labels": list(model.labels.items()),
        "calibration": asdict(model.calibration),
        "provenance": provenance,
        "sha256": {name: hashlib.sha256(content).hexdigest() for name, content in files.items()},
    }
    files[MANIFEST] = (json.dumps(manifest, indent=1, ensure_ascii=False) + "\n").encode()
    try:
        for name, content in files.items():
            write_whole(folder / name, content, durable=True)
    except OSError as error:
        raise ModelError(
            f"{folder}: cannot write the model: {error.strerror}. Free space, or choose another -o."
        ) from error


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads(_read(folder / MANIFEST))
        version = manifest["format"]
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{folder / MANIFEST}: not a model's manifest. {_REMEDY}") from error
    if version != FORMAT:
        raise ModelError(
            f'{folder / MANIFEST}: format "{version}", but this Maillon reads "{FORMAT}". '
            "Upgrade Maillon."
        )
    return manifest


def load(folder: Path) -> tuple[Stored, dict[str, Any]]:
    manifest = read_manifest(folder)
    with blaming_manifest(folder):
        files = {name: _read(folder / name) for name in (WEIGHTS, VOCABULARY)}
        for name, content in files.items():
            if hashlib.sha256(content).hexdigest() != manifest["sha256"][name]:
                raise ModelError(f"{folder / name}: damaged, since its hash has changed. {_REMEDY}")
        model = Stored(
            manifest["preset"],
            manifest["settings"],
            dict(manifest["labels"]),
            files[VOCABULARY].decode(),
            safetensors.numpy.load(files[WEIGHTS]),
            Calibration(**{key: float(value) for key, value in manifest["calibration"].items()}),
        )
    return model, manifest


@contextmanager
def blaming_manifest(folder: Path) -> Iterator[None]:
    """The other files match their hashes, so what fails in here is the manifest's fault."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError, RuntimeError) as error:
        cause = f"{type(error).__name__}: {str(error)[:120]}"
        raise ModelError(
            f"{folder / MANIFEST}: does not describe these weights ({cause}). {_REMEDY}"
        ) from error


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ModelError(
            f"{path}: {error.strerror}, so this is no whole model. {_REMEDY}"
        ) from error
