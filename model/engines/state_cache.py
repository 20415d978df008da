"""What the network made of each window, kept on disk across versions, rounds and restarts.

Several processes may use the cache. What cannot be read or written is computed again.
"""

from __future__ import annotations

import hashlib
import shutil
import sqlite3
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any
from uuid import uuid4

import diskcache
import numpy as np
from numpy.typing import NDArray

from glozz_io.limits import MEGABYTE
from model.inputs.windows import Window

Array = NDArray[Any]
SPARE_BYTES = 500 * MEGABYTE
"""Left free on the disk, where corrections matter more."""
_FAILURES = OSError, sqlite3.Error, diskcache.Timeout


class _FolderForEachText(diskcache.Disk):  # type: ignore[misc]
    """So that a text's states can be erased at once, even on a full disk."""

    def filename(self, key: str, value: bytes) -> tuple[str, str]:
        name = Path(key).with_name(uuid4().hex)
        return str(name), str(Path(self._directory, name))

    def fetch(self, mode: int, filename: str, value: None, read: bool) -> bytes:
        """Never by unpickling, whatever the index says."""
        return Path(self._directory, filename).read_bytes()


@dataclass
class StateCache:
    """Once it is over its size, it drops the states that were used longest ago."""

    folder: Path
    megabytes: int

    @cached_property
    def entries(self) -> diskcache.Cache:
        if not (self.folder / diskcache.core.DBNAME).exists():
            for unindexed in self.folder.glob("*/"):  # nothing else would ever drop these
                shutil.rmtree(unindexed, ignore_errors=True)
        return diskcache.Cache(
            self.folder,
            timeout=2,
            disk=_FolderForEachText,
            disk_min_file_size=0,
            size_limit=self.megabytes * MEGABYTE,
            eviction_policy="least-recently-used",
            cull_limit=3,
        )

    def of_text(self, text: str) -> KeptStates:
        return KeptStates(self, hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest())


@dataclass(frozen=True)
class KeptStates:
    """One text's part of the cache."""

    cache: StateCache
    text_sha256: str

    def get(
        self, layers: str, windows: Sequence[Window], like: Array, compute: Callable[[], Array]
    ) -> Array:
        """`layers` identifies the weights that the states come from. They are shaped as `like`."""
        read = ((w.subwords, w.speakers, w.firsts, w.lasts, w.own) for w in windows)
        inputs = (layers, *chain.from_iterable(read))
        key = f"{self.text_sha256}/{hashlib.sha256(repr(inputs).encode()).hexdigest()}"
        try:
            content, checksum = self.cache.entries.get(key, tag=True)
        except _FAILURES:
            return compute().astype(like.dtype, copy=False)
        if content and zlib.crc32(content) == checksum:
            return np.frombuffer(content, like.dtype).reshape(like.shape).copy()
        states = compute().astype(like.dtype, copy=False)
        content = states.tobytes()
        with suppress(*_FAILURES):
            if shutil.disk_usage(self.cache.folder).free > SPARE_BYTES:
                self.cache.entries.set(key, content, tag=zlib.crc32(content))
        return states

    def note_read_by(self, model: str) -> None:
        """Once all of the text's states are here."""
        with suppress(*_FAILURES):
            self.cache.entries.set(f"{self.text_sha256}/{model}", b"read")

    def is_read_by(self, model: str) -> bool:
        try:
            return f"{self.text_sha256}/{model}" in self.cache.entries
        except _FAILURES:
            return False
