"""From what is stored to documents that can be learned, one per annotator and text."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from glozz_io import Coverage, Document, MaillonError
from glozz_io.document import is_within, set_chains, without_annotations
from glozz_io.editing.authorship import persons_work
from glozz_io.formats.inception.cas.cas_xmi import parse_xmi
from glozz_io.formats.maillon_json.validation import from_values
from glozz_io.limits import CHECKED_ON_ARRIVAL
from glozz_io.text.coverage import worked_words
from recommender.errors import StoreError
from recommender.inception.annotator_state import AnnotatorState, read_state
from recommender.inception.evident_work import evident_work
from recommender.inception.layer_check import usable_layer
from recommender.inception.type_system import parse_types
from recommender.store.records import StoredDocument


def corrected_documents(
    stored: Iterable[StoredDocument], warn: Callable[[str], None]
) -> list[Document]:
    by_layer: defaultdict[tuple[str, str, str], list[Document]] = defaultdict(list)
    for item in stored:
        try:
            document = stored_document(item)
        except MaillonError as error:
            warn(f"document {item.name} is left out: {error}")
        else:
            work = _with_chain_beginnings(persons_work(document), document)
            by_layer[item.document, item.user, document.text].append(work)
    return [_merge(versions) for versions in by_layer.values()]


def stored_document(
    item: StoredDocument, work: Callable[[AnnotatorState], Document] = AnnotatorState.work
) -> Document:
    if item.task is None:
        return replace(from_values(json.loads(item.content), item.name), id=item.name)
    layer = usable_layer(item.task, parse_types(item.type_system))
    cas = parse_xmi(item.content, item.name, CHECKED_ON_ARRIVAL)
    return work(read_state(cas, item.task, layer))


def teaching_document(layers: list[StoredDocument]) -> Document:
    """One person's stored layers of one document, as the memory of corrections takes them."""
    documents = [persons_work(stored_document(item, evident_work)) for item in layers]
    if not documents:
        raise StoreError("its stored copy is damaged. The next edit stores it again.")
    return _merge([document for document in documents if document.text == documents[0].text])


def confirmed_work(document: Document) -> Document:
    """A person's mentions on the stretches that were worked through, with their chains."""
    work = persons_work(document)
    ranges = work.annotated.ranges
    confirmed = replace(
        without_annotations(work),
        mentions=[m for m in work.mentions if is_within((m.start, m.start + 1), ranges)],
        source={},
        annotated=Coverage(ranges=[(0, len(document.text))] if ranges is None else ranges),
    )
    set_chains(confirmed, work.chains)
    return _with_chain_beginnings(confirmed, document)


def _with_chain_beginnings(work: Document, whole: Document) -> Document:
    """A chain that began outside the work keeps its first mention, or it would seem to be new.

    That mention lies outside the worked stretches, so it teaches nothing else.
    """
    kept = {mention.id: mention for mention in work.mentions}
    beginnings = []
    ties = []
    for entity in whole.entities:
        own = [m.id for m in entity.mentions if m.id in kept and not kept[m.id].chain_unknown]
        if own and entity.first.id not in kept:
            beginnings.append(entity.first)
            ties.append([entity.first.id, own[0]])
    result = replace(work, mentions=[*work.mentions, *beginnings])
    set_chains(result, [*work.chains, *ties])
    return result


def _merge(layers: list[Document]) -> Document:
    """The mentions of the layer that got furthest, with what the other layers say of them."""
    merged, *others = sorted(layers, key=lambda d: (-worked_words(d), not d.annotated.chains))
    on_span = {mention.spans[0]: mention for mention in merged.mentions}
    for other in others:
        ours = {m.id: on_span[m.spans[0]] for m in other.mentions if m.spans[0] in on_span}
        known = [m for m in other.mentions if m.id in ours and not m.chain_unknown]
        for mention in (m for m in other.mentions if m.id in ours):
            ours[mention.id].type = ours[mention.id].type or mention.type
            ours[mention.id].features = mention.features | ours[mention.id].features
        if other.annotated.chains and len(known) > sum(
            not m.chain_unknown for m in merged.mentions
        ):
            for mention in merged.mentions:
                mention.chain_unknown, mention.entity = mention.referring, None
            for mention in known:
                ours[mention.id].chain_unknown, ours[mention.id].entity = False, mention.entity
            merged.annotated, merged.relations = replace(merged.annotated, chains=True), []
            set_chains(merged, [[ours[n].id for n in chain if n in ours] for chain in other.chains])
    return merged
