"""The way into inference for whole documents: choosing each one's model, and running it."""

from __future__ import annotations

import threading

from glozz_io.document import Document
from model.choice import choose_model
from model.inference.annotation import Progress
from model.inference.loaded_model import Model
from model.inference.settings import Settings
from model.shipped import FOLDERS, locate


class Annotator:
    """It loads a model when a document first needs it. Several threads may use it."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._given = Model(locate(settings.model)) if settings.model else None
        self._shipped: dict[str, Model] = {}
        self._lock = threading.Lock()

    def model_for(self, *documents: Document) -> Model:
        """One model for all of them."""
        return self._given or self.model_named(choose_model(documents))

    def model_named(self, name: str) -> Model:
        """That shipped model, unless the settings give one."""
        if self._given:
            return self._given
        with self._lock:
            if name not in self._shipped:
                self._shipped[name] = Model(FOLDERS[name])
            return self._shipped[name]

    def annotate(self, document: Document, progress: Progress | None = None) -> Document:
        return self.model_for(document).run(document, self.settings, progress)
