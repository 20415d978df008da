"""What follows from the chains, and is brought up to date after each edit."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace

from glozz_io.chains.relations import complete_relations, consistent_relations, is_pronoun
from glozz_io.document import COREFERENCE_TYPES, Document, Mention, Relation, Scheme
from glozz_io.scheme.bookkeeping import NEW, new_value

_UNKNOWN = "UNK"


def with_new(
    document: Document, mention: Mention, scheme: Scheme, is_first: bool, has_moved: bool
) -> Mention:
    """A person's value stands, unless the mention has moved to or from the head of a chain."""
    present = mention.features.get(NEW)
    if present is None:
        from_model = mention.features if mention.suggested else mention.predicted
        is_models = NEW in scheme.features and not scheme.features.keys().isdisjoint(from_model)
    else:
        is_models = mention.suggested or NEW in mention.still_predicted()
    if not is_models and not (has_moved and present not in (None, _UNKNOWN)):
        return mention
    value = new_value(is_first, _kind_of(document, mention))
    if value == present:
        return mention
    is_marked = is_models and not mention.suggested
    predicted = mention.predicted | {NEW: value} if is_marked else mention.predicted
    return replace(mention, features=mention.features | {NEW: value}, predicted=predicted)


def relations_of(document: Document, completes: bool, settled: Container[str]) -> list[Relation]:
    """Those that the chains leave standing. `settled` has the mentions that were just confirmed.

    A suggested link makes a doubt of its mention, so whoever settles that doubt has seen the link.
    """
    mentions = {mention.id: mention for mention in document.mentions}
    relations = complete_relations(document) if completes else consistent_relations(document)
    for rank, link in enumerate(relations):
        source, target = mentions[link.source], mentions[link.target]
        if link.type in COREFERENCE_TYPES:
            is_suggested = source.has_a_models_chain or target.suggested
        else:
            is_suggested = link.suggested and (link.source not in settled or target.suggested)
        if is_suggested and not link.suggested:
            relations[rank] = replace(link, suggested=True)
        elif link.suggested and not is_suggested:
            relations[rank] = replace(link, suggested=False, doubtful=False, score=None)
    return relations


def _kind_of(document: Document, mention: Mention) -> str | None:
    """N or PR, whatever the scheme's own types are."""
    if mention.type in ("N", "PR"):
        return mention.type
    return "PR" if is_pronoun(document, mention) else "N"
