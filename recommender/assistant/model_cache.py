"""The models and the encoded texts that a server keeps in memory, within bounds."""

from __future__ import annotations

import threading
from dataclasses import dataclass, replace
from pathlib import Path

from cachetools import LRUCache

from glozz_io import Document
from model.api import load
from model.engines.state_cache import StateCache
from model.inference.loaded_model import Model
from model.inference.prediction import ScoredText
from recommender.assistant.forms.entity_names import EntityNames
from recommender.learning.serving import Stamp
from recommender.store.records import digest

LOADED_MODELS = 16
"""That many if they share the first one's trunk. One with a trunk of its own counts as several."""
OWN_TRUNK = 4
CACHED_WORDS = 240_000
_WORDS_OF_OVERHEAD = 200


@dataclass
class CachedText:
    """What is kept of a text between requests."""

    scored_text: ScoredText
    names: EntityNames

    def weight(self) -> int:
        words = len(self.scored_text.view) + len(self.names.labeller.text) // 100
        return min(CACHED_WORDS, words + _WORDS_OF_OVERHEAD)


class ModelCache:
    """The models and texts used last. Only the queue's thread may work on a text."""

    def __init__(self, first: Model) -> None:
        self.first = first
        """It stays loaded."""
        self._lock = threading.Lock()
        self._models: LRUCache[tuple[Path, Stamp], Model] = LRUCache(LOADED_MODELS, self._cost)
        self._texts: LRUCache[tuple[Model, bool, str], CachedText] = LRUCache(
            CACHED_WORDS, CachedText.weight
        )

    def model(self, folder: Path, stamp: Stamp = ()) -> Model:
        if folder.absolute() == self.first.folder.absolute():
            return self.first
        with self._lock:
            if (folder, stamp) not in self._models:
                self._models[folder, stamp] = load(folder)
                self._drop_texts_of_unloaded_models()
            return self._models[folder, stamp]

    def text(
        self,
        model: Model,
        document: Document,
        chain_speakers: bool,
        states: StateCache | None,
        earlier: ScoredText | None = None,
    ) -> CachedText:
        """`earlier` is this model's reading of the text before a correction."""
        wording = digest(f"{document.utterances}{document.tokens}{document.text}")
        key = model, chain_speakers, wording
        with self._lock:
            if key not in self._texts:
                predictor = replace(model.predictor, cache=states, chains_speakers=chain_speakers)
                scored_text = predictor.read(document, earlier)
                self._texts[key] = CachedText(scored_text, EntityNames(document.text, scored_text))
            return self._texts[key]

    def _drop_texts_of_unloaded_models(self) -> None:
        loaded = {self.first.folder, *(folder for folder, _ in self._models)}
        for key in [key for key in self._texts if key[0].folder not in loaded]:
            del self._texts[key]

    def _cost(self, model: Model) -> int:
        is_shared = model.predictor.engine.shares_trunk_with(self.first.predictor.engine)
        return 1 if is_shared else OWN_TRUNK
