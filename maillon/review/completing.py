"""A document with the suggestions that nobody has confirmed, each of which stays a prediction."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from glozz_io import Document, Mention
from glozz_io.document import Scheme, set_chains
from glozz_io.scheme.bookkeeping import NEW, new_value
from maillon.review.document_file import State
from maillon.review.suggesting import Suggestion


def with_suggestions(
    state: State, suggestions: Iterable[Suggestion], model: str, scheme: Scheme
) -> Document:
    """They have scores, and lie outside `annotated.ranges`, so no command takes them for work."""
    mentions = {mention.id: mention for mention in state.document.mentions}
    entities = {name: own.entity for name, own in state.work.mentions.items()}
    for found in suggestions:
        if found.id in mentions:
            continue  # a person's mention, whose chain stays open
        spans = state.conversion.units.spans_to_points(found.spans)
        mentions[found.id] = Mention(
            found.id,
            spans,
            found.type,
            found.referring,
            dict(found.features),
            score=found.score,
            chain_score=found.chain_score if found.referring else None,
            entity=state.work.names.get(found.entity or ""),
            doubtful=found.doubtful,
        )
        entities[found.id] = found.entity
    chains: defaultdict[str, list[str]] = defaultdict(list)
    for name, entity in entities.items():
        if entity:
            chains[entity].append(name)
    document = replace(state.document, mentions=list(mentions.values()), model=model)
    set_chains(document, chains.values())
    firsts = {chain[0] for chain in document.chains}
    for mention in document.mentions:
        if mention.score is not None and mention.features and NEW in scheme.features:
            mention.features[NEW] = new_value(mention.id in firsts, mention.type)
    return document
