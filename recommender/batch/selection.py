"""Which documents of a corpus one run takes: those of its shard, less the finished ones."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from glozz_io import Document, UsageError
from glozz_io.files.writing import Destination


@dataclass
class Selection:
    """The choice that `--shard` and `--resume` make."""

    shard: int = 1
    shards: int = 1
    resume: bool = False
    skipped: int = 0

    @classmethod
    def parse(cls, shard: str | None, resume: bool) -> Selection:
        found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", shard or "1/1")
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise UsageError(f"--shard {shard}: give I/N with I from 1 to N, such as 1/8.")
        return cls(int(found[1]), int(found[2]), resume)

    def apply(self, documents: Iterable[Document], destination: Destination) -> Iterator[Document]:
        """Every shard reads the whole corpus, so that all agree on each document's id."""
        if self.resume and not destination.is_folder:
            raise UsageError("--resume looks for each document's own file. Give -o a folder.")
        mine = (d for n, d in enumerate(documents) if n % self.shards == self.shard - 1)
        return (document for document in mine if not self._is_finished(document, destination))

    def _is_finished(self, document: Document, destination: Destination) -> bool:
        finished = self.resume and destination.holds(document)
        self.skipped += finished
        return finished
