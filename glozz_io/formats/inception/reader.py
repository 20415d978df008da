"""From a CAS to a Document: choosing the layers that hold coreference, and reading them."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial

from glozz_io.chains.relations import set_relation_types
from glozz_io.disk.source import Source
from glozz_io.document import Coverage, Document, Span, Utterance, unannotated
from glozz_io.editing.authorship import has_suggestions
from glozz_io.formats.building import AnnotationBuilder
from glozz_io.formats.inception import layers, original
from glozz_io.formats.inception.cas.cas_json import parse_cas_json
from glozz_io.formats.inception.cas.cas_tsv import parse_tsv
from glozz_io.formats.inception.cas.cas_xmi import parse_xmi
from glozz_io.formats.inception.cas.structures import Cas
from glozz_io.formats.inception.correction import with_corrections
from glozz_io.formats.inception.layer_choice import span_layer
from glozz_io.formats.inception.layer_reader import LayerReader
from glozz_io.formats.inception.pre_annotation import PreAnnotation
from glozz_io.formats.inception.progress import Progress
from glozz_io.formats.work.record import take_as_finished, take_record
from glozz_io.messages import N_
from glozz_io.text.coverage import all_words, guessed_ranges, worked_words
from glozz_io.text.offsets import require_same_accents
from glozz_io.text.segmentation import segmented

CURATOR = "CURATION_USER"
_BOOKKEEPING = re.compile(
    r"^de\.tudarmstadt\.ukp\.(clarin|inception)|\.metadata\.|\.segmentation\."
)


def parse_cas(source: Source) -> Cas:
    """From any of its three forms."""
    start = source.head.lstrip()[:1]
    if start == "{":
        return parse_cas_json(source)
    if start == "#":
        return parse_tsv(source)
    return parse_xmi(source.text, source.name, source.options.limits)


def read_xmi(source: Source) -> list[Document]:
    return [document_of(parse_xmi(source.text, source.name, source.options.limits), source)]


def read_cas_json(source: Source) -> list[Document]:
    return [document_of(parse_cas_json(source), source)]


def read_tsv(source: Source) -> list[Document]:
    return [document_of(parse_tsv(source), source)]


def document_of(
    cas: Cas, source: Source, imported: Cas | None = None, is_finished: bool = False
) -> Document:
    """`imported` is the document as it went into INCEpTION, with the layers that curation drops.

    A finished one counts whole, unless it is a project's pre-annotation that nobody has touched, or
    Maillon's editor has noted that some of it was left bare and unconfirmed.
    """
    require_same_accents(source.name, cas.text, [token.span for token in cas.select(layers.TOKEN)])
    if progress := Progress.of(cas, partial(source.warn, None)):
        cas = progress.completed(cas)
    began_bare = False
    document = _read_text(cas, source.stem)
    reader = LayerReader(cas, AnnotationBuilder(document, source))
    notes = layers.notes_of(cas) or (layers.notes_of(imported) if imported else {})
    used = _read_annotations(cas, reader, notes, source)
    reader.finish()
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
        message = N_(
            "left out: the layers {unused}. --layer chooses the mention layer",
            unused=", ".join(unused),
        )
        if not source.options.layer and any(map(layers.says_coreference, unused)):
            source.leave_out(None, message)
        else:
            source.note(message)
    packed = original.carried_by(cas) or (imported and original.carried_by(imported))
    if packed and (before := original.unpack_for(document, packed, source)):
        edits = PreAnnotation.shown_in(before).edits(cas, progress)
        document = with_corrections(before, document, edits, reader.relation_types, source)
        is_finished &= bool(edits) or not has_suggestions(before)
        began_bare = not before.mentions
    else:
        take_record(document, {key: value for (key, _), value in notes.items()}, source)
    if not packed and imported is None and _is_our_curation(cas):
        source.warn(
            None,
            N_(
                "curation has dropped the original's timing, markup and ids. To get them back, "
                "export the whole project, and give that ZIP"
            ),
        )
    set_relation_types(document, reader.relation_types)
    if is_finished and (document.mentions or document.annotated.mentions):
        take_as_finished(document)
    if progress and began_bare and not _is_our_curation(cas):
        _take_progress(document, progress, is_finished, source)
    if progress and progress.is_half_saved:
        source.warn(
            None,
            N_(
                "its editor was closed in the middle of a change. Open it in Maillon's editor, "
                "which finishes that change, and export again"
            ),
        )
    return progress.with_decisions(document) if progress else document


def _take_progress(
    document: Document, progress: Progress, is_finished: bool, source: Source
) -> None:
    """Whoever finishes a document stands by what they annotated, with or without confirming it."""
    progress = replace(progress, is_outdated=progress.is_outdated or is_finished)
    ranges = progress.worked(document.text, partial(guessed_ranges, document))
    document.annotated = Coverage(ranges=ranges)
    if is_finished and (left := all_words(document) - worked_words(document)):
        source.warn(
            None,
            N_(
                "is finished, but {left} of its words are in passages that were neither "
                "confirmed nor annotated, and do not count as annotated. Reopen it, and confirm "
                "those passages",
                left=left,
            ),
        )


def _is_our_curation(cas: Cas) -> bool:
    owners = [item.features.get("documentId") for item in cas.select(layers.METADATA)]
    return CURATOR in owners and layers.MENTION in cas.types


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


def _read_annotations(
    cas: Cas, reader: LayerReader, notes: dict[tuple[str, Span], str], source: Source
) -> set[str]:
    """Returns the names of the layers that it used."""
    chains = [name for name in cas.types if "first" in cas.feature_names(name)]
    used = {layers.ORIGINAL, layers.EXPLETIVE, layers.PIECE, layers.TURN, layers.PROGRESS}
    if chains and not source.options.layer:
        for name in chains:
            reader.read_chains(name, notes)
            used |= {name, name.removesuffix("Chain") + "Link"}
    elif chosen := span_layer(cas, source):
        layer, entity = chosen.name, chosen.entity
        reader.read_spans(layer, entity, chosen.kind)
        used.add(layer)
        for feature in chosen.links:
            used |= reader.read_links(layer, feature, is_all=entity is None)
        for name, label in layers.arc_layers(cas, layer).items():
            reader.read_arcs(name, label)
            used.add(name)
            if entity is None and layers.is_coreference(name.rpartition(".")[2]):
                for mention in reader.builder.mentions.values():
                    mention.chain_unknown = False  # among arcs, no arc means a singleton
    reader.read_expletives(layers.EXPLETIVE)
    return used
