"""UIMA XMI. Writes INCEpTION's built-in chain layer; reads chains from every kind of layer."""

from __future__ import annotations

import re
import unicodedata

from glozz_io.building import AnnotationBuilder
from glozz_io.document import Document, Utterance, unannotated
from glozz_io.losses import Part, Written, losses_of
from glozz_io.offsets import RECOMPOSED, form_counted
from glozz_io.relations import set_relation_types
from glozz_io.safe_xml import FORBIDDEN
from glozz_io.scheme import MENTION_FEATURES
from glozz_io.segmentation import segmented, split_lines
from glozz_io.source import Source
from glozz_io.uima import layers, original
from glozz_io.uima.cas import Cas, CasWriter
from glozz_io.uima.text import write_text

_ENTITY_FEATURE = re.compile("entit|cha[iî]n|cluster|^ref$|r[eé]f[eé]rent$|coref", re.IGNORECASE)
_COMPANION = re.compile("_(score|score_explanation|auto_accept|correction.*)$|^inception_")
_BOOKKEEPING = re.compile(
    r"^de\.tudarmstadt\.ukp\.(clarin|inception)|\.metadata\.|\.segmentation\."
)


def read(source: Source) -> list[Document]:
    cas = Cas(source.text, source.name, source.options.limits)
    if form := form_counted(cas.text, [token.span for token in cas.select(layers.TOKEN)]):
        source.warn(None, RECOMPOSED)
        cas.set_text(unicodedata.normalize(form, cas.text))
    document = _read_text(cas, source.stem)
    builder = AnnotationBuilder(document, source)
    reader = layers.LayerReader(cas, builder)
    used = _read_annotations(cas, reader, source)
    builder.finish()
    if not document.mentions:
        document.annotated = unannotated()
    elif all(mention.chain_unknown or not mention.referring for mention in document.mentions):
        document.annotated.chains = False
    unused = [
        name
        for name in cas.types
        if name not in used
        and not _BOOKKEEPING.search(name)
        and not layers.speaker_feature(cas, name)
    ]
    if unused:
        source.note(f"left out: the layers {', '.join(unused)}. --layer chooses the mention layer")
    for carried in cas.select(layers.ORIGINAL)[:1]:
        document = original.restore(document, carried.features.get("data", ""), source)
    set_relation_types(document, reader.relation_types)
    return [document]


def _read_text(cas: Cas, name: str) -> Document:
    utterances = layers.read_utterances(cas)
    if not any(utterance.speaker for utterance in utterances):
        utterances = [Utterance(*span) for span in _apart(cas, layers.SENTENCE)] or utterances
    document = segmented(name, cas.text, utterances)
    if tokens := _apart(cas, layers.TOKEN):
        spoken = bytearray(len(cas.text))
        for utterance in document.utterances:
            spoken[utterance.start : utterance.end] = b"\1" * (utterance.end - utterance.start)
        document.tokens = [token for token in tokens if spoken[token[0]]]
    return document


def _apart(cas: Cas, layer: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for start, end in (item.span for item in cas.select(layer)):
        if start < end and (not spans or spans[-1][1] <= start):
            spans.append((start, end))
    return spans


def _read_annotations(cas: Cas, reader: layers.LayerReader, source: Source) -> set[str]:
    """Returns the names of the layers that it used."""
    features = {
        name: [feature for feature in cas.feature_names(name) if not _COMPANION.search(feature)]
        for name in cas.types
    }
    arcs = [n for n in cas.types if layers.SOURCE in features[n] and not n.startswith(layers.DKPRO)]
    chains = [name for name in cas.types if "first" in features[name]]
    used = {layers.ORIGINAL, layers.EXPLETIVE}
    if chains and not source.options.layer:
        for name in chains:
            reader.read_chains(name)
            used |= {name, name.removesuffix("Chain") + "Link"}
    elif chosen := _span_layer(cas, features, arcs, source):
        layer, entity, kind = chosen
        reader.read_spans(layer, entity, kind)
        used.add(layer)
        for name in arcs:
            end = cas.get(next((a.features.get(layers.SOURCE) for a in cas.select(name)), None))
            if end is None or end.type == layer:
                label = next(
                    (f for f in features[name] if f not in (layers.SOURCE, layers.TARGET)), None
                )
                is_bridging = not layers.is_coreference(name.rpartition(".")[2])
                reader.read_arcs(name, label, is_bridging)
                used.add(name)
                if not is_bridging and entity is None:
                    for mention in reader.builder.mentions.values():
                        mention.chain_unknown = False  # among arcs, no arc means a singleton
    reader.read_expletives(layers.EXPLETIVE)
    return used


def _span_layer(
    cas: Cas, features: dict[str, list[str]], arcs: list[str], source: Source
) -> tuple[str, str | None, str | None] | None:
    """The mention layer, its entity feature and its type feature."""
    asked, _, asked_feature = (source.options.layer or "").partition(":")
    named = (name for name in cas.types if asked in (name, name.rpartition(".")[2]))
    layer = next(named, None) if asked else layers.likeliest_mention_layer(cas)
    if layer is None:
        if asked:
            source.note(f"has no annotation on the layer {asked}")
        return None
    items = cas.select(layer)
    values = {
        name: {item.features.get(name) for item in items} - {None, ""} for name in features[layer]
    }
    kinds = [
        n for n in values if n == layers.MENTION_TYPE or (values[n] and values[n] <= {"N", "PR"})
    ]
    others = [name for name in values if name not in (*kinds, layers.RELATION_TYPE)]
    others = [name for name in others if name.upper() not in MENTION_FEATURES]
    entity = asked_feature or next((name for name in others if _ENTITY_FEATURE.search(name)), None)
    if entity is None and others:
        numbered = [
            name for name in others if any(re.search(r" #\d+$", v or "") for v in values[name])
        ]
        # With arcs, or with labels that few and that common, the feature is a type.
        is_type = (
            bool(arcs) or len(values[others[0]]) * 10 < len(items) or "type" in others[0].lower()
        )
        if numbered or not is_type:
            entity = (numbered or others)[0]
        else:
            kinds.append(others[0])
        source.note(
            f"read {layer}:{entity or others[0]} as {'entities' if entity else 'mention types'}. "
            "--layer NAME:FEATURE names the feature that holds entities"
        )
    return layer, entity, next(iter(kinds), None)


def write(document: Document) -> Written:
    """Only built-in types, so that any INCEpTION project imports the file as it is."""
    kept = {Part.TYPES}
    if [u.speaker for u in split_lines(document.text)] == [u.speaker for u in document.utterances]:
        kept.add(Part.SPEAKERS)
    losses = losses_of(document, kept)
    if forbidden := len(FORBIDDEN.findall(document.text)):
        losses["control characters"] = forbidden
    cas = CasWriter(document.text)
    write_text(cas, document)
    continuous = {mention.id: mention for mention in document.mentions if len(mention.spans) == 1}
    for chain in document.chains:
        links = [continuous[name] for name in chain if name in continuous]
        first = cas.next_id
        for mention in links:
            following = None if mention is links[-1] else cas.next_id + 1
            cas.add(
                layers.LINK, mention.spans[0], {"next": following, "referenceType": mention.type}
            )
        if links:
            cas.add(layers.CHAIN, None, {"first": first})
    return Written({".xmi": cas.to_bytes()}, losses)
