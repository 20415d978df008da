"""What the annotator has done so far in a document, as a Document."""

from __future__ import annotations

from dataclasses import dataclass

from glozz_io.building import AnnotationBuilder
from glozz_io.document import COREFERENCE_TYPES, Document, Span, is_within
from glozz_io.source import Source
from glozz_io.uima import layers
from glozz_io.uima.cas import Cas
from model.coverage import worked_ranges
from recommender.inception.layer import Layer
from recommender.inception.protocol import Task

# Only some mentions have arcs, so a worked stretch has longer gaps between them.
LONGEST_GAP_BETWEEN_ARCS = 80


@dataclass
class Work:
    document: Document
    marked: dict[str, Span]
    """Each mention's span as the annotator drew it."""
    mention_layer: str


def read_work(cas: Cas, task: Task, layer: Layer) -> Work:
    document = Document(cas.name, cas.text, layers.read_utterances(cas, ignored=task.layer))
    builder = AnnotationBuilder(document, Source(cas.name, b""))
    reader = layers.LayerReader(cas, builder)
    mention_layer = _attached_layer(cas, task, layer) if layer.is_relation else task.layer
    if layer.is_relation:
        reader.read_spans(mention_layer, layers.ENTITY, layers.MENTION_TYPE)
        reader.read_arcs(task.layer, task.feature)
    elif task.wants_entities:
        reader.read_spans(mention_layer, task.feature, None)
    elif task.attribute:
        reader.read_spans(mention_layer, layers.ENTITY, task.feature)
    else:
        reader.read_spans(mention_layer, None, task.feature)
    reader.read_expletives(layers.EXPLETIVE)
    builder.finish()
    document.annotated.chains = layer.is_relation or task.wants_entities
    if layer.is_relation:
        _settle_unlinked(document)
    elif task.attribute:
        for mention in document.mentions:
            if mention.type:
                mention.features[task.attribute], mention.type = mention.type, None
    return Work(document, reader.marked, mention_layer)


def _attached_layer(cas: Cas, task: Task, layer: Layer) -> str:
    if layer.attached_to:
        return layer.attached_to
    for arc in cas.select(task.layer):
        if end := cas.get(arc.features.get(layers.SOURCE)):
            return end.type
    return layers.likeliest_mention_layer(cas) or layers.MENTION


def _settle_unlinked(document: Document) -> None:
    """A mention without an arc is a singleton only where arcs have been drawn around it."""
    linked = {
        n for r in document.relations if r.type in COREFERENCE_TYPES for n in (r.source, r.target)
    }
    spans = [mention.spans[0] for mention in document.mentions if mention.id in linked]
    ranges = worked_ranges(document.text, spans, LONGEST_GAP_BETWEEN_ARCS)
    for mention in document.mentions:
        if is_within(mention.spans[0], ranges) and "labels" not in mention.metadata:
            mention.chain_unknown = False
