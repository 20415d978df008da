"""What a person has made of a document, and what is only suggested."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from glozz_io.chains.labels import is_made_label
from glozz_io.chains.relations import consistent_relations
from glozz_io.document import (
    Coverage,
    Document,
    Hint,
    Mention,
    Rejections,
    Span,
    StoredEntity,
    is_within,
    set_chains,
)
from glozz_io.text.coverage import stopping_point, without_ranges

PERSON, MODEL = "person", "model"
"""Whose annotations a figure counts."""
WHAT_COUNTS = (
    "Only a person's work counts, on the stretches that were worked through, and never a model's "
    'suggestions. Confirm some passages in "maillon review".'
)


def is_predicted(document: Document) -> bool:
    """Whether a model has been through all of the text, and suggested its mentions."""
    has_found_none = bool(document.model) and not document.mentions
    return has_found_none or any(mention.suggested for mention in document.mentions)


def has_suggestions(document: Document) -> bool:
    """Whether any of its mentions, or the chain of any, is a model's."""
    return any(mention.has_a_models_chain for mention in document.mentions)


def worked_stretches(document: Document) -> list[Span] | None:
    """Where a person has marked every mention. None is the whole text."""
    stated = document.annotated
    if not stated.mentions:
        return []
    if stated.ranges is None:
        return [] if is_predicted(document) else None
    suggested = [span for m in document.mentions if m.suggested for span in m.spans]
    return without_ranges(stated.ranges, suggested)


def has_worked_stretch(document: Document) -> bool:
    return worked_stretches(document) != []


def is_plainly_whole(document: Document) -> bool:
    """Whether it reads as a person's work on all of its text, though it gives no ranges."""
    is_whole = bool(document.mentions) and worked_stretches(document) is None
    return is_whole and stopping_point(document) is None


def holds_work(document: Document) -> bool:
    """Whether a person has marked, rejected, confirmed or noted anything in it."""
    has_mentions = not all(mention.suggested for mention in document.mentions)
    has_decisions = bool(document.hints or document.notes) or document.rejected != Rejections()
    return has_mentions or has_decisions or bool(document.annotated.ranges)


def persons_work(document: Document) -> Document:
    """The document without anything that is only suggested. It says how far the work has got."""
    mentions = [_without_suggested_chain(m) for m in document.mentions if not m.suggested]
    relations = [relation for relation in document.relations if not relation.suggested]
    work = replace(document, mentions=mentions, relations=relations)
    if document.annotated.mentions:
        work.annotated = Coverage(True, document.annotated.chains, worked_stretches(document))
    if not any(mention.predicted for mention in mentions):
        work.model = None
    unknown = {mention.id for mention in mentions if mention.chain_unknown}
    set_chains(work, ([name for name in chain if name not in unknown] for chain in document.chains))
    work.relations = consistent_relations(work)
    if has_suggestions(document):
        work.hints = [*document.hints, *_hints_for_names(document)]
        work.stored_entities = _with_the_same_ids(document, work.hints)
    return work


def worked_part(document: Document) -> Document:
    """A person's work on the stretches that they worked through, which is what figures count."""
    work, stretches = persons_work(document), worked_stretches(document)
    work.mentions = [m for m in work.mentions if is_within(m.spans[0], stretches)]
    set_chains(work, work.chains)
    work.relations = consistent_relations(work)
    return work


def confirmed(mention: Mention) -> Mention:
    """As it is once a person agrees with its words and its chain. Its values stay the model's."""
    return replace(
        mention,
        predicted=mention.values() if mention.suggested else mention.predicted,
        suggested=False,
        chain_suggested=False,
        score=None,
        chain_score=None,
        doubtful=False,
    )


def _hints_for_names(document: Document) -> Iterator[Hint]:
    """A model takes names from the cast alone. Any other is work, though suggestions bear it."""
    characters = {row.character for row in document.cast}
    hinted = {hint.entity for hint in document.hints}
    for entity in document.entities:
        is_named = entity.name and not (is_made_label(entity.name) or entity.name in characters)
        is_suggested = all(mention.has_a_models_chain for mention in entity.mentions)
        if is_named and is_suggested and entity.id not in hinted:
            yield Hint(entity.first.spans, entity.id)


def _with_the_same_ids(document: Document, hints: list[Hint]) -> list[StoredEntity]:
    """An entity keeps its id when its suggestions go."""
    stored = [entity for entity in document.stored_entities if entity.mention is None]
    hinted = {hint.entity for hint in hints}
    for entity in document.entities:
        own = next((m.id for m in entity.mentions if not m.has_a_models_chain), None)
        if own and own != entity.id:
            stored.append(StoredEntity(entity.id, own))
        elif not own and entity.name and entity.id in hinted:
            stored.append(StoredEntity(entity.id, name=entity.name))
    return stored


def _without_suggested_chain(mention: Mention) -> Mention:
    if not mention.chain_suggested:
        return mention
    return replace(confirmed(mention), chain_unknown=True, entity=None)
