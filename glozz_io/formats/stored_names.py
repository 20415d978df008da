"""The features that stand for what a format has no place for, kept apart from a campaign's own."""

from __future__ import annotations

import re
from dataclasses import replace

from glozz_io.chains.labels import chain_labels
from glozz_io.disk.safe_xml import xml_safe
from glozz_io.document import COREFERENCE_TYPES, Document, Mention, Relation
from glozz_io.formats.omissions import Losses
from glozz_io.messages import N_
from glozz_io.text.escaping import percent_escaped

ENTITY = "ENTITY"
"""An entity's name."""
PREDICTED = "PREDICTED"
"""The values that a model filled in: "GENRE=M NB=SG". On a relation, YES asks for a look."""
YES = "YES"
STATUS, SUGGESTED = "MAILLON_STATUS", "suggested"
"""Whose a mention or a link is. See `work/statuses.py`."""
TYPE = "type"
"""The type of a mention or of a relation, in TEI, TXM, ELAN and CorefUD."""
OWN_TYPE, REFERRING = "MENTION_TYPE", "REFERRING"
"""In Glozz, for the types and the expletives of a scheme that is not ANCOR's."""
EXPLETIVE = "expletive"
"""In ELAN."""
REFERENT = "REF"
"""In Democrat's files, the name that makes mentions one entity."""
NO_REFERENT = ("", "SI")
"""Democrat gives every singleton the name SI."""
PROGRAM, ANONYMOUS = "maillon", "anonymous"
"""In Glozz, the author of what no person made, and of the work of someone who gave no name."""
LAST_MODIFIER, NOBODY = "lastModifier", "n/a"
"""In Glozz, who has changed an item, and what it says until somebody has."""

_OWN = "own_"
_NEEDED = ENTITY, PREDICTED, TYPE, OWN_TYPE, REFERRING, EXPLETIVE, REFERENT
_SET_APART = re.compile(f"(?:{_OWN})+(?:{'|'.join(_NEEDED)})")
_RESERVED = re.compile(r"[%=\s]")


def stored_features(mention: Mention, *needed: str) -> dict[str, str]:
    """`needed` are the names that the format has a use for, besides ENTITY and PREDICTED."""
    predicted = mention.values() if mention.suggested else mention.still_predicted()
    listed = " ".join(
        f"{percent_escaped(name, _RESERVED)}={percent_escaped(value, _RESERVED)}"
        for name, value in predicted.items()
    )
    features = _set_apart(mention.features, (ENTITY, PREDICTED, *needed))
    return features | ({PREDICTED: listed} if listed else {})


def named_features(mention: Mention, *needed: str) -> dict[str, str]:
    return stored_features(mention, *needed) | ({ENTITY: mention.entity} if mention.entity else {})


def referent_features(mention: Mention, label: str | None, *needed: str) -> dict[str, str]:
    """With REF, as Democrat has it. `label` is from `referents`."""
    if label is None and mention.features.get(REFERENT) in NO_REFERENT:
        return stored_features(mention, *needed)
    return stored_features(mention, REFERENT, *needed) | ({REFERENT: label} if label else {})


def relation_features(relation: Relation, *needed: str) -> dict[str, str]:
    features = _set_apart(relation.features, (PREDICTED, *needed))
    if relation.suggested and relation.type not in COREFERENCE_TYPES:  # those follow their mentions
        features[STATUS] = SUGGESTED
    return features | ({PREDICTED: YES} if relation.doubtful else {})


def own_features(stored: dict[str, str]) -> dict[str, str]:
    """Under their own names again, once the reader has taken out the format's."""
    if _OWN not in "".join(stored):
        return stored
    return {
        name.removeprefix(_OWN) if _SET_APART.fullmatch(name) else name: value
        for name, value in stored.items()
    }


def distinct_labels(
    document: Document, losses: Losses, unusable: tuple[str, ...] = ()
) -> dict[str, str]:
    """By mention, for a format in which equal labels are one chain, whatever their spacing."""
    tidied = []
    for mention in document.mentions:
        name = " ".join(xml_safe(mention.entity or "").split())
        tidied.append(replace(mention, entity=name if name and name not in unusable else None))
    labels = chain_labels(replace(document, mentions=tidied))
    if lost := {m.entity for m in document.mentions if m.entity and m.entity != labels.get(m.id)}:
        losses[N_("entity names that would not tell the chains apart")] = len(lost)
    return labels


def referents(document: Document, losses: Losses) -> dict[str, str]:
    """Each mention's REF, but for a singleton that already says that it has none."""
    labels = distinct_labels(document, losses, NO_REFERENT)
    for entity in document.entities:
        is_unnamed_singleton = len(entity.mentions) == 1 and not entity.name
        if is_unnamed_singleton and entity.first.features.get(REFERENT) in NO_REFERENT:
            del labels[entity.first.id]
    return labels


def _set_apart(features: dict[str, str], needed: tuple[str, ...]) -> dict[str, str]:
    return {
        _OWN + name if name in needed or _SET_APART.fullmatch(name) else name: value
        for name, value in features.items()
    }
