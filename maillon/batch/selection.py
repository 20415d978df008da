"""Which documents of a corpus one run takes: those of its shard, less the finished ones."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from glozz_io import Document, UsageError
from glozz_io.disk.guard import short_hash
from glozz_io.files.writing import Destination
from glozz_io.formats.maillon_json.serialisation import to_json


@dataclass
class Selection:
    """The choice that `--shard` and `--resume` make."""

    shard: int
    shards: int
    resume: bool
    method: str
    """All that the output depends on, apart from the input: the model and the options."""
    skipped: int = 0
    origins: dict[str, str] = field(default_factory=dict)
    """By id, a hash of each document that was taken, and of the method."""

    @classmethod
    def parse(cls, shard: str | None, resume: bool, method: str) -> Selection:
        found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", shard or "1/1")
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise UsageError(f"--shard {shard}: give I/N with I from 1 to N, such as 1/8.")
        return cls(int(found[1]), int(found[2]), resume, method)

    def apply(self, documents: Iterable[Document], destination: Destination) -> Iterator[Document]:
        """Every shard reads the whole corpus, so that all count its documents alike."""
        if self.resume and not destination.is_folder:
            raise UsageError("--resume looks for each document's own file. Give -o a folder.")
        mine = (d for n, d in enumerate(documents) if n % self.shards == self.shard - 1)
        return (document for document in mine if not self._is_finished(document, destination))

    def _is_finished(self, document: Document, destination: Destination) -> bool:
        origin = short_hash(f"{self.method} {to_json(document)}".encode("utf-8", "surrogatepass"))
        self.origins[document.id] = origin
        finished = self.resume and destination.origin_of(document) == origin
        self.skipped += finished
        return finished
