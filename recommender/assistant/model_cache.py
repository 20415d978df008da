"""The models and the encoded texts that a server keeps in memory, within bounds."""

from __future__ import annotations

import math
import threading
from bisect import bisect_left
from dataclasses import dataclass, field, replace
from pathlib import Path

from cachetools import LRUCache

from glozz_io import Document
from model.engines.state_cache import StateCache
from model.inference.loaded_model import Model
from model.inference.prediction import ScoredText
from recommender.assistant.forms.entity_names import EntityNames
from recommender.assistant.reading_ahead import LargeReading, ReadingAhead, is_on_disk
from recommender.learning.serving import Stamp
from recommender.store.records import digest

LOADED_MODELS = 16
"""That many if they share the first one's trunk. One with a trunk of its own counts as several."""
OWN_TRUNK, LARGE_COST = 4, 7
CACHED_WORDS = 240_000
_WORDS_OF_OVERHEAD = 200


@dataclass
class CachedText:
    """What is kept of a text between requests."""

    scored_text: ScoredText
    names: EntityNames
    larger: LargeReading | None = None
    """A large model's reading, if its small one had to answer first."""
    networks: int = 1
    small_until: float = 0
    """The word before which the small one still answers."""
    viewers: set[str] = field(default_factory=set)
    """Those who may have its answers before their eyes."""
    unmixed: CachedText | None = None

    @property
    def is_waiting(self) -> bool:
        return self.small_until == math.inf

    def seen_by(self, user: str) -> CachedText:
        """Whoever comes after the large model has read it gets that model throughout."""
        if user in self.viewers or not (self.larger and (text := self.larger.unmixed)):
            return self
        if self.unmixed is None:
            self.unmixed = CachedText(text, EntityNames(self.names.labeller.text, text))
        return self.unmixed

    def answered_by(self, model: Model) -> str:
        if self.small_until >= len(self.scored_text.view):
            return model.small.name
        return f"{model.small.name}, {model.name}" if self.small_until else model.name

    def weight(self) -> int:
        words = len(self.scored_text.view) + len(self.names.labeller.text) // 100
        return min(CACHED_WORDS, self.networks * words + _WORDS_OF_OVERHEAD)


class ModelCache:
    """The models and texts used last. Only the queue's thread may work on a text."""

    def __init__(self, first: Model, ahead: ReadingAhead) -> None:
        self.first = first
        """It stays loaded."""
        self._ahead = ahead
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
                self._models[folder, stamp] = Model(folder, lazily=True)
                self._drop_texts_of_unloaded_models()
            return self._models[folder, stamp]

    def text(
        self,
        model: Model,
        document: Document,
        chain_speakers: bool,
        states: StateCache | None,
        earlier: CachedText | None = None,
    ) -> CachedText:
        """`earlier` is this model's reading of the text before a correction."""
        wording = digest(f"{document.utterances}{document.tokens}{document.text}")
        key = model, chain_speakers, wording
        with self._lock:
            if key in self._texts:
                return self._texts[key]
            larger = None
            if earlier and earlier.larger and earlier.is_waiting:
                self._ahead.drop(earlier.larger)
                so_far = earlier.larger.scored_text
                larger = LargeReading(model, document, states, chain_speakers, so_far)
            elif model.is_large and not (earlier or is_on_disk(model, document, states)):
                larger = LargeReading(model, document, states, chain_speakers)
            answering = (model.small if larger else model).predictor
            predictor = replace(answering, cache=states, chains_speakers=chain_speakers)
            scored_text = predictor.read(document, earlier.scored_text if earlier else None)
            names = EntityNames(document.text, scored_text)
            until = math.inf if larger else earlier.small_until if earlier else 0
            cached = CachedText(scored_text, names, larger, 1 + model.is_large, until)
            self._texts[key] = cached
            return cached

    def note_focus(self, cached: CachedText, user: str, focus: int) -> None:
        """A large model takes over, if it has read the text."""
        word = bisect_left(cached.scored_text.view.starts, focus)
        cached.viewers.add(user)
        larger = cached.larger if cached.is_waiting else None
        if larger and (ready := self._ahead.result(larger, user, word)):
            cached.scored_text, cached.small_until = ready
            cached.names = EntityNames(cached.names.labeller.text, cached.scored_text)

    def _drop_texts_of_unloaded_models(self) -> None:
        loaded = {self.first.folder, *(folder for folder, _ in self._models)}
        for key in [key for key in self._texts if key[0].folder not in loaded]:
            del self._texts[key]

    def _cost(self, model: Model) -> int:
        if model.is_large:
            return LARGE_COST
        is_shared = model.predictor.engine.shares_trunk_with(self.first.small.predictor.engine)
        return 1 if is_shared else OWN_TRUNK
