"""Predicting and storing corrections, for the HTTP server and the classifier alike."""

from __future__ import annotations

import threading
import time
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cachetools import LRUCache

from glozz_io import Document, UsageError
from glozz_io.disk.data_home import default_folder
from glozz_io.document import Span
from glozz_io.formats.inception import layers
from glozz_io.formats.inception.cas.structures import Cas
from model.api import as_model
from model.engines.state_cache import StateCache
from model.inference.annotation import Progress
from model.inference.assisted_text import AssistedText
from model.inference.prediction import Extent
from model.inference.settings import Settings
from recommender.assistant.forms.arcs import ArcForm
from recommender.assistant.forms.bridging_arcs import BridgingForm
from recommender.assistant.forms.entities import EntityForm
from recommender.assistant.forms.feature_values import FeatureForm
from recommender.assistant.forms.form import Form
from recommender.assistant.model_cache import CachedText, ModelCache
from recommender.assistant.preparation import Preparation
from recommender.assistant.serving_models import ServingModels
from recommender.assistant.work_queue import WORDS_AT_A_TIME, WorkQueue
from recommender.errors import BusyError, StoreError
from recommender.inception.annotator_state import AnnotatorState, read_state
from recommender.inception.focus import focus_word, with_notice
from recommender.inception.layer_check import RequestedLayer, usable_layer
from recommender.inception.protocol import Request, Task
from recommender.inception.reply import fit_to_layer
from recommender.inception.suggestions import Suggestion
from recommender.inception.type_system import parse_types
from recommender.learning.installation import Installation
from recommender.learning.learner import Learner
from recommender.server.campaigns import Campaigns, SentText
from recommender.server.intake import Intake, parse_sent
from recommender.server.traffic import Traffic
from recommender.settings import ServerSettings
from recommender.store.data_folder import is_data_folder
from recommender.store.records import Campaign, Scope, ServerSetup
from recommender.store.store import Store

MOST_TRIALS = 6
"""Whole texts that may wait for their turn. With the queue's requests, they fit the threads."""
TRIAL_PATIENCE = 5.0
"""In seconds. On a server that is never idle, a trial goes on a little after that long."""
_OPEN_COPIES = 64


@dataclass
class Answer:
    """The suggestions for one request, with what is needed to write them."""

    suggestions: list[Suggestion]
    layer: RequestedLayer
    state: AnnotatorState


class Service:
    """What the routes and the classifier do, apart from HTTP and cassis."""

    def __init__(self, settings: ServerSettings) -> None:
        self.settings = settings
        prepared = [Path(path) for path in settings.prepare]
        for path in prepared:
            if not path.exists():
                raise UsageError(f"--prepare {path}: no such file or folder. Check the path.")
        self._cache = ModelCache(as_model(settings.model))
        self.model = self._cache.first if settings.model else None
        """The one that the server was given, if any."""
        installation = Installation()
        self.setup = ServerSetup(
            str(self.model.folder.absolute()) if self.model else "",
            settings.per_annotator,
            settings.learning and installation.is_possible,
            settings.cache_megabytes,
        )
        folder = default_folder() if settings.data_dir is None else Path(settings.data_dir)
        # Without learning no text is written, but versions that were learned before still serve.
        may_write = settings.learning or bool(prepared)
        self.store = store = Store(folder) if may_write or is_data_folder(folder) else None
        self._claim = store and store.claim()
        self._campaigns = Campaigns(store, may_write)
        self.models = ServingModels(self._cache, store, self.setup, folder.absolute())
        self._queue = WorkQueue()
        self._labels: LRUCache[Hashable, dict[Span, str]] = LRUCache(_OPEN_COPIES)
        self.traffic = Traffic()
        self._trials = threading.BoundedSemaphore(MOST_TRIALS)
        self._trial_turn = threading.Lock()
        self._states: StateCache | None = None
        self._intake: Intake | None = None
        self._preparation: Preparation | None = None
        self.learner: Learner | None = None
        if store:
            with suppress(StoreError):  # a full disk must not stop serving
                store.record_setup(self.setup)
        if store and may_write:
            self._states = StateCache(store.states, settings.cache_megabytes)
        if store and settings.learning:
            self._intake = Intake(store, self._campaigns, settings.limits, self.traffic)
        if store and self.setup.is_learning:
            self.learner = Learner(store, self.setup, settings.learn_after, installation)
        if prepared:
            self._preparation = Preparation(
                prepared, settings.limits, self.models, self._states, self._queue
            )

    def predict(self, request: Request) -> Answer:
        deadline = time.monotonic() + self.settings.reading_seconds
        task, sent = request.task, request.documents[0]
        layer = usable_layer(task, parse_types(request.type_system))
        cas = parse_sent(sent, self.settings.limits)
        recognisable = SentText.of(sent.document, cas.text)
        found = self._campaigns.for_predicting(request.address, task.project, recognisable)
        self.traffic.note_prediction(found.name, sent.user, *layers.titles_of(cas))
        states = self._states_for(found, sent.user, recognisable, cas.text)

        def job() -> Answer:
            state = read_state(cas, task, layer)
            if state.is_blind:
                return Answer([], layer, state)
            copy = request.address, task.project, task.layer, sent.user, recognisable.sha256
            self._labels[copy] = state.recall(self._labels.get(copy, {}))
            campaign = self._campaigns.with_model(found, [state.document])
            model = self.models.for_annotator(campaign, sent.user, state.document)
            chain_speakers = campaign.chain_speakers or self.settings.chain_speakers
            text = self._cache.text(model, state.document, chain_speakers, states)
            return Answer(self._suggest(text, cas, task, layer, state, deadline), layer, state)

        key = request.address, task, sent.user, sent.document, cas.text
        return self._queue.submit(key, job).result()

    def annotate(self, document: Document, choice: Scope | str = "") -> Document:
        """A whole document, outside any campaign. The annotators' requests go first."""
        if not self._trials.acquire(blocking=False):
            raise BusyError("Maillon has too many texts waiting. Send yours again in a moment.")
        try:
            progress = Progress(lambda _: self._queue.give_way(TRIAL_PATIENCE), WORDS_AT_A_TIME)
            settings = Settings(chain_speakers=self.settings.chain_speakers)
            with self._trial_turn:
                progress.report(0)
                annotated = self.models.for_trial(choice, document).run(
                    document, settings, progress
                )
        finally:
            self._trials.release()
        if isinstance(choice, Scope):
            annotated.model = f"of {choice}"
        return annotated

    def train(self, request: Request) -> None:
        features = parse_types(request.type_system).get(request.task.layer, {})
        # INCEpTION asks again only of a recommender that trains, but bridging is not learned.
        if self._intake and not (layers.SOURCE in features and _is_for_bridging(request.task)):
            self._intake.take(request)

    def close(self) -> None:
        self._queue.close()
        for background in (self._preparation, self.learner):
            if background:
                background.stop()
        if self._claim:
            self._claim.release()
            self._claim = None

    def _suggest(
        self,
        text: CachedText,
        cas: Cas,
        task: Task,
        layer: RequestedLayer,
        state: AnnotatorState,
        deadline: float,
    ) -> list[Suggestion]:
        asked = task.range and (
            cas.units.to_points(task.range[0]),
            cas.units.to_points(task.range[1]),
        )
        scored_text = text.scored_text
        focus = focus_word(scored_text, state, asked)
        words = scored_text.span_scores.read_around(focus, self._queue.fair_share(deadline))
        extent = Extent(words, asked[1] if asked else len(cas.text))
        found = _suggester(task, layer)(
            AssistedText(scored_text, state.document), extent, text.names, task, state
        ).suggest()
        found = with_notice(found, scored_text, words, cas)
        return fit_to_layer(found, cas, task, state, asked)

    def _states_for(
        self, campaign: Campaign, user: str, sent: SentText, text: str
    ) -> StateCache | None:
        """States go to disk only where erasing can find them, and not for a forgotten text."""
        if self.store and self._states and campaign.name:
            with suppress(StoreError):  # a full disk must not stop suggestions
                if sent.sha256 not in self.store.forgotten(campaign.name):
                    self.store.note_opened(campaign.name, user, sent.document, text)
                    return self._states
        return None


def _suggester(task: Task, layer: RequestedLayer) -> type[Form]:
    if layer.is_relation:
        return BridgingForm if _is_for_bridging(task) else ArcForm
    return EntityForm if task.wants_entities else FeatureForm


def _is_for_bridging(task: Task) -> bool:
    return not layers.is_coreference(task.layer.rpartition(".")[2])
