"""All that one gesture or command changed in a document. It applies, inverts and maps places."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from glozz_io.document import Document
from glozz_io.editing.records import Records
from glozz_io.errors import EditError
from glozz_io.messages import N_
from glozz_io.text.text_change import TextChange

_Table = dict[str, Any]


class Change(NamedTuple):
    """One record, before and after. None is no record."""

    table: str
    key: str
    before: Any
    after: Any
    ranks: tuple[int | None, int | None]
    """Its places in the table, so that an undoing gives back the order too."""

    def inverted(self) -> Change:
        return Change(self.table, self.key, self.after, self.before, self.ranks[::-1])


@dataclass(frozen=True)
class Edit:
    """A `Draft` makes one."""

    changes: list[Change]
    text: TextChange = field(default_factory=TextChange)
    """It carries a span of the text before to the text after."""

    @classmethod
    def between(cls, before: Records, after: Records, text: TextChange) -> Edit:
        changes = [
            change
            for name, table in vars(before).items()
            for change in _differences(name, table, getattr(after, name))
        ]
        return cls(changes, text)

    def apply(self, document: Document) -> Document:
        """A new document. Refuses one whose records are no longer what the edit expects."""
        records = Records.of(document)
        for name, table in vars(records).items():
            own = [change for change in self.changes if change.table == name]
            for change in own:
                if table.get(change.key) != change.before:
                    raise _outdated(document, change.key)
            setattr(records, name, _changed(table, own))
        ends = {end for link in records.relations.values() for end in (link.source, link.target)}
        for end in ends - records.mentions.keys():
            raise _outdated(document, end)
        return records.document()

    def inverted(self) -> Edit:
        texts = (change.before for change in self.changes if change[:2] == ("parts", "text"))
        changes = [change.inverted() for change in self.changes]
        return Edit(changes, self.text.inverted(next(texts, "")))


def _differences(name: str, before: _Table, after: _Table) -> Iterator[Change]:
    changed = [key for key, record in before.items() if _differs(record, after.get(key))]
    changed += [key for key in after if key not in before]
    if changed:
        old_ranks = {key: rank for rank, key in enumerate(before)}
        new_ranks = {key: rank for rank, key in enumerate(after)}
        for key in changed:
            ranks = old_ranks.get(key), new_ranks.get(key)
            yield Change(name, key, before.get(key), after.get(key), ranks)


def _differs(old: object, new: object) -> bool:
    """Equal mentions can still differ, in what the parser said of them."""
    return old is not new and (old != new or repr(old) != repr(new))


def _changed(table: _Table, changes: list[Change]) -> _Table:
    keys = {change.key for change in changes}
    items = [item for item in table.items() if item[0] not in keys]
    placed = [(rank, change) for change in changes if (rank := change.ranks[1]) is not None]
    for rank, change in sorted(placed, key=lambda pair: pair[0]):
        items.insert(rank, (change.key, change.after))
    return dict(items)


def _outdated(document: Document, key: str) -> EditError:
    return EditError(
        N_(
            '{document}: "{key}" has changed since this edit. Make the change again.',
            document=document.id,
            key=key,
        )
    )
