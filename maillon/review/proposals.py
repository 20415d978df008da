"""Telling a person's annotations from a model's, in a document that comes to be reviewed.

A model's are set aside, and shown as suggestions. The input file keeps them.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from glozz_io.scheme.predictions import predicted_mentions
from glozz_io.scheme.review_notes import REVIEW

from glozz_io import Coverage, Document, Mention
from glozz_io.document import set_chains
from glozz_io.scheme.relations import consistent_relations
from glozz_io.text.coverage import stopping_point
from glozz_io.text.offsets import Utf16
from maillon.review.work import key_of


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


def set_apart(document: Document) -> tuple[Document, Proposals]:
    """The document with a person's work alone, and all the rest."""
    predicted = {mention.id for mention in predicted_mentions(document)}
    own = replace(document, mentions=[_own(m) for m in document.mentions if m.id not in predicted])
    if predicted:
        set_chains(own, document.chains)
        own.relations = consistent_relations(own)
    if any(mention.chain_unknown for mention in own.mentions):
        set_chains(own, _known_chains(own))
    own.annotated = _coverage(document, own)
    units, entities = Utf16(document.text), document.entity_by_mention()
    proposals = []
    for mention in (mention for mention in document.mentions if mention.id in predicted):
        members = entities[mention.id].mentions if mention.referring else []
        firsts = [member for member in members if member.id not in predicted] or members
        key = key_of(units.spans_to_units(firsts[0].spans)) if firsts else None
        proposals.append(Proposal(mention, key))
    is_untouched = all(m.score is not None and not m.entity for m in document.mentions)
    if not own.mentions:
        own.model = None
    return own, Proposals(proposals, document.model if is_untouched else None)


def _own(mention: Mention) -> Mention:
    """`annotate --keep-mentions` leaves a person's mention with a predicted chain."""
    if mention.score is None and mention.chain_score is not None:
        return replace(mention, chain_unknown=True, chain_score=None, doubtful=False)
    return mention


def _known_chains(document: Document) -> list[list[str]]:
    return [[m.id for m in entity.mentions if not m.chain_unknown] for entity in document.entities]


def _coverage(document: Document, own: Document) -> Coverage:
    stated = document.annotated
    if stated.mentions and (stated.ranges is not None or REVIEW in document.source):
        return stated
    if not own.mentions or len(own.mentions) < len(document.mentions):
        return Coverage(ranges=[])
    end = stopping_point(own)
    return Coverage(chains=stated.chains, ranges=None if end is None else [(0, end)])
