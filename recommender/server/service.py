"""Predicting and storing corrections, for the HTTP server and the classifier alike."""

from __future__ import annotations

import time
from dataclasses import dataclass
from pathlib import Path

from glozz_io import Document, FormatError, Limits
from glozz_io.toolkit import Cas, parse_xmi
from model.toolkit import Extent, Location, Model, as_model, has_torch
from recommender.errors import RequestError
from recommender.inception.annotator_state import AnnotatorState, is_untouched, read_state
from recommender.inception.arcs import ArcSuggester
from recommender.inception.entities import EntitySuggester
from recommender.inception.feature_values import FeatureSuggester
from recommender.inception.focus import focus_word, with_notice
from recommender.inception.layer_check import Layer, parse_types, usable_layer
from recommender.inception.protocol import Request, SentDocument, Task
from recommender.inception.reply import fit_to_layer
from recommender.inception.suggestions import Suggester, Suggestion
from recommender.learning.learner import PAUSE_SECONDS, Learner
from recommender.learning.store import Scope, Store, default_folder, digest
from recommender.learning.stored_projects import is_data_folder
from recommender.server.model_cache import ModelCache
from recommender.server.work_queue import READING_SECONDS, WorkQueue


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
    ) -> None:
        self.reading_seconds = reading_seconds
        self.per_annotator, self.limits = per_annotator, limits or Limits()
        self.base = as_model(model)
        folder = default_folder() if data_dir is None else Path(data_dir)
        # Without learning nothing is written, but versions that were learned before still serve.
        self.store = Store(folder) if learning or is_data_folder(folder) else None
        self.learner = None
        self.is_storing = learning
        if learning and self.store and has_torch():
            self.learner = Learner(
                self.store, self.base.folder.absolute(), per_annotator, learn_after
            )
        self._cache, self._queue = ModelCache(self.base, self.store), WorkQueue()
        self._untouched: set[str] = set()
        """The hashes of documents that hold no correction, and come again with every edit."""

    def predict(self, request: Request) -> Answer:
        deadline = time.monotonic() + self.reading_seconds
        task, sent = request.task, request.documents[0]
        layer = usable_layer(task, parse_types(request.type_system))
        cas = self._parse(sent)
        scope = Scope(task.project, sent.user if self.per_annotator else "")

        def job() -> Answer:
            state, model = read_state(cas, task, layer), self._cache.model(scope)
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

    def annotate(self, text: str) -> Document:
        return self._queue.submit(text, lambda: self.base.annotate(text)).result()

    def train(self, request: Request) -> None:
        """Stores the documents that changed, which are on disk when this returns."""
        if not self.is_storing or self.store is None:
            return
        parse_types(request.type_system)
        known = self.store.hashes(request.task)
        changed, errors = [], []
        for sent in request.documents:
            sha256 = digest(sent.xmi)
            if known.get((sent.user, sent.document)) != sha256 and sha256 not in self._untouched:
                try:
                    cas = self._parse(sent)
                    cas.select(request.task.layer)
                    if is_untouched(cas):
                        self._untouched.add(sha256)
                        continue
                    # Without an id, its text is what tells one document from another.
                    changed.append(
                        SentDocument(sent.document or digest(cas.text)[:12], sent.user, sent.xmi)
                    )
                except FormatError as error:
                    errors.append(str(error))
        if changed:
            self.store.put(request.task, request.type_system, changed)
        if errors:
            raise RequestError(" ".join(errors[:5]) + " The other documents were stored.")

    def close(self) -> None:
        self._queue.close()
        if self.learner:
            self.learner.stop()

    def _parse(self, sent: SentDocument) -> Cas:
        return parse_xmi(sent.xmi, f"document {sent.document}".strip(), self.limits)


def _suggester(task: Task, layer: Layer) -> type[Suggester]:
    if layer.is_relation:
        return ArcSuggester
    return EntitySuggester if task.wants_entities else FeatureSuggester
