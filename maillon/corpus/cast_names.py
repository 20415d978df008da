"""Keeping the names of a document's entities in step with the cast. No mention changes entity."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from glozz_io.cast.casting import character_by_entity
from glozz_io.cast.rows import Cast, rows_for
from glozz_io.chains.labels import is_made_label
from glozz_io.document import CastRow, Document
from glozz_io.editing.authorship import persons_work
from glozz_io.editing.draft import Draft
from glozz_io.editing.recasting import heir_of
from glozz_io.editing.records import Records

Renamings = Mapping[str, tuple[str | None, str | None]]
"""By the id of an entity, its name before and after."""


def renamings(document: Document, before: Sequence[CastRow], after: Sequence[CastRow]) -> Renamings:
    """A character's entity bears its name. Any other name that a person gave stays."""
    work = persons_work(document)
    old, new, first_names = Cast(before), Cast(after), Records.of(work).names
    names = dict(first_names)
    wordings = {e.id: [work.text_of(mention) for mention in e.mentions] for e in work.entities}
    heirs = {
        entity: heir
        for entity, name in names.items()
        if name in old.numbers and (heir := heir_of(name, wordings.get(entity, []), old, new))
    }
    for entity, heir in heirs.items():
        if heir not in names.values():
            names[entity] = heir
    open_chains = {e.id for e in work.entities if e.first.chain_unknown}
    for entity, character in character_by_entity(work, after).items():
        is_unnamed = entity not in names or is_made_label(names[entity])
        if is_unnamed and entity not in open_chains and character not in names.values():
            names[entity] = character
    return {
        e: (first_names.get(e), name) for e, name in names.items() if first_names.get(e) != name
    }


def with_cast(document: Document, rows: Sequence[CastRow], renamed: Renamings) -> Document:
    """With its part of these rows. It is the same object if nothing changes."""
    if renamed:
        draft = Draft(document)
        for entity, (old, new) in renamed.items():
            if draft.names.get(entity) == old:
                draft.rename(entity, new)
        document = draft.finish().document
    part = rows_for(document, rows)
    return document if part == document.cast else replace(document, cast=part)
