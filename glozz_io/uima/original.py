"""Carrying a document's original through INCEpTION, whose layers hold only part of it."""

from __future__ import annotations

import base64
import json
import zlib
from dataclasses import replace

from glozz_io.document import COREFERENCE_TYPES, Document, Mention, set_chains
from glozz_io.limits import MEGABYTE
from glozz_io.relations import consistent_relations
from glozz_io.safe_xml import xml_safe
from glozz_io.scheme import MENTION_FEATURES
from glozz_io.serialisation import from_values, to_json
from glozz_io.source import Source


def pack(document: Document) -> str:
    return base64.b64encode(zlib.compress(to_json(document).encode())).decode()


def restore(corrected: Document, packed: str, source: Source) -> Document:
    """The original, with the mentions, chains and bridging links as they were corrected."""
    try:
        limit = source.options.limits.megabytes * MEGABYTE
        values = json.loads(zlib.decompressobj().decompress(base64.b64decode(packed), limit))
    except (ValueError, zlib.error, RecursionError):
        source.warn(None, "the original that it carries is damaged; read without it")
        return corrected
    original = from_values(values, source.name)
    if xml_safe(original.text) != corrected.text:
        source.warn(None, "its text is no longer that of its original; read without it")
        return corrected
    before = {tuple(mention.spans): mention for mention in reversed(original.mentions)}
    taken = {mention.id for mention in original.mentions}
    renamed: dict[str, Mention] = {}
    for mention in corrected.mentions:
        if known := before.pop(tuple(mention.spans), None):
            renamed[mention.id] = replace(
                mention,
                id=known.id,
                type=mention.type or known.type,
                features=_hidden_features(known, mention) | mention.features,
                metadata=known.metadata | mention.metadata,
            )
        else:
            name = mention.id
            while name in taken:
                name += "n"
            renamed[mention.id] = replace(mention, id=name)
    result = replace(original, mentions=list(renamed.values()), annotated=corrected.annotated)
    chains = [[renamed[name].id for name in chain] for chain in corrected.chains]
    set_chains(result, chains + _restore_hidden(original, result))
    bridging = {(r.source, r.target, r.type): r for r in original.relations}
    result.relations = [r for r in original.relations if r.type in COREFERENCE_TYPES]
    shown = {mention.id for mention in shown_mentions(original) if mention.referring}
    result.relations += [
        r
        for r in original.relations
        if r.type not in COREFERENCE_TYPES and {r.source, r.target} - shown
    ]
    for relation in corrected.relations:
        ends = renamed[relation.source].id, renamed[relation.target].id
        moved = replace(relation, id=f"i{relation.id}", source=ends[0], target=ends[1])
        result.relations.append(bridging.get((*ends, relation.type), moved))
    result.relations = consistent_relations(result)
    return result


def _hidden_features(known: Mention, corrected: Mention) -> dict[str, str]:
    """A referring mention shows ANCOR's features, so one that is gone has been cleared."""
    shown = MENTION_FEATURES if known.referring and corrected.referring else {}
    return {name: value for name, value in known.features.items() if not value or name not in shown}


def shown_mentions(document: Document) -> list[Mention]:
    """A span layer shows one continuous mention on each span; the original keeps the others."""
    first_on = {m.spans[0]: m for m in reversed(document.mentions) if len(m.spans) == 1}
    return list(first_on.values())[::-1]


def _restore_hidden(original: Document, result: Document) -> list[list[str]]:
    """Put back what INCEpTION never showed, each in the chain of its first surviving mate."""
    shown = {mention.id for mention in shown_mentions(original)}
    hidden = [mention for mention in original.mentions if mention.id not in shown]
    present = {mention.id for mention in result.mentions if mention.referring}
    result.mentions += hidden
    return [
        [name for name in chain if name not in shown] + [n for n in chain if n in present][:1]
        for chain in original.chains
    ]
