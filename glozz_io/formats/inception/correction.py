"""The original that a project's document carries, with what an annotator has made of it."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from glozz_io.chains.heirs import heirs
from glozz_io.disk.source import Source
from glozz_io.document import (
    COREFERENCE_TYPES,
    Coverage,
    Document,
    Mention,
    Span,
    is_within,
    join_touching,
    unused_id,
)
from glozz_io.editing.authorship import has_suggestions, worked_stretches
from glozz_io.editing.draft import Draft
from glozz_io.formats.inception import layers
from glozz_io.formats.inception.feature_names import from_any_layer, on_layer
from glozz_io.formats.inception.original import (
    shown_features,
    shown_links,
    shown_mentions,
    shown_values,
)
from glozz_io.formats.inception.pre_annotation import Edits
from glozz_io.messages import N_
from glozz_io.text.coverage import worked_ranges


def with_corrections(
    original: Document,
    corrected: Document,
    edits: Edits,
    relation_types: dict[Span, str],
    source: Source,
) -> Document:
    """`corrected` is what the layers hold. Outdated types are taken out of `relation_types`."""
    # An annotator may have typed a value that the scheme lacks, and that is no reason to refuse.
    draft = Draft(replace(original, scheme=None), original.scheme)
    mentions = _corrected_mentions(original, corrected, edits)
    _put_mentions(draft, original, corrected, mentions)
    _put_links(draft, original, corrected, mentions, source)
    document = replace(draft.finish().document, scheme=original.scheme)
    document.annotated = _coverage(original, corrected, edits)
    _forget_outdated_types(original, document, relation_types)
    return document


def _corrected_mentions(
    original: Document, corrected: Document, edits: Edits
) -> dict[str, Mention]:
    """By its id in `corrected`, each mention as the original is to have it."""
    before = {tuple(mention.spans): mention for mention in reversed(original.mentions)}
    taken = {mention.id for mention in original.mentions}
    shown = shown_features(original)
    spelt = {from_any_layer(on_layer(name)): name for name in shown} | {n: n for n in shown}
    mentions = {}
    for read in corrected.mentions:
        features = {spelt.get(name, name): value for name, value in read.features.items()}
        if (known := before.pop(tuple(read.spans), None)) is None:
            mentions[read.id] = replace(read, id=unused_id(read.id, taken), features=features)
            continue
        # A referring mention shows the scheme's features, so one that is gone has been cleared.
        clearable = shown if known.referring and read.referring else []
        hidden = {name: x for name, x in known.features.items() if not x or name not in clearable}
        is_edited = read.spans[0] in edits.spans
        mention = replace(
            known,
            type=read.type or known.type,
            referring=read.referring,
            features=hidden | features,
            entity=read.entity,
            chain_unknown=read.chain_unknown,
            metadata=known.metadata | read.metadata,
            doubtful=read.doubtful and not is_edited,
        )
        if is_edited or is_within(read.spans[0], edits.worked):
            mention.suggested = mention.chain_suggested = False
            mention.score = mention.chain_score = None
        mentions[read.id] = known if mention == known else mention
    return mentions


def _put_mentions(
    draft: Draft, original: Document, corrected: Document, mentions: dict[str, Mention]
) -> None:
    """What INCEpTION never showed follows the first of its chain that is still there."""
    entities = corrected.entities
    shared = Counter(
        (earlier, entity.number)
        for entity in entities
        for member in entity.mentions
        if (earlier := draft.entity_of.get(mentions[member.id].id))
    )
    inherited = {number: earlier for earlier, number in heirs(shared).items()}
    standing = {mention.id for mention in mentions.values()}
    shown = standing | {mention.id for mention in shown_mentions(original)}
    for name in shown - standing:
        draft.remove(name)
    for mention in mentions.values():
        draft.put(mention)
    for entity in entities:
        key = inherited.get(entity.number) or draft.new_entity(mentions[entity.first.id].id)
        draft.rename(key, entity.name)
        for member in entity.mentions:
            draft.put(mentions[member.id], key)
    for entity in original.entities:
        mates = (draft.entity_of.get(m.id) for m in entity.mentions if m.id in standing)
        key = next(filter(None, mates), entity.id)
        for hidden in (mention for mention in entity.mentions if mention.id not in shown):
            draft.put(hidden, key)
    for gone in {entity.id for entity in original.entities} - set(draft.entity_of.values()):
        draft.rename(gone, None)


def _put_links(
    draft: Draft,
    original: Document,
    corrected: Document,
    mentions: dict[str, Mention],
    source: Source,
) -> None:
    """The original's, less the arcs that were deleted, and then those that were drawn."""
    arcs = {(mentions[a.source].id, mentions[a.target].id, a.type): a for a in corrected.relations}
    for link in shown_links(original):
        if arcs.pop((link.source, link.target, link.type), None) is None:
            draft.unlink(link.id)
    for (start, end, _), arc in arcs.items():
        draft.link(
            replace(arc, id=unused_id(f"i{arc.id}", draft.relations), source=start, target=end)
        )
    as_read = {id(link) for link in original.relations}
    referred = {mention.id for mention in original.mentions if mention.referring}
    for name, link in list(draft.relations.items()):
        is_drawn = id(link) not in as_read
        ends = [draft.mentions.get(end) for end in (link.source, link.target)]
        has_expletive = any(m and not m.referring and (is_drawn or m.id in referred) for m in ends)
        is_loop = is_drawn and link.source == link.target
        if link.type not in COREFERENCE_TYPES and (has_expletive or is_loop):
            source.warn(
                None,
                N_(
                    'the link "{name}" has an expletive or one mention for ends; left out',
                    name=name,
                ),
            )
            draft.unlink(name)


def _coverage(original: Document, corrected: Document, edits: Edits) -> Coverage:
    """What had been worked through before the project, and what has been since."""
    stated, is_pre_annotated = original.annotated, has_suggestions(original)
    if stated.ranges is None and not is_pre_annotated:
        return corrected.annotated if edits.spans else stated
    before = worked_stretches(original) if stated.ranges is None else stated.ranges
    if before is None:
        return stated
    since = edits.worked if is_pre_annotated else worked_ranges(original.text, edits.spans)
    return (
        Coverage(ranges=join_touching(original.text, before + since))
        if since
        else replace(stated, ranges=before)
    )


def _forget_outdated_types(
    original: Document, document: Document, relation_types: dict[Span, str]
) -> None:
    """The type of a model's relation follows from its chain, and goes when that is corrected."""
    shown = shown_values(original) if has_suggestions(original) else {}
    entities_before = original.entity_by_mention()
    for entity in document.entities:
        for mention in (mention for mention in entity.mentions if mention.id in shown):
            has_moved = entities_before[mention.id].first.id != entity.first.id
            earlier_type = shown[mention.id].get(layers.RELATION_TYPE)
            if has_moved and relation_types.get(mention.spans[0]) == earlier_type:
                relation_types.pop(mention.spans[0], None)
