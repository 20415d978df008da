"""A person's work, with suggestions for all the rest."""

from __future__ import annotations

from glozz_io.document import Document, Mention
from glozz_io.editing.authorship import persons_work
from glozz_io.editing.draft import Draft
from model.assisting.assisted_text import AssistedText
from model.assisting.suggesting import Suggester
from model.inference.loaded_model import Model


def with_suggestions(
    document: Document, model: Model, suggester: Suggester | None = None
) -> Document:
    """Each says that it is one. Give a `suggester` that follows this document, if you have one."""
    if suggester is None:
        text = AssistedText(model.predictor.read(document), document)
        suggester = Suggester(text, document.scheme or model.predictor.scheme)
    suggester.read(0, lambda: True)
    draft = Draft(persons_work(document), suggester.scheme)
    for found in suggester.suggest():
        if found.id in draft.mentions:
            continue  # a person's mention, whose chain stays open
        mention = Mention(
            found.id,
            found.spans,
            found.type,
            found.referring,
            dict(found.features),
            score=found.score,
            chain_score=found.chain_score if found.referring else None,
            doubtful=found.doubtful,
            suggested=True,
        )
        draft.put(mention, found.entity)
    draft.set(model=model.name)
    return draft.finish().document
