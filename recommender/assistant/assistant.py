"""The one service that suggests, for `maillon review`, the server and the classifier alike."""

from __future__ import annotations

import math
import threading
import time
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from cachetools import LRUCache

from glozz_io.document import Document, Scheme, Span
from glozz_io.privacy.blind import is_blind
from model.assisting.assisted_text import AssistedText
from model.assisting.completing import with_suggestions
from model.assisting.merges import Merge, likely_merges
from model.assisting.suggesting import Assessment, Suggester
from model.engines.state_cache import StateCache
from model.inference.annotation import Progress
from model.inference.loaded_model import Model
from model.inference.prediction import ScoredText
from model.inference.settings import Settings
from recommender.assistant.forms.entity_names import EntityNames
from recommender.assistant.memories import Memories
from recommender.assistant.model_cache import CachedText, ModelCache
from recommender.assistant.open_document import OpenDocument, Suggested
from recommender.assistant.preparation import Preparation
from recommender.assistant.reading_ahead import ReadingAhead
from recommender.assistant.serving_models import ServingModels
from recommender.assistant.work_queue import WORDS_AT_A_TIME, WorkQueue
from recommender.errors import BusyError, StoreError
from recommender.learning.learner import Learner
from recommender.settings import ServerSettings
from recommender.store.records import Scope, ServerSetup, digest
from recommender.store.store import Store

Result = TypeVar("Result")
OPEN_IN_EDITORS = 4
MOST_TRIALS = 6
"""Whole texts that may wait for their turn. With the queue's requests, they fit the threads."""
TRIAL_PATIENCE = 5.0
"""In seconds. On a server that is never idle, a trial goes on a little after that long."""
WORK_READING_SECONDS = 2.0
"""How long one request may read the work that a text came with. The next one goes on."""


@dataclass
class _InEditor:
    """What is kept of a document between one gesture and the next."""

    model: Model
    cached: CachedText
    suggester: Suggester
    seconds: float = 0.0
    """What the last prediction for all that was read took."""
    is_corrected: bool = False
    """Whether its scores have just changed. The answer then stays near, as after any gesture."""


class Assistant:
    """Any thread may call it. Predictions run one at a time."""

    def __init__(
        self,
        settings: ServerSettings,
        setup: ServerSetup,
        store: Store | None,
        first: Model,
        only: str | None = None,
    ) -> None:
        """`first` stays loaded. It learns INCEpTION's projects, or else `only` that campaign."""
        self.settings = settings
        self.setup = setup
        self.store = store
        self.first = first
        self._queue = WorkQueue()
        self.ahead = ReadingAhead(self._queue)
        self._cache = ModelCache(first, self.ahead)
        self.models = ServingModels(self._cache, store, setup, settings.data_folder.absolute())
        self._in_editors: LRUCache[Hashable, _InEditor] = LRUCache(OPEN_IN_EDITORS)
        self._answering: dict[Hashable, str] = {}
        self._trials = threading.BoundedSemaphore(MOST_TRIALS)
        self._trial_turn = threading.Lock()
        self._states: StateCache | None = None
        self._preparation: Preparation | None = None
        self.learner: Learner | None = None
        if store and settings.may_write:
            self._states = StateCache(store.states, settings.cache_megabytes)
        self.memories = Memories(store if settings.learning else None, self._queue, self._states)
        if store and setup.is_learning:
            self.learner = Learner(store, setup, settings.learn_after, only)
        if prepared := [Path(path) for path in settings.prepare]:
            self._preparation = Preparation(
                prepared, settings.limits, self.models, self._states, self._queue
            )

    def suggest(self, opened: OpenDocument, focus: int, read_on: bool = False) -> Suggested:
        """Near the focus, which is quick. With `read_on`, it reads more and answers for all."""

        def job(kept: _InEditor) -> Suggested:
            self._answering[opened.key] = self._name_of(kept)
            suggester = kept.suggester
            whole = 0, len(opened.document.text)
            is_corrected, kept.is_corrected = kept.is_corrected, False
            if is_corrected:
                suggester.read(focus, lambda: False)
            reads = read_on or not suggester.has_read(focus)
            if reads and suggester.stretch != whole:
                # Predicting grows with the text, and must not take most of the time from reading.
                deadline = time.monotonic() + 2 * kept.seconds
                suggester.read(focus, lambda: not self._queue and time.monotonic() < deadline)
            start, end = suggester.stretch
            horizon = end if reads else suggester.horizon(focus)
            began = time.monotonic()
            mentions = suggester.suggest(horizon)
            if reads:
                kept.seconds = time.monotonic() - began
            is_finished = suggester.stretch == whole and suggester.text.memory is not None
            is_near = horizon < end or is_corrected  # the memory has yet to read the new text
            record = None if is_near else self.memories.record(opened, suggester.text)
            near = suggester.horizon(focus)
            set_aside = [span for span in suggester.set_aside if span[0] < near]
            links, characters = suggester.links(), suggester.characters
            return Suggested(
                (start, horizon),
                mentions,
                links,
                is_finished,
                is_near,
                record,
                set_aside,
                characters,
            )

        nothing = Suggested((0, 0), [], [], is_finished=True)
        return self._for_editor(opened, job, if_blind=nothing, focus=focus)

    def expect(self, documents: Iterable[OpenDocument]) -> None:
        """Those that may be opened next. A large model reads them, when it has nothing else."""
        if self.first.is_large:
            models = ((self._model_for(d), d) for d in documents if not is_blind(d.document))
            self.ahead.expect((m, d.document, self.note_opened(d)) for m, d in models if m.is_large)

    def note_new_page(self, opened: OpenDocument) -> None:
        """She has no passage before her eyes, so a large model may take over from the start."""

        def job() -> None:
            if (kept := self._in_editors.get(opened.key)) and kept.cached.small_until:
                kept.cached.viewers.discard(opened.user)
                del self._in_editors[opened.key]

        if self.first.is_large:
            self._queue.submit(object(), job).result()

    def answering(self, campaign: str, user: str, name: str) -> str:
        """The model whose suggestions the editor shows for that document."""
        return self._answering.get((campaign, user, name), self.first.name)

    def assess(self, opened: OpenDocument, spans: list[Span]) -> Assessment:
        """What the model makes of a mention on these spans."""

        def job(kept: _InEditor) -> Assessment:
            if not kept.suggester.has_read(spans[0][0]):
                kept.suggester.read(spans[0][0], lambda: False)
                kept.suggester.suggest()
            return kept.suggester.assess(spans)

        return self._for_editor(opened, job, if_blind=Assessment())

    def merges(self, opened: OpenDocument) -> list[Merge]:
        return self._for_editor(opened, lambda kept: likely_merges(kept.suggester), if_blind=[])

    def completed(self, opened: OpenDocument) -> Document:
        """The work, with suggestions for all the rest."""

        def job(kept: _InEditor) -> Document:
            return with_suggestions(opened.document, self._name_of(kept), kept.suggester)

        return self._for_editor(opened, job, if_blind=opened.document, seconds=math.inf)

    def suggest_in_form(
        self,
        opened: OpenDocument,
        focus: int,
        form: Callable[[AssistedText, range, EntityNames], Result],
        key: Hashable,
        deadline: float,
    ) -> Result:
        """It reads around the focus until the deadline, and gives `form` the words that are read.

        A waiting call with the same `key` gets this one's result.
        """
        states = self.note_opened(opened)

        def job() -> Result:
            model = self._model_for(opened)
            cached = self._read(opened, model, states)
            self._cache.note_focus(cached, opened.user, focus)
            word = bisect_left(cached.scored_text.view.starts, focus)
            has_time = self._queue.fair_share(deadline)
            is_early = _for_seconds(WORK_READING_SECONDS)
            text = self._assisted(
                opened, model, cached.scored_text, lambda: is_early() or has_time()
            )
            words = cached.scored_text.span_scores.read_around(word, has_time)
            return form(text, words, cached.names)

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

    def note_opened(self, opened: OpenDocument) -> StateCache | None:
        """States go to disk only where erasing can find them, and not for a forgotten text."""
        project, text = opened.campaign.name, opened.document.text
        if self.store and self._states and project:
            with suppress(StoreError):  # a full disk must not stop suggestions
                if digest(text) not in self.store.forgotten(project):
                    self.store.note_opened(project, opened.user, opened.name, text)
                    return self._states
        return None

    def close(self) -> None:
        self.memories.close()
        self._queue.close()
        for background in (self.ahead, self._preparation, self.learner):
            if background:
                background.stop()

    def _assisted(
        self,
        opened: OpenDocument,
        model: Model,
        scored_text: ScoredText,
        has_time: Callable[[], bool],
    ) -> AssistedText:
        """Every suggestion, in every home, is made from what this returns."""
        memory = self.memories.of(opened, model.small, scored_text, has_time)
        return AssistedText(scored_text, opened.document, memory)

    def _model_for(self, opened: OpenDocument) -> Model:
        return self.models.for_annotator(opened.campaign, opened.user, opened.document)

    def _read(
        self,
        opened: OpenDocument,
        model: Model,
        states: StateCache | None,
        earlier: CachedText | None = None,
    ) -> CachedText:
        chain_speakers = (
            self.settings.chain_speakers
            or opened.campaign.chain_speakers
            or bool(opened.scheme and opened.scheme.chain_speakers)
        )
        cached = self._cache.text(model, opened.document, chain_speakers, states, earlier)
        return cached.seen_by(opened.user)

    def _name_of(self, kept: _InEditor) -> str:
        """A version that was learned goes by the model that it started from."""
        is_first = kept.model is self.first
        return kept.cached.answered_by(self.first) if is_first else self.first.small.name

    def _for_editor(
        self,
        opened: OpenDocument,
        job: Callable[[_InEditor], Result],
        if_blind: Result,
        seconds: float = WORK_READING_SECONDS,
        focus: int | None = None,
    ) -> Result:
        if is_blind(opened.document):
            return if_blind
        in_editor = partial(self._in_editor, opened, seconds, focus)
        return self._queue.submit(object(), lambda: job(in_editor())).result()

    def _in_editor(self, opened: OpenDocument, seconds: float, focus: int | None) -> _InEditor:
        model = self._model_for(opened)
        kept = self._in_editors.get(opened.key)
        kept = kept if kept and kept.model is model else None
        if kept and _have_same_wording(kept.suggester.text.document, opened.document):
            cached = kept.cached
        else:
            earlier = kept.cached if kept else None
            cached = self._read(opened, model, self.note_opened(opened), earlier)
        if focus is not None:
            self._cache.note_focus(cached, opened.user, focus)
        text = self._assisted(opened, model, cached.scored_text, _for_seconds(seconds))
        if kept and kept.suggester.scored_text is cached.scored_text:
            kept.suggester.text, kept.suggester.id_at = text, opened.id_at
            return kept
        # The same model would only say the same again, and can follow the person's edits too.
        proposed = None if _is_just_as_made_by(self.first, opened.proposed) else opened.proposed
        suggester = Suggester(text, self._scheme_for(opened, model), proposed, opened.id_at)
        kept = _InEditor(model, cached, suggester, is_corrected=bool(kept))
        self._in_editors[opened.key] = kept
        return kept

    def _scheme_for(self, opened: OpenDocument, model: Model) -> Scheme:
        """Unless it was declared, it grows with what the model learns from the person."""
        base = self.first.small.predictor.scheme
        in_use = opened.document.scheme or opened.scheme or base
        if opened.document.scheme or model is self.first:
            return in_use
        learned = model.small.predictor.scheme
        features = in_use.features | {k: x for k, x in learned.features.items() if x}
        has_new_types = not set(learned.types) <= set(base.types)
        types = learned.types if has_new_types else in_use.types
        return replace(in_use, types=types, features=features)


def _for_seconds(seconds: float) -> Callable[[], bool]:
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() < deadline


def _have_same_wording(one: Document, other: Document) -> bool:
    return (one.text, one.utterances, one.tokens) == (other.text, other.utterances, other.tokens)


def _is_just_as_made_by(model: Model, document: Document | None) -> bool:
    if document is None or document.model != model.name:
        return False
    own_names = {None, *(row.character for row in document.cast)}
    return all(m.suggested and m.score and m.entity in own_names for m in document.mentions)
