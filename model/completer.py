"""Completing partly annotated documents, with what their work and that of others teaches."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from glozz_io.document import Document, Scheme
from glozz_io.scheme.usage import scheme_of
from glozz_io.text.resemblance import are_alike, sketch_of
from glozz_io.text.segmentation import with_tokens
from model.annotator import Annotator
from model.assisting.assisted_text import AssistedText
from model.assisting.completing import has_nothing_to_add, with_suggestions, work_so_far
from model.assisting.examples import ExampleDocument
from model.assisting.suggesting import Suggester
from model.choice import model_for_kind, model_shown_by
from model.inference.annotation import Progress, read_through, with_bridging
from model.inference.loaded_model import Model
from model.memory import Lesson, Memory


class Completer:
    """For one corpus. Several threads may use it."""

    def __init__(self, annotator: Annotator, examples: Sequence[ExampleDocument]) -> None:
        self._annotator, self._examples = annotator, examples
        self._shown = model_shown_by(example.work for example in examples)
        self._lessons: dict[tuple[Model, str], Lesson] = {}
        self._lock = threading.Lock()
        self._memory = cache(lambda model, _thread: Memory(model.sha256))
        self._usual_scheme = cache(self._scheme_of_examples)

    def annotate(self, document: Document, progress: Progress | None = None) -> Document:
        """A finished or a blind document comes back as it is."""
        if has_nothing_to_add(document):
            return document
        work, settings = work_so_far(with_tokens(document)), self._annotator.settings
        name = model_shown_by([work]) or self._shown or model_for_kind(work)
        model = self._annotator.model_named(name)
        scored_text = model.predictor_for(work, settings).read(work)
        read_through(scored_text, progress)
        sketch = sketch_of(work.text)
        others = (e for e in self._examples if not are_alike(e.sketch, sketch))
        lessons = (self._lesson(model, example) for example in others)
        memory = self._memory(model, threading.get_ident())
        text = AssistedText(scored_text, work, memory.open(scored_text, "", work.text, lessons))
        suggester = Suggester(text, work.scheme or scheme_of([work], self._usual_scheme(model)))
        result = with_suggestions(work, model.name, suggester)
        if settings.bridging:
            return with_bridging(result, scored_text, suggester.scheme, from_suggestions=True)
        return result

    def _lesson(self, model: Model, example: ExampleDocument) -> Lesson:
        with self._lock:
            if (model, example.key) not in self._lessons:
                self._lessons[model, example.key] = example.lesson(model.predictor, model.sha256)
            return self._lessons[model, example.key]

    def _scheme_of_examples(self, model: Model) -> Scheme:
        works = (replace(example.work, scheme=None) for example in self._examples)
        return scheme_of(works, model.predictor.scheme)
