"""A document as tables of records, which is how an edit sees it."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, fields, replace
from typing import Any

from glozz_io.document import Document, Mention, Relation, StoredEntity, mention_order, unused_id

_IN_TABLES = {"mentions", "chains", "stored_entities", "relations"}


@dataclass
class Records:
    """Each table maps a key to a record. A record is replaced, and never changed in place."""

    mentions: dict[str, Mention]
    entity_of: dict[str, str]
    """By the id of each referring mention, that of its entity."""
    names: dict[str, str]
    """By the id of an entity."""
    relations: dict[str, Relation]
    parts: dict[str, Any]
    """The document's other fields."""

    @classmethod
    def of(cls, document: Document) -> Records:
        entities = document.entities
        entity_of = {mention.id: entity.id for entity in entities for mention in entity.mentions}
        taken = set(entity_of.values())
        for mention in document.mentions:
            if mention.referring and mention.id not in entity_of:  # a program need not list it
                entity_of[mention.id] = unused_id(mention.id, taken)
                taken.add(entity_of[mention.id])
        names = {stored.id: stored.name for stored in document.stored_entities if stored.name}
        names |= {entity.id: name for entity in entities if (name := entity.name)}
        relations: dict[str, Relation] = {}
        for relation in document.relations:
            relations[unused_id(relation.id, relations)] = relation
        others = (field.name for field in fields(document) if field.name not in _IN_TABLES)
        parts = {name: getattr(document, name) for name in others}
        mentions = {mention.id: mention for mention in document.mentions}
        return cls(mentions, entity_of, names, relations, parts)

    def copy(self) -> Records:
        return replace(self, **{name: dict(table) for name, table in vars(self).items()})

    def document(self) -> Document:
        mentions = sorted(self.mentions.values(), key=mention_order)
        chains: defaultdict[str, list[str]] = defaultdict(list)
        for mention in mentions:
            if mention.referring:
                chains[self.entity_of[mention.id]].append(mention.id)
        stored = [StoredEntity(key, chain[0]) for key, chain in chains.items() if key != chain[0]]
        unmarked = sorted(self.names.keys() - chains.keys())
        stored += [StoredEntity(key, name=self.names[key]) for key in unmarked]
        return Document(
            **self.parts,
            mentions=mentions,
            chains=list(chains.values()),
            stored_entities=stored,
            relations=list(self.relations.values()),
        )
