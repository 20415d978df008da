"""INCEpTION's requests as calls of the assistant, for the HTTP server and the classifier alike."""

from __future__ import annotations

import time
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from cachetools import LRUCache

from glozz_io import UsageError
from glozz_io.document import Span
from glozz_io.formats.inception import layers
from model.api import as_model
from model.assisting.assisted_text import AssistedText
from model.inference.prediction import Extent
from recommender.assistant.assistant import Assistant
from recommender.assistant.forms.arcs import ArcForm
from recommender.assistant.forms.bridging_arcs import BridgingForm
from recommender.assistant.forms.entities import EntityForm
from recommender.assistant.forms.entity_names import EntityNames
from recommender.assistant.forms.feature_values import FeatureForm
from recommender.assistant.forms.form import Form
from recommender.assistant.open_document import OpenDocument
from recommender.errors import StoreError
from recommender.inception.annotator_state import AnnotatorState, read_state
from recommender.inception.evident_work import evident_work
from recommender.inception.explanations import ending, with_editors_data, with_ending
from recommender.inception.focus import focus_of, stretch_read
from recommender.inception.layer_check import RequestedLayer, usable_layer
from recommender.inception.protocol import Request, Task
from recommender.inception.reply import fit_to_layer
from recommender.inception.saving import is_for_saving
from recommender.inception.suggestions import Suggestion
from recommender.inception.type_system import parse_types
from recommender.learning.installation import Installation
from recommender.server.campaigns import Campaigns, SentText
from recommender.server.intake import Intake, parse_sent
from recommender.server.traffic import Traffic
from recommender.settings import ServerSettings
from recommender.store.data_folder import is_data_folder
from recommender.store.records import ServerSetup
from recommender.store.store import Store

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
        for path in map(Path, settings.prepare):
            if not path.exists():
                raise UsageError(f"--prepare {path}: no such file or folder. Check the path.")
        first = as_model(settings.model)
        self.model = first if settings.model else None
        """The one that the server was given, if any."""
        self.setup = ServerSetup(
            str(self.model.folder.absolute()) if self.model else "",
            settings.per_annotator,
            settings.learning and Installation().is_possible,
            settings.cache_megabytes,
        )
        # Without learning no text is written, but versions that were learned before still serve.
        has_store = settings.may_write or is_data_folder(settings.data_folder)
        self.store = store = Store(settings.data_folder) if has_store else None
        self._claim = store and store.claim()
        self._campaigns = Campaigns(store, settings.may_write)
        self._labels: LRUCache[Hashable, dict[Span, str]] = LRUCache(_OPEN_COPIES)
        self.traffic = Traffic()
        self._intake: Intake | None = None
        if store:
            with suppress(StoreError):  # a full disk must not stop serving
                store.record_setup(self.setup)
        if store and settings.learning:
            self._intake = Intake(store, self._campaigns, settings.limits, self.traffic)
        self.assistant = Assistant(settings, self.setup, store, first)

    def predict(self, request: Request) -> Answer:
        deadline = time.monotonic() + self.settings.reading_seconds
        task, sent = request.task, request.documents[0]
        layer = usable_layer(task, parse_types(request.type_system))
        cas = parse_sent(sent, self.settings.limits)
        recognisable = SentText.of(sent.document, cas.text)
        found = self._campaigns.for_predicting(request.address, task.project, recognisable)
        self.traffic.note_prediction(found.name, sent.user, *layers.titles_of(cas))
        state = read_state(cas, task, layer)
        opened = OpenDocument(
            evident_work(state),
            found,
            sent.user,
            recognisable.document,
            layer=f"{task.layer} {task.feature}",
        )
        if state.is_blind:
            self.assistant.note_opened(opened)
            return Answer([], layer, state)
        if not found.model:
            opened = replace(opened, campaign=self._campaigns.with_model(found, [state.work()]))
        asked = task.range and cas.units.spans_to_points([task.range])[0]

        def answer(text: AssistedText, words: range, names: EntityNames) -> Answer:
            copy = request.address, task.project, task.layer, sent.user, recognisable.sha256
            self._labels[copy] = state.recall(self._labels.get(copy, {}))
            extent = Extent(words, asked[1] if asked else len(cas.text))
            form = _form_for(task, layer)(text, extent, names, task, state)
            suggestions = form.suggest()
            read = stretch_read(text.scored_text, words, cas)
            if state.has_editor and task.wants_entities and not layer.is_relation:
                record = self.assistant.memories.record(opened, text)
                suggestions = with_editors_data(
                    suggestions, read, record, form.briefing, opened.name, cas.units
                )
            elif notice := ending(read):
                suggestions = [with_ending(suggestion, notice) for suggestion in suggestions]
            return Answer(fit_to_layer(suggestions, cas, task, state, asked), layer, state)

        key = request.address, task, sent.user, sent.document, cas.text
        return self.assistant.suggest_in_form(opened, focus_of(state, asked), answer, key, deadline)

    def train(self, request: Request) -> None:
        # INCEpTION asks again only of a recommender that trains, even if it has nothing to learn.
        if is_for_saving(request.task):
            return
        features = parse_types(request.type_system).get(request.task.layer, {})
        if self._intake and not (layers.SOURCE in features and _is_for_bridging(request.task)):
            self._intake.take(request)

    def close(self) -> None:
        self.assistant.close()
        if self._claim:
            self._claim.release()
            self._claim = None


def _form_for(task: Task, layer: RequestedLayer) -> type[Form]:
    if layer.is_relation:
        return BridgingForm if _is_for_bridging(task) else ArcForm
    return EntityForm if task.wants_entities else FeatureForm


def _is_for_bridging(task: Task) -> bool:
    return not layers.is_coreference(task.layer.rpartition(".")[2])
