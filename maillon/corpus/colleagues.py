"""The exports that a person's colleagues have sent her. Each has a folder inside her corpus's."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from glozz_io import UsageError
from glozz_io.files.document_ids import folded, safe_id
from glozz_io.messages import N_
from glozz_io.text.ordering import natural_order
from maillon.corpus.corpus import Corpus
from maillon.corpus.dropping import Upload, dropped

_FOLDER = ".colleagues"
_LONGEST_NAME = 60


class Colleagues:
    """By the names that she has given them."""

    def __init__(self, corpus: Corpus) -> None:
        self.folder = corpus.path / _FOLDER
        self.options = replace(
            corpus.options, format=None, annotator=None, scheme=None, cast=None, output=None
        )

    def folders(self) -> dict[str, Path]:
        found = sorted(self.folder.glob("[!.]*/"), key=lambda path: natural_order(path.name))
        return {path.name: path for path in found}

    def take(self, name: str, uploads: Sequence[Upload]) -> list[str]:
        """In place of what that colleague had sent before. Returns the refusals."""
        if not name.strip():
            raise UsageError(N_("Say whose work this is."))
        name = safe_id(" ".join(name.split())[:_LONGEST_NAME])
        self.folder.mkdir(exist_ok=True)
        with dropped(uploads, replace(self.options, every_annotator=True), self.folder) as drop:
            drop.read({}, Path())
            if drop.documents:
                self.remove(name)
                (self.folder / name).mkdir()
                for path in dict.fromkeys(drop.accepted):
                    path.replace(self.folder / name / path.name)
            return drop.refusals

    def remove(self, name: str) -> None:
        for own, folder in self.folders().items():
            if folded(own) == folded(name):
                shutil.rmtree(folder)
