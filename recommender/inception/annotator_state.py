"""What the annotator has done so far in a document, as a Document."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from glozz_io import Document, FormatError, Limits, Utterance
from glozz_io.disk.source import Source
from glozz_io.document import COREFERENCE_TYPES, CastRow, Rejections, Scheme, Span, is_within
from glozz_io.formats.building import AnnotationBuilder
from glozz_io.formats.inception import example, layers, original
from glozz_io.formats.inception.cas.structures import Cas
from glozz_io.formats.inception.layer_reader import LayerReader
from glozz_io.formats.inception.pre_annotation import PreAnnotation
from glozz_io.formats.inception.progress import Progress
from glozz_io.privacy.blind import is_blind
from glozz_io.scheme.declaration import shipped_scheme
from glozz_io.text.coverage import guessed_ranges, worked_ranges
from recommender.inception.layer_check import RequestedLayer
from recommender.inception.protocol import Task

# Only some mentions have arcs, so a worked stretch has longer gaps between them.
LONGEST_GAP_BETWEEN_ARCS = 80


@dataclass
class AnnotatorState:
    """A document as it stands on the annotator's screen."""

    document: Document
    marked: dict[str, Span]
    """Each mention's span as the annotator drew it."""
    mention_layer: str
    undecided: set[str] = field(default_factory=set)
    """The mentions that the annotator drew, or whose label they cleared, and has yet to label."""
    pre_annotation: PreAnnotation | None = None
    untouched: set[str] = field(default_factory=set)
    """The mentions of the pre-annotation that lie outside what was worked through."""
    is_blind: bool = False
    offers_bridging: bool = False
    has_editor: bool = False
    """Whether Maillon made the project, so that its own editor may be the one in use."""
    progress: Progress | None = None
    """What that editor has noted, if it has been used."""
    removed_labels: dict[Span, str] = field(default_factory=dict)
    """What each mention without a label had in an earlier request."""

    @property
    def is_noted(self) -> bool:
        """Whether it is known which passages are confirmed, and what was rejected."""
        return bool(self.progress and not self.progress.is_outdated)

    def work(self) -> Document:
        """The document, saying what is only pre-annotation, and how far the work has got."""
        document = self.document
        mentions = [
            replace(mention, suggested=True) if mention.id in self.untouched else mention
            for mention in document.mentions
        ]
        ranges = document.annotated.ranges
        ranges = guessed_ranges(document) if ranges is None else ranges
        annotated = replace(document.annotated, ranges=ranges)
        return replace(document, mentions=mentions, annotated=annotated)

    def recall(self, earlier: dict[Span, str]) -> dict[Span, str]:
        """Notes what has been removed from those labels. Returns the ones for the next request."""
        mentions = self.document.mentions
        bare = {mention.spans[0] for mention in mentions if not mention.entity}
        self.removed_labels = {span: earlier[span] for span in bare & earlier.keys()}
        return self.removed_labels | {m.spans[0]: m.entity for m in mentions if m.entity}


def read_state(cas: Cas, task: Task, layer: RequestedLayer) -> AnnotatorState:
    imported = _imported(original.carried_by(cas))
    if progress := Progress.of(cas):
        cas = progress.completed(cas)
    if imported.utterances and imported.length == len(cas.text):
        utterances = list(imported.utterances)  # as `maillon project` read them, with its options
    else:
        utterances = layers.read_utterances(cas, ignored=task.layer)
    document = Document(cas.name, cas.text, utterances, scheme=imported.scheme)
    document.cast = [] if imported.is_blind else list(imported.cast)
    reader = LayerReader(cas, AnnotationBuilder(document, Source(cas.name, b"")))
    mention_layer = _attached_layer(cas, task, layer) if layer.is_relation else task.layer
    if layer.is_relation:
        reader.read_spans(mention_layer, layers.ENTITY, layers.MENTION_TYPE)
        reader.read_arcs(task.layer, task.feature)
    elif task.wants_entities:
        reader.read_spans(mention_layer, task.feature, layers.MENTION_TYPE)
    elif task.attribute:
        reader.read_spans(mention_layer, layers.ENTITY, task.feature)
    else:
        reader.read_spans(mention_layer, None, task.feature)
    if not layer.is_relation and (task.wants_entities or task.attribute):
        for name, feature in layers.arc_layers(cas, mention_layer).items():
            reader.read_arcs(name, feature)
    reader.read_expletives(layers.EXPLETIVE)
    reader.finish()
    document.annotated.chains = layer.is_relation or task.wants_entities
    if layer.is_relation:
        _settle_unlinked(document)
    elif task.attribute:
        for mention in document.mentions:
            if mention.type:
                mention.features[task.attribute], mention.type = mention.type, None
    state = AnnotatorState(document, reader.marked, mention_layer)
    state.is_blind = imported.is_blind
    relations = (imported.scheme or shipped_scheme()).relations
    state.offers_bridging = bool(imported.length and relations.bridging)
    if mention_layer != layers.MENTION:
        imported = _Imported()
    state.has_editor = bool(imported.length)
    state.undecided = {
        m.id for m in document.mentions if m.chain_unknown and m.spans[0] not in imported.unlabelled
    }
    if progress and state.has_editor:
        state.progress = progress
        document.cast = progress.recast(document.cast)
        document.rejected = Rejections(progress.rejected, progress.declined_links)
        document.annotated.ranges = progress.worked(cas.text, partial(guessed_ranges, document))
    if imported.pre_annotation:
        state.pre_annotation = imported.pre_annotation
        document.annotated.ranges = worked = imported.pre_annotation.edits(cas, progress).worked
        state.untouched = {m.id for m in document.mentions if not is_within(m.spans[0], worked)}
    return state


def is_untouched(cas: Cas) -> bool:
    """Whether the document holds nothing but what Maillon put there itself."""
    pre_annotation = _imported(original.carried_by(cas)).pre_annotation
    is_as_imported = pre_annotation and not pre_annotation.edits(cas, Progress.of(cas))
    return cas.text == example.TEXT or bool(is_as_imported)


@dataclass(frozen=True)
class _Imported:
    """What a document already had when it went into a project."""

    pre_annotation: PreAnnotation | None = None
    unlabelled: frozenset[Span] = frozenset()
    is_blind: bool = False
    utterances: tuple[Utterance, ...] = ()
    length: int = 0
    scheme: Scheme | None = None
    cast: tuple[CastRow, ...] = ()


@lru_cache(maxsize=32)
def _imported(packed: str | None) -> _Imported:
    if not packed:
        return _Imported()
    try:
        before = original.unpack(packed, "the original", Limits())
    except FormatError:
        return _Imported()  # suggestions need no original; the export's reader says it is damaged
    unlabelled = frozenset(m.spans[0] for m in before.mentions if m.chain_unknown)
    return _Imported(
        PreAnnotation.of(before),
        unlabelled,
        is_blind(before),
        tuple(before.utterances),
        len(before.text),
        before.scheme,
        tuple(before.cast),
    )


def _attached_layer(cas: Cas, task: Task, layer: RequestedLayer) -> str:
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
