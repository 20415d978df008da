"""What a document has settled, which a model has to take as it is."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from glozz_io.document import Document, Mention, Span
from glozz_io.editing.authorship import worked_stretches
from model.inference.prediction import GivenMention

IdAt = Callable[[Sequence[Span]], str]
"""The id of the entity that a suggestion on these spans would begin."""


def plain_id(spans: Sequence[Span]) -> str:
    return ",".join(f"{start}-{end}" for start, end in spans)


def suggestion_id(spans: Sequence[Span], id_at: IdAt) -> str:
    return f"m{id_at(spans)}"


@dataclass(frozen=True)
class Proposal:
    """A suggested mention that came with a file, and the id of its entity."""

    mention: Mention
    entity: str | None


@dataclass(frozen=True)
class SettledMention:
    """A person's mention, a suggestion whose entity they chose, or a proposal."""

    id: str
    given: GivenMention
    is_complete: bool = False
    """Whether it is a person's, entity and all, so that there is nothing left to suggest."""
    proposal: Proposal | None = None


def proposals_in(document: Document, id_at: IdAt) -> list[Proposal]:
    entity_ids: dict[str, str] = {}
    for entity in document.entities:
        is_own = not all(member.has_a_models_chain for member in entity.mentions)
        entity_id = entity.id if is_own or entity.name else id_at(entity.first.spans)
        entity_ids |= {member.id: entity_id for member in entity.mentions}
    return [Proposal(m, entity_ids.get(m.id)) for m in document.mentions if m.suggested]


def named_entities(document: Document, proposals: Sequence[Proposal]) -> dict[str, str]:
    """By its name, the id of each entity that has one."""
    proposed = {name: p.entity for p in proposals if (name := p.mention.entity) and p.entity}
    stored = {entity.name: entity.id for entity in document.stored_entities if entity.name}
    is_named = any(mention.entity for mention in document.mentions)
    own = {name: e.id for e in (document.entities if is_named else ()) if (name := e.name)}
    return proposed | stored | own


def open_places(document: Document) -> Callable[[Sequence[Span]], bool]:
    """Whether a suggestion may stand on some spans: not if they were worked through or rejected."""
    worked = worked_stretches(document)
    worked = [(0, len(document.text))] if worked is None else worked
    starts = [start for start, _ in worked]
    rejected = set(map(tuple, document.rejected.mentions))

    def is_open(spans: Sequence[Span]) -> bool:
        rank = bisect_right(starts, spans[0][0]) - 1
        is_worked = rank >= 0 and spans[0][0] < worked[rank][1]
        return not is_worked and tuple(spans) not in rejected

    return is_open


def settled_mentions(
    document: Document,
    proposals: list[Proposal],
    is_open: Callable[[Sequence[Span]], bool],
    id_at: IdAt,
) -> Iterator[SettledMention]:
    entities = document.entity_by_mention()
    hinted = {tuple(hint.spans): hint.entity for hint in document.hints}
    own = [mention for mention in document.mentions if not mention.suggested]
    for mention in own:
        is_complete = not (mention.referring and mention.lacks_a_persons_chain)
        entity = hinted.get(tuple(mention.spans))
        if is_complete:
            entity = entities[mention.id].id if mention.id in entities else None
        given = GivenMention(mention.spans, entity, mention.referring)
        yield SettledMention(mention.id, given, is_complete)
    places = {tuple(mention.spans) for mention in own}
    ids = {mention.id for mention in own}
    others: list[tuple[Sequence[Span], str | None, Proposal | None]] = [
        *((proposal.mention.spans, proposal.entity, proposal) for proposal in proposals),
        *((hint.spans, hint.entity, None) for hint in document.hints),
    ]
    for spans, entity, proposal in others:
        place = tuple(spans)
        if place in places or not is_open(spans):
            continue
        places.add(place)
        entity = hinted.get(place, entity)
        if (name := suggestion_id(spans, id_at)) not in ids:
            yield SettledMention(name, GivenMention(spans, entity, bool(entity)), False, proposal)
