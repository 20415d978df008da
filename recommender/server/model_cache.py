"""The models and the encoded texts that a server keeps in memory, within bounds."""

from __future__ import annotations

import logging
import threading
from collections import OrderedDict
from dataclasses import dataclass, replace

from glozz_io import Document, MaillonError
from model.api import load
from model.engines.state_cache import StateCache
from model.inference.loaded_model import Model
from model.inference.prediction import ScoredText
from model.shipped import FOLDERS
from recommender.inception.entity_names import EntityNames
from recommender.learning.answering import Answering, ServerSetup, answering
from recommender.learning.data_folder import Scope, digest
from recommender.learning.store import Store

LOADED_MODELS = 16
"""That many if they share the base's trunk. One with a trunk of its own counts as several."""
OWN_TRUNK = 4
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
    """The models and texts used last. Only the queue's thread may work on a text."""

    def __init__(
        self,
        base: Model,
        store: Store | None,
        setup: ServerSetup,
        states: StateCache | None = None,
        chains_speakers: bool = False,
    ) -> None:
        self.chains_speakers = chains_speakers
        self._shipped = {base.folder: base}
        self.base, self.store, self.setup, self.states = base, store, setup, states
        self._lock = threading.Lock()
        self._logged: dict[Scope, Answering] = {}
        self._models: OrderedDict[Scope, tuple[Answering, Model]] = OrderedDict()
        self._texts: OrderedDict[tuple[Model, str], CachedText] = OrderedDict()

    def model(self, scope: Scope) -> Model:
        """The version that answers now. If it cannot be had, the base model does."""
        if self.store is None:
            return self.base
        try:
            version = answering(self.store, scope, self.setup)
            if self._logged.get(scope, Answering()) != version:
                self._logged[scope] = version
                _log.log(
                    logging.WARNING if version.remark else logging.INFO,
                    "%s: serving %s",
                    scope,
                    version,
                )
            if not version.number:
                return self.base
            with self._lock:
                known = self._models.pop(scope, None)
                if known is None or known[0] != version:
                    known = version, load(self.store.model_folder(scope, version.number))
                self._models[scope] = known
                self._drop_oldest_models()
            return known[1]
        except MaillonError as error:
            _log.error("%s: the base model answers: %s", scope, error)
            return self.base

    def shipped(self, name: str) -> Model:
        if (folder := FOLDERS[name]) not in self._shipped:
            self._shipped[folder] = load(folder)
        return self._shipped[folder]

    def text(self, model: Model, document: Document) -> CachedText:
        key = model, digest(f"{document.utterances}{document.text}")
        with self._lock:
            found = self._texts.pop(key, None)
            if found is None:
                predictor = replace(
                    model.predictor, cache=self.states, chains_speakers=self.chains_speakers
                )
                found = CachedText(predictor.read(document), EntityNames(document.text))
                held = found.weight + sum(text.weight for text in self._texts.values())
                while self._texts and held > CACHED_WORDS:
                    held -= self._texts.popitem(last=False)[1].weight
            self._texts[key] = found
        return found

    def _drop_oldest_models(self) -> None:
        base = self.base.predictor.engine

        def cost(model: Model) -> int:
            return 1 if model.predictor.engine.shares_trunk_with(base) else OWN_TRUNK

        while sum(cost(model) for _, model in self._models.values()) > LOADED_MODELS:
            self._models.popitem(last=False)
        in_use = {self.base, *(model for _, model in self._models.values())}
        for key in [key for key in self._texts if key[0] not in in_use]:
            del self._texts[key]
