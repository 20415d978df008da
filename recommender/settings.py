"""How a server is set up."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from glozz_io import Limits
from glozz_io.disk.data_home import default_folder

if TYPE_CHECKING:
    from model.inference.loaded_model import Model

PAUSE_SECONDS = 20.0
READING_SECONDS = 12.0
"""INCEpTION waits for 30 s. What is left is for linking, decoding and the network."""
CACHE_MEGABYTES = 2048


@dataclass(frozen=True)
class ServerSettings:
    """The options of `maillon serve`, which `create_app` takes by the same names."""

    model: Model | str | os.PathLike[str] | None = None
    data_dir: str | os.PathLike[str] | None = None
    secret: str | None = None
    learning: bool = True
    per_annotator: bool = False
    learn_after: float = PAUSE_SECONDS
    limits: Limits = field(default_factory=Limits)
    reading_seconds: float = READING_SECONDS
    prepare: Sequence[str | os.PathLike[str]] = ()
    cache_megabytes: int = CACHE_MEGABYTES
    public_url: str | None = None
    local_only: bool = False
    """Whether it answers only to this machine's own names, and to that of `public_url`."""
    chain_speakers: bool = False

    @property
    def data_folder(self) -> Path:
        return default_folder() if self.data_dir is None else Path(self.data_dir)

    @property
    def may_write(self) -> bool:
        """Whether anything that was made from a text may go to the data folder."""
        return self.learning or bool(self.prepare)
