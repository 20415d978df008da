"""Carrying a document's original through INCEpTION, whose layers hold only part of it."""

from __future__ import annotations

import base64
import binascii
import re
import zlib

import msgspec

from glozz_io.chains.labels import chain_labels
from glozz_io.chains.relations import first_relations
from glozz_io.disk.safe_xml import xml_safe
from glozz_io.disk.source import Source
from glozz_io.document import COREFERENCE_TYPES, VOTES, Document, Mention, Relation
from glozz_io.errors import FormatError
from glozz_io.formats.inception import layers
from glozz_io.formats.inception.cas.structures import Cas
from glozz_io.formats.inception.feature_names import on_layer
from glozz_io.formats.maillon_json.serialisation import to_json
from glozz_io.formats.maillon_json.validation import from_values
from glozz_io.limits import MEGABYTE, Limits
from glozz_io.messages import N_
from glozz_io.scheme.declaration import SAME_ENTITY, shipped_scheme


def pack(document: Document) -> str:
    return base64.b64encode(zlib.compress(to_json(document).encode())).decode()


def carried_by(cas: Cas) -> str | None:
    return next((item.features.get("data") for item in cas.select(layers.ORIGINAL)), None)


def unpack(packed: str, name: str, limits: Limits) -> Document:
    try:
        data = zlib.decompressobj().decompress(
            base64.b64decode(packed.encode()), limits.megabytes * MEGABYTE
        )
        limits.check_json(name, data)
        values = msgspec.json.decode(data)
    except (binascii.Error, zlib.error, msgspec.DecodeError, RecursionError) as error:
        raise FormatError(
            N_("{name}: the original that it carries is damaged.", name=name)
        ) from error
    return from_values(values, name)


def unpack_for(corrected: Document, packed: str, source: Source) -> Document | None:
    """The original, if it is whole and still has the text of the corrected document."""
    try:
        original = unpack(packed, source.name, source.options.limits)
    except FormatError:
        source.warn(
            None, N_("the original that it carries is damaged or too large; read without it")
        )
        return None
    # TSV does not keep the white space between sentences.
    if _blanked(xml_safe(original.text)) != _blanked(corrected.text):
        source.warn(None, N_("its text is no longer that of its original; read without it"))
        return None
    return original


def _blanked(text: str) -> str:
    return re.sub(r"[\s\u200b-\u200f\ufeff]", " ", text).rstrip()


def shown_features(original: Document) -> list[str]:
    """An original holds its scheme, unless its project dates from when all had the same."""
    return list((original.scheme or shipped_scheme()).features)


def shown_values(document: Document) -> dict[str, dict[str, str]]:
    """By id, the features that each referring mention has on the project's mention layer."""
    # An original holds its labels, unless its project dates from when they followed this rule.
    labels = chain_labels(document, by_first_word=True)
    relations, shown = first_relations(document), {}
    features = shown_features(document)
    has_relation_types = bool((document.scheme or shipped_scheme()).relations.coreference)
    for mention in shown_mentions(document):
        if mention.referring:
            values = {
                layers.ENTITY: None if mention.chain_unknown else labels[mention.id],
                layers.DOUBT: layers.DOUBT_MARK if mention.doubtful else None,
                VOTES: mention.metadata.get(VOTES),
                layers.MENTION_TYPE: mention.type,
                **{on_layer(name): mention.features.get(name) for name in features},
                layers.RELATION_TYPE: relations[mention.id].type
                if mention.id in relations and has_relation_types
                else None,
            }
            shown[mention.id] = {name: xml_safe(value) for name, value in values.items() if value}
    return shown


def shown_mentions(document: Document) -> list[Mention]:
    """A span layer shows one continuous mention on each span; the original keeps the others."""
    first_on = {m.spans[0]: m for m in reversed(document.mentions) if len(m.spans) == 1}
    return list(first_on.values())[::-1]


def shown_links(document: Document) -> list[Relation]:
    """The bridging links that become arcs: one for each pair, since curation drops stacked ones.

    The original keeps the others, and those whose name would join two chains as an arc.
    """
    shown = {mention.id for mention in shown_mentions(document) if mention.referring}
    first_between: dict[tuple[str, str], Relation] = {}
    for link in document.relations:
        joins = link.type in COREFERENCE_TYPES or SAME_ENTITY.fullmatch(link.type.strip())
        if not joins and {link.source, link.target} <= shown:
            first_between.setdefault((link.source, link.target), link)
    return list(first_between.values())
