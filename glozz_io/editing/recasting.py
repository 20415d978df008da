"""Giving a document another cast than the one that its entities were named after."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from glozz_io.cast.rows import Cast, rows_for
from glozz_io.document import CastRow, Document
from glozz_io.editing.draft import Draft


def recast(document: Document, rows: Sequence[CastRow]) -> Document:
    """A model's chains follow their characters. A person's at most change their names."""
    old, new = Cast(document.cast), Cast(rows)
    gone = old.numbers.keys() - new.numbers.keys()
    if renamed := [entity for entity in document.entities if gone and entity.name in gone]:
        draft, by_name = Draft(document), {entity.name: entity.id for entity in document.entities}
        # A person's first, so that hers is the one that others join.
        for entity in sorted(renamed, key=lambda e: all(m.has_a_models_chain for m in e.mentions)):
            wordings = [document.text_of(mention) for mention in entity.mentions]
            heir = heir_of(entity.name or "", wordings, old, new)
            if heir and by_name.setdefault(heir, entity.id) == entity.id:
                draft.rename(entity.id, heir)
            elif all(mention.has_a_models_chain for mention in entity.mentions):
                draft.rename(entity.id, None)
                for mention in entity.mentions if heir else ():
                    draft.put(mention, by_name[heir])
        document = draft.finish().document
    return replace(document, cast=rows_for(document, rows))


def heir_of(name: str, wordings: list[str], old: Cast, new: Cast) -> str | None:
    """The character that has taken most of the wordings which this one had."""
    if name in new.numbers:
        return None
    had = [words for words in wordings if (row := old.row_of(words)) and row.character == name]
    had = had or [row.wording for row in old.rows.values() if row.character == name]
    heirs = Counter(row.character for words in had if (row := new.row_of(words)) and row.character)
    return heirs.most_common(1)[0][0] if heirs else None
