"""The work as files of another format, for the browser to download."""

from __future__ import annotations

import io
import tempfile
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from glozz_io import Document
from glozz_io.disk.guard import LEDGER
from glozz_io.files.writing import Destination, Output
from glozz_io.formats.omissions import summary


@dataclass(frozen=True)
class Download:
    """One file, which is a ZIP if the format or the documents need several."""

    name: str
    content: bytes
    left_out: str


def export(documents: Iterable[Document], format: str, name: str) -> Download:
    with tempfile.TemporaryDirectory() as folder:
        destination = Destination(Output(Path(folder), format))
        for document in documents:
            destination.add(document)
        paths = sorted(path for path in Path(folder).iterdir() if path.name != LEDGER)
        left_out = summary(destination.losses)
        if len(paths) == 1:
            return Download(paths[0].name, paths[0].read_bytes(), left_out)
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in paths:
                archive.write(path, path.name)
        return Download(f"{name}-{destination.name}.zip", packed.getvalue(), left_out)
