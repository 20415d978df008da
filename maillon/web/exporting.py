"""The work as files of another format, for the browser to download."""

from __future__ import annotations

import io
import tempfile
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from glozz_io import Document
from glozz_io.disk.guard import LEDGER
from glozz_io.files.writing import Destination, Output
from glozz_io.messages import translated
from maillon.corpus.document_file import State


class Contents(Struct):
    """What an export holds and what it leaves out, for the page to put into words."""

    documents: int = 0
    empty_documents: int = 0
    """Those without a mention."""
    passages: int = 0
    unconfirmed_passages: int = 0
    has_suggestions: bool = False
    open_disputes: int = 0
    """Mentions on which annotators disagreed, and which nobody has settled."""
    losses: dict[str, int] = {}
    """What the format cannot hold."""

    def count(self, state: State, document: Document) -> None:
        passages = len(state.passages)
        self.documents += 1
        self.empty_documents += not document.mentions
        self.passages += passages
        self.unconfirmed_passages += passages - len(state.passages.confirmed(state.document))
        voted_on = {vote.mention for vote in document.votes}
        self.open_disputes += sum(m.doubtful and m.id in voted_on for m in document.mentions)
        self.has_suggestions |= any(mention.suggested for mention in document.mentions)


@dataclass(frozen=True)
class Download:
    """One file, which is a ZIP if the format or the documents need several."""

    name: str
    data: bytes
    contents: Contents


def export(documents: Iterable[tuple[State, Document]], format: str, name: str) -> Download:
    """Each document comes with the state of the work that it was made from."""
    contents = Contents()
    with tempfile.TemporaryDirectory() as folder:
        destination = Destination(Output(Path(folder), format))
        for state, document in documents:
            destination.add(document)
            contents.count(state, document)
        paths = _written_to(Path(folder))
        contents.losses = {translated(part): count for part, count in destination.losses.items()}
        if len(paths) == 1:
            return Download(paths[0].name, paths[0].read_bytes(), contents)
        return Download(f"{name}-{destination.name}.zip", zipped(Path(folder)), contents)


def zipped(folder: Path) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in _written_to(folder):
            archive.write(path, path.name)
    return packed.getvalue()


def _written_to(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.name != LEDGER)
