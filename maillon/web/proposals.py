"""The suggestions that a document brings with it."""

from __future__ import annotations

from dataclasses import dataclass

from glozz_io import Document, Mention
from glozz_io.text.offsets import Utf16
from maillon.web.tables import key_of


@dataclass(frozen=True)
class Proposal:
    """A predicted mention of the input, with the key of its entity."""

    mention: Mention
    entity: str | None


@dataclass(frozen=True)
class Proposals:
    """The predictions that came with a document."""

    mentions: list[Proposal]
    made_by: str | None = None
    """The model's name, if they are just as it made them."""


def proposals_in(document: Document) -> Proposals:
    units, entities = Utf16(document.text), document.entity_by_mention()
    proposals = []
    for mention in (mention for mention in document.mentions if mention.suggested):
        key = None
        if entity := entities.get(mention.id):
            is_own = not all(member.has_a_models_chain for member in entity.mentions)
            key = entity.id if is_own else key_of(units.spans_to_units(entity.first.spans))
        proposals.append(Proposal(mention, key))
    is_untouched = all(m.suggested and m.score and not m.entity for m in document.mentions)
    return Proposals(proposals, document.model if is_untouched else None)
