"""Fetching a published encoder once, and keeping it in 8 bits. It needs no torch."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import safetensors
import safetensors.numpy
from filelock import FileLock
from numpy.typing import NDArray

from glozz_io.disk.atomic import PARTIAL_SUFFIX
from model.arrays import blocks
from model.errors import ModelError
from model.quantisation import quantise
from model.storage import SCALE

FILE = "model.safetensors"
FOLDER_VARIABLE = "MAILLON_ENCODER"
_WANTED = re.compile(r"(?:^|\.)((?:embeddings|encoder\.layer)\..*\.(?:weight|bias))$")
_EXACT = "embeddings.position_embeddings.weight", "embeddings.token_type_embeddings.weight"
_ROWS_AT_ONCE = 16_384
_KEPT_SHARE = 0.26
"""Of the published file's size."""


@dataclass(frozen=True)
class PublicEncoder:
    """The file of weights that a model was trained on."""

    name: str
    sha256: str
    size: int

    @classmethod
    def of(cls, name: str, file: Path) -> PublicEncoder:
        return cls(name, _sha256(file), file.stat().st_size)

    @property
    def kept(self) -> Path:
        folder = platformdirs.user_cache_path("maillon", appauthor=False) / "encoders"
        return folder / f"{hashlib.sha256(self.sha256.encode()).hexdigest()[:16]}.safetensors"

    def open(self, file: Path | None = None) -> Any:
        """Its weights in 8 bits, by their names in BERT. `file` spares looking for the original."""
        try:
            if not self.kept.exists():
                self._keep(file)
            return safetensors.safe_open(self.kept, "np")
        except safetensors.SafetensorError as error:
            raise ModelError(
                f"{self.kept}: damaged ({error}). Delete it, and it will be fetched again."
            ) from error
        except OSError as error:
            raise ModelError(
                f"{self.kept.parent}: cannot keep the encoder there: {error.strerror}. "
                "Put that right, and run the same command to go on."
            ) from error

    def _keep(self, file: Path | None) -> None:
        self.kept.parent.mkdir(parents=True, exist_ok=True)
        download, partial = (self.kept.with_suffix(end) for end in (".download", PARTIAL_SUFFIX))
        with FileLock(self.kept.with_suffix(".lock")):
            if self.kept.exists():  # another process has done it meanwhile
                return
            source = file or self._local_copy() or self._download(download)
            _say(f"Checking {self.name}, and keeping it in 8 bits in {self.kept.parent}.")
            if _sha256(source) != self.sha256:
                download.unlink(missing_ok=True)
                raise ModelError(
                    f"{self.name if source == download else source}: is not the file that this "
                    f"model was trained on, since its hash differs. {self._by_hand()}"
                )
            safetensors.numpy.save_file(dict(_in_eight_bits(source)), partial)
            partial.replace(self.kept)
            download.unlink(missing_ok=True)

    def _local_copy(self) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        if folder := os.environ.get(FOLDER_VARIABLE):
            file = Path(folder) if Path(folder).is_file() else Path(folder, FILE)
            if not file.is_file():
                raise ModelError(
                    f"{file}: no such file. Set {FOLDER_VARIABLE} to the folder that has {FILE} "
                    f"of {self.name}, or unset it, and that will be fetched."
                )
            return file
        cached = try_to_load_from_cache(self.name, FILE)
        return Path(cached) if isinstance(cached, str) else None

    def _download(self, target: Path) -> Path:
        """`hf_hub_download` would begin again after an interruption."""
        from huggingface_hub import hf_hub_url
        from huggingface_hub.file_download import http_get

        done = target.stat().st_size if target.exists() else 0
        needed = self.size * (1 + _KEPT_SHARE) - done
        if shutil.disk_usage(target.parent).free < needed:
            raise ModelError(f"{target.parent}: the encoder needs {_gb(needed)} there. Free space.")
        _say(
            f"This model needs the encoder {self.name}, which is fetched once from Hugging Face: "
            f"{_gb(self.size)}, of which {_gb(self.size * _KEPT_SHARE)} stay on disk. "
            "No text of yours is sent. After Ctrl-C, the same command goes on where it stopped."
        )
        with target.open("ab") as file:
            try:
                url = hf_hub_url(self.name, FILE)
                http_get(url, file, resume_size=done, expected_size=self.size)
            except Exception as error:  # its HTTP library, and so its errors, vary by release
                cause = str(error).strip().partition("\n")[0].rstrip(".")
                raise ModelError(
                    f"Cannot fetch the encoder {self.name} ({cause}). Run the same command when "
                    f"the network is back, and it will go on. {self._by_hand()}"
                ) from error
        return target

    def _by_hand(self) -> str:
        return (
            f"You can also get {FILE} of {self.name} from Hugging Face yourself, and set "
            f"{FOLDER_VARIABLE} to its folder. The small models need no download."
        )


def _in_eight_bits(source: Path) -> Iterator[tuple[str, NDArray[Any]]]:
    with safetensors.safe_open(source, "np") as file:
        shapes = {name: file.get_slice(name).get_shape() for name in file.keys()}  # noqa: SIM118
    for published, shape in shapes.items():
        if found := _WANTED.search(published):
            name, pieces = found[1], _rows(source, published, shape[0])
            if len(shape) == 2 and name not in _EXACT:
                values, scales = zip(*map(quantise, pieces), strict=True)
                yield from ((name, np.concatenate(values)), (name + SCALE, np.concatenate(scales)))
            else:
                yield name, np.concatenate(list(pieces)).astype(np.float16)


def _rows(source: Path, name: str, count: int) -> Iterator[NDArray[Any]]:
    """An open file holds on to all that has been read of it."""
    for rows in blocks(0, count, _ROWS_AT_ONCE):
        with safetensors.safe_open(source, "np") as file:
            yield file.get_slice(name)[rows.start : rows.stop]


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _gb(size: float) -> str:
    return f"{size / 1e9:.1f} GB"


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
