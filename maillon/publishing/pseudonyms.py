"""A document with its names replaced everywhere, and with nothing hidden in it."""

from __future__ import annotations

import re
from dataclasses import replace

from glozz_io import Document, Mention, Relation
from glozz_io.chains.labels import is_made_label
from glozz_io.document import Scheme, Utterance, set_chains
from glozz_io.editing.draft import Draft
from glozz_io.messages import N_
from glozz_io.text.segmentation import with_tokens
from glozz_io.text.text_change import TextChange
from maillon.publishing.cast import PublicCast
from maillon.publishing.search import Search


def pseudonymised(original: Document, search: Search, cast: PublicCast | None = None) -> Document:
    """`cast` is that of its corpus, if it is not alone."""
    cast = cast or PublicCast([original], search)
    document = with_tokens(cast.with_telling_names(original))
    search.begin(document)
    change = search.in_text()
    draft = Draft(document)
    draft.set(utterances=_joined_where_cut(document.utterances, change))
    draft.replace_text(change)
    document = draft.finish().document
    labels = _new_labels(document, search, cast, has_new_words=bool(change))
    published = _public_part(document, search, labels)
    return replace(published, cast=cast.rows(original, published))


def _joined_where_cut(utterances: list[Utterance], change: TextChange) -> list[Utterance]:
    """Two lines become one where a name was cut between them."""
    joined: list[Utterance] = []
    for turn in utterances:
        start, _ = change.carry((turn.start, turn.end))
        if joined and start < change.carry((joined[-1].start, joined[-1].end))[1]:
            joined[-1] = replace(joined[-1], end=turn.end, end_time=turn.end_time)
        else:
            joined.append(turn)
    return joined


def _public_part(document: Document, search: Search, labels: dict[str, str]) -> Document:
    """Only what is named here goes out: no source, author, note, vote, hint or rejection."""
    ids = _new_ids([mention.id for mention in document.mentions], search)
    links = _new_ids([relation.id for relation in document.relations], search)

    def mention_of(old: Mention) -> Mention:
        return replace(
            old,
            id=ids[old.id],
            type=old.type and search.term(old.type),
            entity=labels.get(old.entity or ""),
            features=_values(old.features, search),
            predicted=_values(old.predicted, search),
            metadata={},
        )

    def relation_of(old: Relation) -> Relation:
        return replace(
            old,
            id=links[old.id],
            type=search.term(old.type),
            source=ids[old.source],
            target=ids[old.target],
            features=_values(old.features, search),
            metadata={},
        )

    result = Document(
        search.identifier(document.id, N_("its id")),
        document.text,
        [
            replace(turn, speaker=turn.speaker and search.speaker(turn.speaker))
            for turn in document.utterances
        ],
        document.tokens,
        list(map(mention_of, document.mentions)),
        relations=list(map(relation_of, document.relations)),
        annotated=document.annotated,
        model=document.model and search.identifier(document.model, N_("its model")),
        scheme=document.scheme and _new_scheme(document.scheme, search),
    )
    set_chains(result, [[ids[name] for name in chain] for chain in document.chains])
    return result


def _new_scheme(scheme: Scheme, search: Search) -> Scheme:
    def lists(features: dict[str, list[str]]) -> dict[str, list[str]]:
        return {
            search.term(name): list(dict.fromkeys(search.value(name, value) for value in values))
            for name, values in features.items()
        }

    return replace(
        scheme,
        types=list(map(search.term, scheme.types)),
        features=lists(scheme.features),
        relations=replace(scheme.relations, other=list(map(search.term, scheme.relations.other))),
        relation_features=lists(scheme.relation_features),
    )


def _values(features: dict[str, str], search: Search) -> dict[str, str]:
    return {search.term(name): search.value(name, value) for name, value in features.items()}


def _new_labels(
    document: Document, search: Search, cast: PublicCast, has_new_words: bool
) -> dict[str, str]:
    wordings: dict[str, list[str]] = {}
    for mention in document.mentions:
        # Maillon's own labels have a word and its place, so it makes them again.
        if mention.entity and not (has_new_words and is_made_label(mention.entity)):
            wordings.setdefault(mention.entity, []).append(document.text_of(mention))
    renamed = {label: cast.names[label] for label in wordings if label in cast.names}
    others = (label for label in wordings if label not in cast.names)
    renamed |= {label: search.label(label, " ".join(wordings[label])) for label in others}
    return _distinct(renamed)


def _new_ids(old: list[str], search: Search) -> dict[str, str]:
    return _distinct({name: re.sub(r"\s", "-", search.identifier(name, "an id")) for name in old})


def _distinct(renamed: dict[str, str]) -> dict[str, str]:
    """Two people may both become X. Their entities must not become one."""
    taken = set(renamed)
    distinct = {}
    for old, new in renamed.items():
        while new != old and new in taken:
            new += "_"
        taken.add(new)
        distinct[old] = new
    return distinct
