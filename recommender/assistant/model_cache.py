"""The models and the encoded texts that a server keeps in memory, within bounds."""

from __future__ import annotations

import math
import threading
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from cachetools import LRUCache

from glozz_io import Document
from model.engines.state_cache import StateCache
from model.inference.loaded_model import Model
from model.inference.prediction import ScoredText
from recommender.assistant.forms.entity_names import EntityNames
from recommender.assistant.reading_ahead import LargeReading, ReadingAhead, is_on_disk, large_from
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
    """The one that is under way, while a large model's small one answers for it."""
    networks: int = 1
    small_until: float = 0
    """The word before which the small one still answers."""
    viewers: set[str] = field(default_factory=set)
    """Those who may have its answers before their eyes."""
    unmix: Callable[[], ScoredText | None] = lambda: None
    """Gives the large model's reading throughout, once there is one."""
    unmixed: CachedText | None = None

    def seen_by(self, user: str) -> CachedText:
        """Whoever comes after the large model has read it gets that model throughout."""
        if user in self.viewers:
            return self
        if self.unmixed is None and (text := self.unmix()):
            self.unmixed = CachedText(text, EntityNames(self.names.labeller.text, text))
        return self.unmixed or self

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
            if earlier and earlier.larger:
                self._ahead.drop(earlier.larger)
                so_far = earlier.larger.scored_text
                larger = LargeReading(model, document, states, chain_speakers, so_far)
            elif model.is_large and not (earlier or is_on_disk(model, document, states)):
                larger = LargeReading(model, document, states, chain_speakers)
            answering = (model.small if larger else model).predictor
            predictor = replace(answering, cache=states, chains_speakers=chain_speakers)
            scored_text = predictor.read(document, earlier.scored_text if earlier else None)
            names = EntityNames(document.text, scored_text)
            self._texts[key] = cached = CachedText(scored_text, names, larger, 1 + model.is_large)
            if earlier:
                cached.small_until, cached.viewers = earlier.small_until, set(earlier.viewers)
            if larger:
                cached.small_until, cached.unmix = math.inf, lambda: larger.unmixed
            elif cached.small_until:
                cached.unmix = partial(large_from(0, predictor).read, document, scored_text)
            return cached

    def note_focus(self, cached: CachedText, user: str, focus: int) -> None:
        """A large model takes over, if it has read the text."""
        word = bisect_left(cached.scored_text.view.starts, focus)
        cached.viewers.add(user)
        if cached.larger and (ready := self._ahead.result(cached.larger, user, word)):
            (cached.scored_text, cached.small_until), cached.larger = ready, None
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
