"""Carrying a document's original through INCEpTION, whose layers hold only part of it."""

from __future__ import annotations

import base64
import binascii
import re
import zlib
from dataclasses import replace

import msgspec

from glozz_io.chains.labels import chain_labels
from glozz_io.chains.relations import as_confirmed_by_source, consistent_relations, first_relations
from glozz_io.disk.safe_xml import xml_safe
from glozz_io.disk.source import Source
from glozz_io.document import COREFERENCE_TYPES, VOTES, Document, Mention, Relation, set_chains
from glozz_io.errors import FormatError
from glozz_io.formats.inception import layers
from glozz_io.formats.inception.cas.structures import Cas
from glozz_io.formats.inception.feature_names import from_any_layer, on_layer
from glozz_io.formats.maillon_json.serialisation import to_json
from glozz_io.formats.maillon_json.validation import from_values
from glozz_io.limits import MEGABYTE, Limits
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
        raise FormatError(f"{name}: the original that it carries is damaged.") from error
    return from_values(values, name)


def unpack_for(corrected: Document, packed: str, source: Source) -> Document | None:
    """The original, if it is whole and still has the text of the corrected document."""
    try:
        original = unpack(packed, source.name, source.options.limits)
    except FormatError:
        source.warn(None, "the original that it carries is damaged or too large; read without it")
        return None
    # TSV does not keep the white space between sentences.
    if _blanked(xml_safe(original.text)) != _blanked(corrected.text):
        source.warn(None, "its text is no longer that of its original; read without it")
        return None
    return original


def _blanked(text: str) -> str:
    return re.sub(r"[\s\u200b-\u200f\ufeff]", " ", text).rstrip()


def restore(corrected: Document, original: Document) -> Document:
    """The original, with the mentions, chains and bridging links as they were corrected."""
    before = {tuple(mention.spans): mention for mention in reversed(original.mentions)}
    taken = {mention.id for mention in original.mentions}
    renamed: dict[str, Mention] = {}
    shown = shown_features(original)
    spelt = {from_any_layer(on_layer(name)): name for name in shown} | {n: n for n in shown}
    for mention in corrected.mentions:
        mention.features = {spelt.get(name, name): x for name, x in mention.features.items()}
        if known := before.pop(tuple(mention.spans), None):
            renamed[mention.id] = replace(
                mention,
                id=known.id,
                type=mention.type or known.type,
                features=_hidden_features(known, mention, original) | mention.features,
                metadata=known.metadata | mention.metadata,
                predicted=dict(known.predicted),
            )
        else:
            name = mention.id
            while name in taken:
                name += "n"
            renamed[mention.id] = replace(mention, id=name)
    result = replace(original, mentions=list(renamed.values()), annotated=corrected.annotated)
    chains = [[renamed[name].id for name in chain] for chain in corrected.chains]
    set_chains(result, chains + _restore_hidden(original, result))
    result.relations = _restore_relations(original, corrected, renamed)
    result.relations = as_confirmed_by_source(result, consistent_relations(result))
    return result


def _restore_relations(
    original: Document, corrected: Document, renamed: dict[str, Mention]
) -> list[Relation]:
    """The original's, less the arcs that were deleted, and then those that were drawn."""
    arcs = {
        (renamed[arc.source].id, renamed[arc.target].id, arc.type): arc
        for arc in corrected.relations
    }
    shown = {id(link) for link in shown_links(original)}
    kept = [
        relation
        for relation in original.relations
        if id(relation) not in shown
        or arcs.pop((relation.source, relation.target, relation.type), None) is not None
    ]
    return kept + [
        replace(arc, id=f"i{arc.id}", source=source, target=target)
        for (source, target, _), arc in arcs.items()
    ]


def _hidden_features(known: Mention, corrected: Mention, original: Document) -> dict[str, str]:
    """A referring mention shows the scheme's features, so one that is gone has been cleared."""
    shown = shown_features(original) if known.referring and corrected.referring else []
    return {name: value for name, value in known.features.items() if not value or name not in shown}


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


def _restore_hidden(original: Document, result: Document) -> list[list[str]]:
    """Put back what INCEpTION never showed, each in the chain of its first surviving mate."""
    shown = {mention.id for mention in (*shown_mentions(original), *result.mentions)}
    hidden = [mention for mention in original.mentions if mention.id not in shown]
    present = {mention.id for mention in result.mentions if mention.referring}
    result.mentions += hidden
    return [
        [name for name in chain if name not in shown] + [n for n in chain if n in present][:1]
        for chain in original.chains
    ]
