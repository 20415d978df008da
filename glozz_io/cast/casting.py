"""Which of a document's entities is which character."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from glozz_io.cast.rows import Cast
from glozz_io.document import CastRow, Document


def entity_by_character(
    bearers: Iterable[tuple[str, str]], named: Mapping[str, str]
) -> dict[str, str]:
    """A character is the entity of that name, or else the one with most of its wordings.

    `bearers` gives a character and an entity for each mention that has a wording of the cast.
    `named` gives the entities that bear a character's name. No entity is two characters.
    """
    entities, taken = dict(named), set(named.values())
    for (character, entity), _ in Counter(bearers).most_common():
        if character not in entities and entity not in taken:
            entities[character] = entity
            taken.add(entity)
    return entities


def character_by_entity(document: Document, rows: Sequence[CastRow]) -> dict[str, str]:
    """By the id of each entity that is a character of this cast."""
    cast, entities = Cast(rows), document.entities
    by_size = sorted(entities, key=lambda entity: len(entity.mentions))
    named = {name: e.id for e in by_size if (name := e.name or "") in cast.numbers}
    bearers = (
        (row.character, entity.id)
        for entity in entities
        for mention in entity.mentions
        if (row := cast.row_of(document.text_of(mention))) and row.character
    )
    return {entity: name for name, entity in entity_by_character(bearers, named).items()}
