"""What is left of an edit once the document has had others, so that it can be undone late."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from glozz_io.document import Document, Rejections
from glozz_io.editing.edit import Change, Edit
from glozz_io.editing.records import Records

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
