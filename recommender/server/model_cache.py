"""The models and the encoded texts that a server keeps in memory, within bounds."""

from __future__ import annotations

import logging
from collections import OrderedDict
from dataclasses import dataclass

from glozz_io import Document, MaillonError
from model.toolkit import Model, ScoredText, load
from recommender.inception.entity_names import EntityNames
from recommender.learning.store import BASE, Scope, Store, digest

LOADED_MODELS = 3
CACHED_WORDS = 240_000
_WORDS_OF_OVERHEAD = 200
_log = logging.getLogger("maillon")


@dataclass
class CachedText:
    """What is kept of a text between requests."""

    scored_text: ScoredText
    names: EntityNames

    @property
    def weight(self) -> int:
        return (
            len(self.scored_text.view) + len(self.names.labeller.text) // 100 + _WORDS_OF_OVERHEAD
        )


class ModelCache:
    """The models and texts used last. Not thread-safe: only the queue's thread uses it."""

    def __init__(self, base: Model, store: Store | None) -> None:
        self.base, self.store = base, store
        self._models: OrderedDict[Scope, tuple[tuple[int, float], Model]] = OrderedDict()
        self._texts: OrderedDict[tuple[Model, str], CachedText] = OrderedDict()

    def model(self, scope: Scope) -> Model:
        """The version that serves now. If it cannot be had, the base model answers."""
        try:
            if self.store is None or (number := self.store.state(scope)[0]) == BASE:
                return self.base
            folder = self.store.model_folder(scope, number)
            # A deleted project numbers its versions from 1 again.
            version = number, folder.stat().st_mtime
            if scope not in self._models or self._models[scope][0] != version:
                self._keep(scope, version, load(folder))
        except (MaillonError, OSError) as error:
            _log.error("The base model answers for %s: %s", scope, error)
            return self.base
        self._models.move_to_end(scope)
        return self._models[scope][1]

    def _keep(self, scope: Scope, version: tuple[int, float], model: Model) -> None:
        self._models[scope] = version, model
        if len(self._models) > LOADED_MODELS:
            self._models.popitem(last=False)
        in_use = {self.base, *(model for _, model in self._models.values())}
        self._texts = OrderedDict(item for item in self._texts.items() if item[0][0] in in_use)

    def text(self, model: Model, document: Document) -> CachedText:
        key = model, digest(f"{document.utterances}{document.text}")
        found = self._texts.pop(key, None)
        if found is None:
            found = CachedText(model.predictor.read(document), EntityNames(document.text))
            held = found.weight + sum(text.weight for text in self._texts.values())
            while self._texts and held > CACHED_WORDS:
                held -= self._texts.popitem(last=False)[1].weight
        self._texts[key] = found
        return found
