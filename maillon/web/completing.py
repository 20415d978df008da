"""A document with the suggestions that nobody has confirmed, each of which says so."""

from __future__ import annotations

from collections.abc import Iterable

from glozz_io import Document, Mention
from glozz_io.document import Scheme
from glozz_io.editing.authorship import persons_work
from glozz_io.editing.draft import Draft
from maillon.corpus.document_file import State
from maillon.web.suggesting import Suggestion


def with_suggestions(
    state: State, suggestions: Iterable[Suggestion], model: str, scheme: Scheme
) -> Document:
    draft = Draft(persons_work(state.document), scheme)
    for found in suggestions:
        if found.id in draft.mentions:
            continue  # a person's mention, whose chain stays open
        mention = Mention(
            found.id,
            state.passages.units.spans_to_points(found.spans),
            found.type,
            found.referring,
            dict(found.features),
            score=found.score,
            chain_score=found.chain_score if found.referring else None,
            doubtful=found.doubtful,
            suggested=True,
        )
        draft.put(mention, found.entity)
    draft.set(model=model)
    return draft.finish().document
