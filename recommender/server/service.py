"""Predicting and storing corrections, for the HTTP server and the classifier alike."""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from glozz_io import Document, Limits, UsageError
from model.api import as_model
from model.engines.state_cache import StateCache
from model.errors import has_torch
from model.inference.annotation import annotate
from model.inference.loaded_model import Model
from model.inference.prediction import Extent
from model.shipped import Location, lineage, starts
from recommender.errors import BusyError, StoreError
from recommender.inception.annotator_state import AnnotatorState, read_state
from recommender.inception.arcs import ArcSuggester
from recommender.inception.entities import EntitySuggester
from recommender.inception.feature_values import FeatureSuggester
from recommender.inception.focus import focus_word, with_notice
from recommender.inception.layer_check import Layer, parse_types, usable_layer
from recommender.inception.protocol import Request, SentDocument, Task
from recommender.inception.reply import fit_to_layer
from recommender.inception.suggestions import Suggester, Suggestion
from recommender.learning.answering import ServerSetup
from recommender.learning.data_folder import CACHE_MEGABYTES, Scope, default_folder, is_data_folder
from recommender.learning.erasing import note_text
from recommender.learning.learner import PAUSE_SECONDS, Learner
from recommender.learning.store import Store
from recommender.server.intake import Intake, document_id, parse_sent
from recommender.server.model_cache import ModelCache
from recommender.server.preparation import Preparation
from recommender.server.work_queue import READING_SECONDS, WORDS_AT_A_TIME, WorkQueue

MOST_TRIALS = 2
TRIAL_PATIENCE = 5.0
"""In seconds. On a server that is never idle, a trial goes on a little after that long."""


@dataclass
class Answer:
    """The suggestions for one request, with what is needed to write them."""

    suggestions: list[Suggestion]
    layer: Layer
    state: AnnotatorState


class Service:
    """What the routes and the classifier do, apart from HTTP and cassis."""

    def __init__(
        self,
        model: Model | Location | None = None,
        data_dir: Location | None = None,
        learning: bool = True,
        per_annotator: bool = False,
        learn_after: float = PAUSE_SECONDS,
        limits: Limits | None = None,
        reading_seconds: float = READING_SECONDS,
        prepare: Sequence[Path] = (),
        cache_megabytes: int = CACHE_MEGABYTES,
        chain_speakers: bool = False,
    ) -> None:
        self.reading_seconds, self.limits = reading_seconds, limits or Limits()
        for path in prepare:
            if not path.exists():
                raise UsageError(f"--prepare {path}: no such file or folder. Check the path.")
        self.base, self.is_storing = as_model(model), learning
        folders = starts(None) if model is None else [self.base.folder]
        self.setup = ServerSetup(
            str(self.base.folder.absolute()),
            self.base.sha256,
            per_annotator,
            learning and has_torch(),
            cache_megabytes,
            other_starts=tuple(map(str, folders[1:])),
            lineage=lineage(folders),
        )
        folder = default_folder() if data_dir is None else Path(data_dir)
        # Without learning no text is written, but versions that were learned before still serve.
        keeps_states = learning or bool(prepare)
        self.store = store = Store(folder) if keeps_states or is_data_folder(folder) else None
        self._claim = store and store.claim()
        if store:
            self.setup.record(store)
        states = StateCache(store.states, cache_megabytes) if store and keeps_states else None
        self._cache = ModelCache(self.base, store, self.setup, states, chain_speakers)
        self._queue = WorkQueue()
        self._intake = Intake(store, self.limits) if store and learning else None
        self._trials = threading.BoundedSemaphore(MOST_TRIALS)
        self.learner = (
            Learner(store, self.setup, learn_after) if store and self.setup.is_learning else None
        )
        self._preparation = None
        if prepare:
            predictor = replace(self.base.predictor, cache=states)
            self._preparation = Preparation(list(prepare), self.limits, predictor, self._queue)

    def predict(self, request: Request) -> Answer:
        deadline = time.monotonic() + self.reading_seconds
        task, sent = request.task, request.documents[0]
        layer = usable_layer(task, parse_types(request.type_system))
        cas = parse_sent(sent, self.limits)
        scope = self.setup.scope_of(task.project, sent.user)
        self._note_text(task.project, sent, cas.text)

        def job() -> Answer:
            state, model = read_state(cas, task, layer), self._cache.model(scope)
            if state.is_blind:
                return Answer([], layer, state)
            text = self._cache.text(model, state.document)
            asked = task.range and (
                cas.units.to_points(task.range[0]),
                cas.units.to_points(task.range[1]),
            )
            scored_text = text.scored_text
            focus = focus_word(scored_text, state, asked)
            words = scored_text.span_scores.read_around(focus, self._queue.fair_share(deadline))
            extent = Extent(words, asked[1] if asked else len(cas.text))
            found = _suggester(task, layer)(scored_text, extent, text.names, task, state).suggest()
            found = with_notice(found, len(scored_text.view) - words.stop)
            found = fit_to_layer(found, cas, task, state, asked)
            return Answer(found, layer, state)

        return self._queue.submit((task, sent.user, sent.document, cas.text), job).result()

    def annotate(self, text: str, whose: Scope | str | None = None) -> Document:
        """For "Try a text", with a project's model or a shipped one. Annotators go first."""
        if not self._trials.acquire(blocking=False):
            raise BusyError("Maillon is already trying other texts. Send yours again in a moment.")
        try:
            self._queue.give_way(TRIAL_PATIENCE)
            if isinstance(whose, Scope):
                model = self._cache.model(whose)
            else:
                model = self._cache.shipped(whose) if whose else self.base
            return annotate(
                replace(model.predictor, chains_speakers=self._cache.chains_speakers),
                Document("text", text),
                keep_mentions=False,
                on_progress=lambda _: self._queue.give_way(TRIAL_PATIENCE),
                words_between_reports=WORDS_AT_A_TIME,
            )
        finally:
            self._trials.release()

    def train(self, request: Request) -> None:
        if self._intake:
            self._intake.take(request)

    def close(self) -> None:
        self._queue.close()
        for background in (self._preparation, self.learner):
            if background:
                background.stop()
        if self._claim:
            self._claim.release()
            self._claim = None

    def _note_text(self, project: str, sent: SentDocument, text: str) -> None:
        """So that `models forget` can find its cached states."""
        key = project, sent.user, document_id(sent, text)
        if self.store and self._cache.states:
            with suppress(StoreError):  # a full disk must not stop suggestions
                note_text(self.store, *key, text)


def _suggester(task: Task, layer: Layer) -> type[Suggester]:
    if layer.is_relation:
        return ArcSuggester
    return EntitySuggester if task.wants_entities else FeatureSuggester
