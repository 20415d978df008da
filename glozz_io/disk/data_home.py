"""Where the data folder is, and making its parts private."""

from __future__ import annotations

import os
from pathlib import Path

from platformdirs import user_data_path

DATABASE = "maillon.sqlite3"
INDEX = "index"
"""The part that `maillon/batch/index.py` keeps. It may be deleted."""


def default_folder() -> Path:
    if chosen := os.environ.get("MAILLON_DATA_DIR"):
        return Path(chosen)
    # A folder may lie here on any system, since the first release knew no other place.
    earlier = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "maillon"
    return earlier if (earlier / DATABASE).is_file() else user_data_path("maillon", appauthor=False)


def private_part(data_folder: Path, name: str) -> Path:
    """A subfolder that only its owner can enter, even in a data folder that others can."""
    data_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (part := data_folder / name).mkdir(mode=0o700, exist_ok=True)
    part.chmod(0o700)
    return part
