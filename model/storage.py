"""A model folder: weights, vocabulary, and the manifest that describes and checks them."""

from __future__ import annotations

import hashlib
import json
import tempfile
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from glozz_io.disk.atomic import write_whole
from glozz_io.disk.source import decode
from glozz_io.errors import FormatError
from model.arrays import Floats
from model.calibration import Calibration
from model.errors import ModelError
from model.migrations import upgraded_tensors
from model.quantisation import Quantised, quantise

FORMAT, FORMAT_WITH_TRUNK = "maillon-model/1", "maillon-model/2"
MANIFEST = "manifest.json"
WEIGHTS = "weights.safetensors"
TRUNK = "trunk.safetensors"
"""In the second format only: the weights that it has in common with other models."""
VOCABULARY = "vocabulary.json"
TRUNKS = "trunks"
FILES = (MANIFEST, WEIGHTS, TRUNK, VOCABULARY)
SHIPPED = Path(__file__).parent / "weights"
SCALE = ":scale"
_REMEDY = "Copy the model folder again, or leave out --model to use the shipped model."
Size = Annotated[int, msgspec.Meta(ge=0, le=1 << 24)]
Settings = TypeVar("Settings")


class _Manifest(msgspec.Struct):
    """The keys of `manifest.json` that loading relies on."""

    preset: str
    settings: dict[str, Any]
    labels: list[tuple[str, list[str]]]
    calibration: Calibration
    sha256: dict[str, str]
    provenance: dict[str, Any] | None = None


@dataclass
class StoredModel:
    """A model as its folder holds it. A tensor is float16, or int8 beside its rows' scales."""

    preset: str
    settings: dict[str, Any]
    labels: dict[str, list[str]]
    vocabulary: str
    tensors: dict[str, NDArray[Any]]
    calibration: Calibration = field(default_factory=Calibration)
    folder: Path = Path()
    """Where it was loaded from, for messages."""
    trunk: frozenset[str] = frozenset()
    """The names of the tensors that its folder keeps apart."""
    is_assembled: bool = False
    """Whether it was put together from a public encoder, and is never retrained."""

    def settings_as(self, kind: type[Settings]) -> Settings:
        try:
            return msgspec.convert(self.settings, kind)
        except msgspec.ValidationError as error:
            raise self.mismatch(f"in its settings, {error}") from error

    def require_shapes(self, shapes: dict[str, tuple[int, ...]]) -> None:
        """`shapes` are those of the network that the manifest describes."""
        held = {name: t.shape for name, t in self.tensors.items() if not name.endswith(SCALE)}
        for name in sorted(held.keys() | shapes.keys()):
            if held.get(name) != shapes.get(name):
                raise self.mismatch(f"{name} is {held.get(name)}, and should be {shapes.get(name)}")

    def mismatch(self, cause: str) -> ModelError:
        return ModelError(
            f"{self.folder / MANIFEST}: does not describe these weights ({cause}). {_REMEDY}"
        )

    def floats(self, name: str) -> Floats:
        values = self.tensors[name].astype(np.float32)
        if name + SCALE in self.tensors:
            values *= self.tensors[name + SCALE]
        return values

    def quantised(self, name: str) -> Quantised:
        if name + SCALE in self.tensors:
            return self.tensors[name], self.tensors[name + SCALE]
        return quantise(self.tensors[name])


def require_free(
    folder: Path, overwrite: bool = False, inputs: Iterable[Path] = (), is_resuming: bool = False
) -> None:
    """Checked before any training, so that none is done in vain."""
    if folder.resolve() in (path.resolve() for path in (SHIPPED, *inputs)):
        raise ModelError(f"{folder}: is an input, and is never overwritten. Choose another -o.")
    # A run that was killed while it saved has left some files, and no manifest.
    for name in () if overwrite else [MANIFEST] if is_resuming else FILES:
        if (folder / name).exists():
            held = "a model" if name == MANIFEST else f"a file {name}"
            raise ModelError(f"{folder}: already holds {held}. Give -o a new folder.")
    if folder.exists() and not folder.is_dir():
        raise ModelError(f"{folder}: is a file, and a model is a folder. Give another name to -o.")
    nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise ModelError(
            f"{folder}: cannot be written: {error.strerror}. Choose another -o."
        ) from error


def trunk_in_common(tuned: StoredModel, start: StoredModel) -> set[str]:
    """The weights that tuning has left alone: the start's trunk, or else its frozen layers."""
    same = {
        name
        for name, tensor in start.tensors.items()
        if name in tuned.tensors and np.array_equal(tensor, tuned.tensors[name])
    }
    return (
        set(start.trunk)
        if start.trunk and start.trunk <= same
        else {n for n in same if n.startswith("encoder.") and not n.endswith(SCALE)}
    )


def save(
    folder: Path,
    model: StoredModel,
    provenance: dict[str, Any],
    shared: Collection[str] = (),
    trunks: Path | None = None,
) -> None:
    """`shared` names the trunk's weights. The manifest goes last: with it, a folder is whole.

    With `trunks`, the trunk and the vocabulary go under that folder, by their hashes.
    """
    trunk = {name: t for name, t in model.tensors.items() if name.removesuffix(SCALE) in shared}
    own = {name: tensor for name, tensor in model.tensors.items() if name not in trunk}
    files = {WEIGHTS: safetensors.numpy.save(own), VOCABULARY: model.vocabulary.encode()}
    if trunk:
        files[TRUNK] = safetensors.numpy.save(trunk)
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    manifest = {
        "format": FORMAT_WITH_TRUNK if trunk else FORMAT,
        "preset": model.preset,
        "settings": model.settings,
        "labels": list(model.labels.items()),
        "calibration": asdict(model.calibration),
        "provenance": provenance,
        "sha256": hashes,
    }
    places = {name: folder / name for name in (*files, MANIFEST)}
    if trunks and trunk:
        places |= {name: trunks / TRUNKS / hashes[name] for name in (TRUNK, VOCABULARY)}
    files[MANIFEST] = (json.dumps(manifest, indent=1, ensure_ascii=False) + "\n").encode()
    try:
        for name, content in files.items():
            write_whole(places[name], content, durable=True)
    except OSError as error:
        raise ModelError(
            f"{folder}: cannot write the model: {error.strerror}. Free space, or choose another -o."
        ) from error


def load(folder: Path) -> tuple[StoredModel, dict[str, Any]]:
    """The model, and its manifest as plain values."""
    values, manifest = _read_manifest(folder / MANIFEST)
    tensors = safetensors.numpy.load(_checked(folder / WEIGHTS, manifest))
    trunk = {}
    if TRUNK in manifest.sha256:
        trunk = safetensors.numpy.load(_checked(folder / TRUNK, manifest))
    model = StoredModel(
        manifest.preset,
        manifest.settings,
        dict(manifest.labels),
        _checked(folder / VOCABULARY, manifest).decode(),
        upgraded_tensors(manifest.preset, tensors | trunk),
        manifest.calibration,
        folder,
        frozenset(trunk),
    )
    return model, values


def settings_of(folder: Path) -> dict[str, Any]:
    return _read_manifest(folder / MANIFEST)[1].settings


def labels_of(folder: Path) -> dict[str, list[str]]:
    return dict(_read_manifest(folder / MANIFEST)[1].labels)


def weights_sha256(folder: Path) -> str:
    return _read_manifest(folder / MANIFEST)[1].sha256.get(WEIGHTS, "")


def trunk_sha256(folder: Path) -> str:
    """A model that was trained alone has its trunk among its other weights."""
    return _read_manifest(folder / MANIFEST)[1].sha256.get(TRUNK) or weights_sha256(folder)


def files_of(folder: Path) -> dict[str, Path]:
    """Where each of a model's files lies, by name. The manifest comes last."""
    manifest = _read_manifest(folder / MANIFEST)[1]
    names = (name for name in FILES if name in manifest.sha256)
    return {name: _find(folder / name, manifest) for name in names} | {MANIFEST: folder / MANIFEST}


def _find(path: Path, manifest: _Manifest) -> Path:
    """A file that models share lies in a folder above them, or with the shipped `ancor`."""
    sha256 = manifest.sha256.get(path.name, "")
    if path.exists() or path.name == WEIGHTS or not sha256.isalnum():
        return path
    for above in path.absolute().parents:
        if (above / TRUNKS / sha256).is_file():
            return above / TRUNKS / sha256
    is_shipped = _read_manifest(SHIPPED / MANIFEST)[1].sha256.get(path.name) == sha256
    return SHIPPED / path.name if is_shipped else path


def _checked(path: Path, manifest: _Manifest) -> bytes:
    expected = manifest.sha256.get(path.name)
    path = _find(path, manifest)
    content = _read(path)
    if hashlib.sha256(content).hexdigest() != expected:
        raise ModelError(f"{path}: damaged, since its hash has changed. {_REMEDY}")
    return content


def _read_manifest(path: Path) -> tuple[dict[str, Any], _Manifest]:
    try:
        values = msgspec.json.decode(decode(_read(path), str(path)), type=dict[str, Any])
        if (version := values.get("format", FORMAT)) not in (FORMAT, FORMAT_WITH_TRUNK):
            raise ModelError(
                f'{path}: format "{version}", but this Maillon reads "{FORMAT}" and '
                f'"{FORMAT_WITH_TRUNK}". Upgrade Maillon.'
            )
        return values, msgspec.convert(values, _Manifest)
    except (msgspec.DecodeError, FormatError) as error:
        raise ModelError(f"{path}: not a model's manifest ({error}). {_REMEDY}") from error


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ModelError(
            f"{path}: {error.strerror}, so this is no whole model. {_REMEDY}"
        ) from error
