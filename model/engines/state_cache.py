"""What the encoder made of each window, kept on disk across versions, rounds and restarts.

A text has a folder, named by its hash, so that all of it can be erased at once. Several processes
may use the cache. It never raises: what cannot be read or written is computed again.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from glozz_io.disk.atomic import write_whole
from glozz_io.limits import MEGABYTE
from model.arrays import Floats
from model.inputs.windows import Window

SPARE_BYTES = 500 * MEGABYTE
"""Left free on the disk, where corrections matter more."""
_KEPT_SHARE = 0.8
_CHECKSUM = 4


class StateCache:
    """Once it is over its size, it drops the files that were used longest ago."""

    def __init__(self, folder: Path, megabytes: int) -> None:
        self.folder, self.capacity = folder, megabytes * MEGABYTE
        self._lock = threading.Lock()
        self._room = 0
        """What may be written before the folder has to be measured again."""

    def of_text(self, text: str) -> KeptStates:
        name = hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
        return KeptStates(self, self.folder / name)

    def write(self, path: Path, content: bytes) -> None:
        with self._lock, suppress(OSError):
            self.folder.mkdir(exist_ok=True)
            if self._room < len(content):
                self._make_room()
            if self._room >= len(content) and shutil.disk_usage(self.folder).free > SPARE_BYTES:
                self._room -= len(content)
                write_whole(path, content)

    def _make_room(self) -> None:
        files = sorted(
            ((p.stat(), p) for p in self.folder.glob("*/*")), key=lambda f: f[0].st_mtime
        )
        held = sum(status.st_size for status, _ in files)
        for status, path in files:
            if held <= _KEPT_SHARE * self.capacity:
                break
            path.unlink(missing_ok=True)
            held -= status.st_size
            with suppress(OSError):
                path.parent.rmdir()
        # Only half of what is left, since the server and its worker both write.
        self._room = (self.capacity - held) // 2


@dataclass(frozen=True)
class KeptStates:
    """One text's part of the cache."""

    cache: StateCache
    folder: Path

    def get(
        self, layers: str, window: Window, like: Floats, compute: Callable[[], Floats]
    ) -> Floats:
        """`layers` identifies the weights that the states come from. They are shaped as `like`."""
        inputs = (layers, window.subwords, window.speakers, window.firsts, window.lasts, window.own)
        path = self.folder / hashlib.sha256(repr(inputs).encode()).hexdigest()[:32]
        with suppress(OSError):
            content = path.read_bytes()
            values = memoryview(content)[_CHECKSUM:]
            if len(values) == like.nbytes and content[:_CHECKSUM] == _checksum(values):
                os.utime(path)
                return np.frombuffer(values, like.dtype).reshape(like.shape).copy()
        states = compute().astype(like.dtype, copy=False)
        self.cache.write(path, _checksum(content := states.tobytes()) + content)
        return states


def _checksum(content: bytes | memoryview) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM)
