"""A model's suggestions, kept apart from the work, so that they can be laid over its next state.

A search then shows them at once after an edit, and they hold still while she goes through them.
"""

from __future__ import annotations

import secrets
from dataclasses import replace

from msgspec import Struct, field

from glozz_io.document import Document, Mention, Span, is_within, unused_id
from glozz_io.editing.authorship import persons_work, worked_stretches
from glozz_io.editing.draft import Draft
from glozz_io.editing.records import Records


class Suggestions(Struct):
    """For one document."""

    text: str
    """The hash of the text that they are for."""
    made_after: str
    """It stands for all of the corpus's work, as it was when they were made."""
    model: str | None = None
    mentions: list[tuple[Mention, str | None]] = []
    """Each with its entity's id. Of some, only that entity is suggested."""
    names: dict[str, str] = {}
    token: str = field(default_factory=lambda: secrets.token_hex(8))
    """It tells them from any that are made later."""

    @classmethod
    def of(cls, completed: Document, text: str, made_after: str) -> Suggestions:
        records = Records.of(completed)
        suggested = (mention for mention in completed.mentions if mention.has_a_models_chain)
        mentions = [(mention, records.entity_of.get(mention.id)) for mention in suggested]
        return cls(text, made_after, completed.model, mentions, records.names)

    def over(self, document: Document) -> Document:
        """Less those on which she has decided since."""
        if not self.mentions:
            return document
        work = persons_work(document)
        draft, worked = Draft(work), worked_stretches(work)
        own_at: dict[tuple[Span, ...], Mention] = {tuple(m.spans): m for m in work.mentions}
        rejected = set(map(tuple, work.rejected.mentions))
        hinted = {tuple(hint.spans): hint.entity for hint in work.hints}
        for mention, entity in self.mentions:
            place = tuple(mention.spans)
            entity = hinted.get(place, entity)
            if own := own_at.get(place):
                if own.chain_unknown and entity:
                    draft.put(replace(own, chain_unknown=False, chain_suggested=True), entity)
            elif mention.suggested and place not in rejected and not is_within(place[0], worked):
                draft.put(replace(mention, id=unused_id(mention.id, draft.mentions)), entity)
        named = set(draft.names.values())
        for entity, name in self.names.items():
            if entity not in draft.names and name not in named:
                draft.rename(entity, name)
        draft.set(model=self.model)
        return draft.finish().document
