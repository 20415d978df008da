"""Maillon as a classifier for inception-external-recommender's `Server`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from glozz_io import UsageError
from glozz_io.formats.inception import layers
from glozz_io.formats.inception.cas.cas_xmi import CasWriter, Value
from model.inference.loaded_model import Model
from model.shipped import Location
from recommender.inception.protocol import CHAINS, FORMS, Request, SentDocument, Task
from recommender.inception.reply import feature_values
from recommender.server.service import Service
from recommender.settings import ServerSettings

CassisCas = Any


class CoreferenceClassifier:
    """`form` is "chains" (entity labels, or arcs on a relation layer) or "mentions" (types)."""

    def __init__(
        self,
        model: Model | Location | None = None,
        data_dir: Location | None = None,
        *,
        form: str = CHAINS,
        learning: bool = True,
        per_annotator: bool = False,
        chain_speakers: bool = False,
    ) -> None:
        if form not in FORMS:
            raise UsageError(f'"{form}" is not a form of suggestion. Choose {" or ".join(FORMS)}.')
        self._form = form
        settings = ServerSettings(
            model,
            data_dir,
            learning=learning,
            per_annotator=per_annotator,
            chain_speakers=chain_speakers,
        )
        self._service = Service(settings)

    @property
    def name(self) -> str:
        """That server trains one classifier of each name at a time, and refuses the others."""
        return type(self).__name__ + ("" if self._form == CHAINS else f"-{self._form}")

    def fit(
        self,
        documents: Iterable[Any],
        layer: str,
        feature: str,
        project_id: object,
        user_id: object,
    ) -> None:
        """Stores what changed and returns. A background process does the learning."""
        if documents := list(documents):
            sent = [
                SentDocument(str(d.document_id), str(d.user_id or user_id), _xmi(d.cas))
                for d in documents
            ]
            task = Task(self._form, str(project_id), layer, feature)
            self._service.train(Request(task, documents[0].cas.typesystem.to_xml(), sent))

    def predict(
        self,
        cas: CassisCas,
        layer: str,
        feature: str,
        project_id: object,
        document_id: object,
        user_id: object,
    ) -> None:
        """Adds the suggestions to `cas`."""
        task = Task(self._form, str(project_id), layer, feature)
        sent = SentDocument(str(document_id), str(user_id), _xmi(cas))
        answer = self._service.predict(Request(task, cas.typesystem.to_xml(), [sent]))
        ends = {}
        if answer.layer.is_relation and answer.suggestions:
            arcs = cas.select(layer)
            linked = [getattr(arc, end) for arc in arcs for end in (layers.SOURCE, layers.TARGET)]
            found = [*filter(None, linked), *cas.select(answer.state.mention_layer)]
            ends = {(mention.begin, mention.end): mention for mention in found}
        annotation = cas.typesystem.get_type(layer)
        for suggestion in answer.suggestions:
            values: dict[str, Any] = feature_values(suggestion, task, answer.layer)
            if suggestion.antecedent:
                values[layers.SOURCE] = ends[suggestion.span]
                values[layers.TARGET] = ends[suggestion.antecedent]
            begin, end = suggestion.antecedent or suggestion.span
            cas.add(annotation(begin=begin, end=end, **values))

    def on_training_request(self, request: Any) -> None:
        self.fit(
            request.documents, request.layer, request.feature, request.project_id, request.user_id
        )

    def on_prediction_request(self, request: Any) -> None:
        ids = request.project_id, request.document_id, request.user_id
        self.predict(request.cas, request.layer, request.feature, *ids)

    def close(self) -> None:
        """Stops the background learning."""
        self._service.close()


def _xmi(cas: CassisCas) -> str:
    """Only what Maillon reads. cassis's own writer refuses control characters in a text."""
    writer = CasWriter(cas.sofa_string or "")
    numbers: dict[int, int] = {}

    def add(item: Any) -> int:
        if id(item) not in numbers:
            values: dict[str, Value] = {}
            for feature in item.type.all_features:
                value = getattr(item, feature.name, None)
                if feature.name in (layers.SOURCE, layers.TARGET) and value is not None:
                    values[feature.name] = add(value)
                elif isinstance(value, str | bool):
                    values[feature.name] = value
            span = item.begin or 0, item.end or 0
            numbers[id(item)] = writer.add(item.type.name, span, values)
        return numbers[id(item)]

    for item in cas.select("uima.tcas.Annotation"):
        if not item.type.name.startswith("uima.") and item.type.name != layers.TOKEN:
            add(item)
    return writer.to_bytes().decode()
