"""The model's side of a review: which model answers, and what each page has yet to be told."""

from __future__ import annotations

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from cachetools import LRUCache
from msgspec import Struct

from glozz_io import Document
from glozz_io.disk.data_home import default_folder
from glozz_io.document import Scheme, Span
from glozz_io.privacy.blind import is_blind
from maillon.corpus.corpus import Corpus, Entry
from maillon.corpus.document_file import State
from maillon.web.completing import with_suggestions
from maillon.web.learning import USER, Learning, campaign_of
from maillon.web.merges import Merge, likely_merges
from maillon.web.proposals import proposals_in
from maillon.web.suggesting import Opinion, SuggestedLink, Suggester, Suggestion
from model.api import load
from model.engines.state_cache import StateCache
from model.inference.loaded_model import Model
from model.shipped import locate
from recommender.assistant.model_cache import ModelCache
from recommender.assistant.serving_models import ServingModels
from recommender.assistant.work_queue import WorkQueue
from recommender.errors import StoreError
from recommender.inception.address import CHOSEN_BY_MAILLON
from recommender.learning.base_models import base_models, deposit
from recommender.learning.serving import serving
from recommender.settings import ServerSettings
from recommender.store.records import Scope, ServerSetup, digest
from recommender.store.store import Store

Result = TypeVar("Result")
OPEN_DOCUMENTS = 4


class Question(Struct):
    """A page's request for suggestions."""

    focus: int
    since: str = ""
    """The `token` of the last answer that it got."""
    read_on: bool = False
    """False after an edit, whose answer covers only what is near the focus, to be quick."""


class Answer(Struct):
    """How the suggestions differ from those of the answer before, or else all of them."""

    token: str
    is_whole: bool
    changed: list[Suggestion]
    removed: list[str]
    read: list[Span]
    """The stretches whose suggestions the page has been given."""
    is_finished: bool
    """Whether the model has read all that it is going to. It reads nothing of a blind document."""
    is_near: bool = False
    """Whether the suggestions far past the focus have yet to follow."""
    links: list[SuggestedLink] = []


@dataclass
class _Open:
    """A document that a page shows."""

    text: str
    model: Model | None = None
    suggester: Suggester | None = None
    token: str = ""
    sent: dict[str, Suggestion] = field(default_factory=dict)
    links: list[SuggestedLink] = field(default_factory=list)
    read: list[Span] = field(default_factory=list)
    seconds: float = 0.0
    """What the last prediction took."""


class Assistant:
    """One model for the whole folder, since conventions must not vary inside it."""

    def __init__(self, corpus: Corpus, settings: ServerSettings, fitting: str) -> None:
        data_folder = Path(settings.data_dir or default_folder())
        given = locate(settings.model) if isinstance(settings.model, str | Path) else None
        model = deposit(given, data_folder) if given else CHOSEN_BY_MAILLON + fitting
        self._settings = settings
        self._setup = setup = ServerSetup(per_annotator=False)
        self._store = store = Store(data_folder)
        self._campaign = campaign = campaign_of(corpus, store, model, is_given=bool(given))
        self._cache = ModelCache(load(base_models(campaign, setup, store.folder)[0]))
        self._models = ServingModels(self._cache, store, setup, store.folder)
        self._states = StateCache(store.states, settings.cache_megabytes)
        self._queue = WorkQueue()
        self._open: LRUCache[str, _Open] = LRUCache(OPEN_DOCUMENTS)
        self.learning = Learning(corpus, store, campaign, settings) if settings.learning else None
        self.base = self._cache.first.name
        self.project = campaign.name
        self._usage = corpus.usage
        self.scheme = self._usage.scheme(self._cache.first.predictor.scheme)

    def status(self) -> dict[str, object]:
        version, activity = 0, "off"
        with suppress(StoreError):  # the work is in its own files, whatever ails the data folder
            version = serving(self._store, Scope(self.project), self._setup).number
            activity = self.learning.activity() if self.learning else activity
        return {"base": self.base, "version": version, "learning": activity}

    def suggest(self, entry: Entry, question: Question) -> Answer:
        return self._in_turn(lambda: self._suggest(entry, entry.file.state(), question))

    def opinion(self, entry: Entry, spans: list[Span]) -> Opinion:
        def job() -> Opinion:
            suggester = self._ready(entry, spans[0][0])
            return suggester.opinion(spans) if suggester else Opinion(None, {}, 1.0, [])

        return self._in_turn(job)

    def merges(self, entry: Entry) -> list[Merge]:
        def job() -> list[Merge]:
            suggester = self._opened(entry, entry.file.state()).suggester
            return likely_merges(suggester) if suggester else []

        return self._in_turn(job)

    def completed(self, entry: Entry) -> Document:
        """The work, with suggestions for all the rest."""

        def job() -> Document:
            state = entry.file.state()
            opened = self._opened(entry, state)
            if opened.suggester is None:
                return state.document
            opened.suggester.read(0, lambda: True)
            found = opened.suggester.suggest(state, opened.suggester.stretch[1])
            return with_suggestions(state, found.values(), self.base, self.scheme)

        return self._in_turn(job)

    def close(self) -> None:
        self._queue.close()
        if self.learning:
            self.learning.stop()

    def _in_turn(self, job: Callable[[], Result]) -> Result:
        return self._queue.submit(object(), job).result()

    def _ready(self, entry: Entry, focus: int) -> Suggester | None:
        state = entry.file.state()
        suggester = self._opened(entry, state).suggester
        if suggester and not suggester.has_read(focus):
            suggester.read(focus, lambda: False)
            suggester.suggest(state, suggester.stretch[1])
        return suggester

    def _suggest(self, entry: Entry, state: State, question: Question) -> Answer:
        opened, whole = self._opened(entry, state), (0, state.passages.units.length)
        if (suggester := opened.suggester) is None:
            return Answer("", True, [], [], read=[], is_finished=True)
        reads = question.read_on or not suggester.has_read(question.focus)
        if reads and suggester.stretch != whole:
            # Predicting grows with the text, and must not take most of the time from reading it.
            deadline = time.monotonic() + 2 * opened.seconds
            suggester.read(question.focus, lambda: not self._queue and time.monotonic() < deadline)
        (start, end), began = suggester.stretch, time.monotonic()
        horizon = end if reads else suggester.horizon(question.focus)
        found = suggester.suggest(state, horizon)
        if reads:
            opened.seconds = time.monotonic() - began
        # Elsewhere, what was suggested before stands until this model gets that far.
        elsewhere = {k: s for k, s in opened.sent.items() if not start <= s.spans[0][0] < horizon}
        found = elsewhere | found
        far = [link for link in opened.links if not start <= link.source[0] < horizon]
        opened.links = far + suggester.links()
        is_whole = not opened.token or question.since != opened.token
        known = {} if is_whole else opened.sent
        opened.token, opened.sent = secrets.token_hex(4), found
        opened.read = _joined([*opened.read, (start, horizon)])
        changed = [suggestion for key, suggestion in found.items() if known.get(key) != suggestion]
        removed = list(known.keys() - found.keys())
        is_finished = suggester.stretch == whole
        return Answer(
            opened.token,
            is_whole,
            changed,
            removed,
            opened.read,
            is_finished,
            horizon < end,
            opened.links,
        )

    def _opened(self, entry: Entry, state: State) -> _Open:
        document = state.document
        if entry.id not in self._open or self._open[entry.id].text != document.text:
            self._open[entry.id] = _Open(document.text)
        opened = self._open[entry.id]
        if is_blind(document):
            return opened
        model = self._models.for_annotator(self._campaign, USER, document)
        if model is not opened.model:
            states = self._states_for(entry.id, document.text)
            chains_speakers = self._settings.chain_speakers or self.scheme.chain_speakers
            predictor = replace(model.predictor, cache=states, chains_speakers=chains_speakers)
            # The same model would only say the same again, and can follow the person's edits too.
            brought = proposals_in(entry.proposed or Document("", ""))
            proposals = [] if brought.made_by == self.base else brought.mentions
            opened.model = model
            opened.suggester = Suggester(
                predictor.read(document), state.passages.units, proposals, self._scheme_for(model)
            )
        return opened

    def _scheme_for(self, model: Model) -> Scheme:
        """Unless it was declared, it grows with what the model learns from the person."""
        if self._usage.is_declared or model is self._cache.first:
            return self.scheme
        learned = model.predictor.scheme
        features = self.scheme.features | {k: x for k, x in learned.features.items() if x}
        is_new = not set(learned.types) <= set(self._cache.first.predictor.scheme.types)
        types = learned.types if is_new else self.scheme.types
        return replace(self.scheme, types=types, features=features)

    def _states_for(self, name: str, text: str) -> StateCache | None:
        """States go to disk only where erasing can find them, and not for a forgotten text."""
        with suppress(StoreError):
            if self.learning and digest(text) not in self._store.forgotten(self.project):
                self._store.note_opened(self.project, USER, name, text)
                return self._states
        return None


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return joined
