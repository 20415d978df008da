"""What is left of an edit once the document has had others, so that it can be undone late."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from glozz_io.document import Coverage, Document, Hint, Mention, Rejections, Span, Vote
from glozz_io.editing.edit import Change, Edit
from glozz_io.editing.records import Records
from glozz_io.privacy.seal import without_values_quoting
from glozz_io.text.text_change import TextChange

_OF_A_MENTION = "mentions", "entity_of"


def fitted(edit: Edit, document: Document) -> tuple[Edit, int]:
    """The part that overrules no later work, and how many records it had to leave as they are.

    The document must have the text that the edit was made on.
    """
    records = Records.of(document)
    held = set(_mentions_to_leave(edit, records))
    changes = [c for c in edit.changes if c.table in _OF_A_MENTION and c.key not in held]
    present = dict(records.mentions) | {c.key: c.after for c in changes if c.table == "mentions"}
    left = len(held)
    for change in (own for own in edit.changes if own.table not in _OF_A_MENTION):
        now = getattr(records, change.table).get(change.key)
        if change.table == "relations":
            ends = (change.after.source, change.after.target) if change.after else ()
            if now == change.before and all(present.get(end) for end in ends):
                changes.append(change)
        elif now == change.before:
            changes.append(change)
        elif isinstance(now, list | Rejections):
            changes.append(change._replace(before=now, after=_merged(now, change)))
        else:
            left += 1
    return Edit(changes), left


def shifted(edit: Edit, text: TextChange) -> tuple[Edit, int]:
    """As if made after this correction, but for the mentions whose words it changed, counted."""
    sides = ((c.key, own) for c in edit.changes for own in (c.before, c.after))
    mentions = ((key, own) for key, own in sides if isinstance(own, Mention))
    reworded = {key for key, own in mentions if any(map(text.touches, own.spans))}
    changes = [
        c._replace(before=_moved(c.before, text), after=_moved(c.after, text))
        for c in edit.changes
        if not (c.table in _OF_A_MENTION and c.key in reworded)
    ]
    return Edit(changes), len(reworded)


def without_words(edit: Edit, document: Document, words: set[int]) -> Edit:
    """So that it brings back no label or value which quotes a word with one of these checksums."""
    cleaned = without_values_quoting(edit.apply(document), words)
    return Edit.between(Records.of(document), Records.of(cleaned), TextChange())


def _moved(record: Any, text: TextChange) -> Any:
    def carried(spans: list[Span]) -> list[Span]:
        return list(map(text.carry, spans))

    def is_intact(spans: list[Span]) -> bool:
        return not any(map(text.touches, spans))

    match record:
        case Mention(spans=spans, head=head):
            return replace(record, spans=carried(spans), head=head and text.carry(head))
        case Hint(spans=spans):
            return replace(record, spans=carried(spans))
        case Vote(spans=spans, target=target):
            return replace(record, spans=carried(spans), target=carried(target))
        case Coverage(ranges=ranges):
            return replace(record, ranges=ranges and carried(ranges))
        case Rejections(mentions=mentions, links=links):
            intact = [carried(spans) for spans in mentions if is_intact(spans)]
            return replace(record, mentions=intact, links=carried(links))
        case list():
            kept = (own for own in record if is_intact(getattr(own, "spans", [])))
            return [_moved(own, text) for own in kept]
    return record


def _mentions_to_leave(edit: Edit, records: Records) -> Iterator[str]:
    """Those that have changed, have had their words taken, or have been linked since."""
    changed = {change.key for change in edit.changes if change.table == "mentions"}
    taken = {tuple(m.spans) for name, m in records.mentions.items() if name not in changed}
    unlinked = {
        change.key
        for change in edit.changes
        if change.table == "relations" and records.relations.get(change.key) == change.before
    }
    links = (link for key, link in records.relations.items() if key not in unlinked)
    linked = {end for link in links for end in (link.source, link.target)}
    for table, key, before, after, _ in (c for c in edit.changes if c.table in _OF_A_MENTION):
        has_changed = getattr(records, table).get(key) != before
        has_no_room = table == "mentions" and before is None and tuple(after.spans) in taken
        if has_changed or has_no_room or (after is None and key in linked):
            yield key


def _merged(now: Any, change: Change) -> Any:
    """A list of records, such as the hints, with what the change adds and removes."""

    def merged(own: list[Any], before: list[Any], after: list[Any]) -> list[Any]:
        kept = [record for record in own if record in after or record not in before]
        return kept + [record for record in after if record not in before and record not in kept]

    if isinstance(now, list):
        return merged(now, change.before, change.after)
    states = now, change.before, change.after
    kinds = "mentions", "links", "merges"
    return replace(now, **{k: sorted(merged(*(getattr(s, k) for s in states))) for k in kinds})
