"""A person's work on one document, in the tables that the editor changes.

The editor sends steps. A step is all that one gesture changed: each record, before and after. A
step whose records are no longer what it expects is refused, and so is one that contradicts other
records, so a second tab can overwrite nothing. Offsets count UTF-16 units, as in the browser.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Sequence
from itertools import pairwise
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from glozz_io.document import Span
from recommender.errors import RequestError

Spans = Annotated[list[Span], Meta(min_length=1)]


class OwnMention(Struct):
    """One that a person has drawn, mended or confirmed."""

    spans: Spans
    entity: str | None
    """The key of its entity. None for an expletive, and until a chain is chosen."""
    referring: bool
    type: str | None
    features: dict[str, str]
    predicted: dict[str, str]
    doubtful: bool
    votes: str


class Link(Struct):
    """A bridging link, or any other that joins no chains."""

    type: str
    source: str
    target: str


class Hint(Struct):
    """A suggestion whose entity a person has settled, as by a merge. It is still a suggestion."""

    spans: Spans
    entity: str


class Work(Struct):
    """Each table maps a key to a record."""

    mentions: dict[str, OwnMention] = {}
    links: dict[str, Link] = {}
    names: dict[str, str] = {}
    """By entity."""
    hints: dict[str, Hint] = {}
    """By the id of the suggestion."""
    rejected: dict[str, bool] = {}
    """By `key_of` its spans."""
    apart: dict[str, bool] = {}
    """The merges that were proposed and declined."""
    confirmed: dict[str, bool] = {}
    """By the number of the passage."""


Change = tuple[str, str, Any, Any]
"""A table, a key, and the record before and after. None is no record."""
Step = list[Change]
_RECORDS: dict[str, type] = {"mentions": OwnMention, "links": Link, "names": str, "hints": Hint}


def key_of(spans: list[Span]) -> str:
    return ",".join(f"{start}-{end}" for start, end in spans)


def without_new(values: dict[str, str]) -> dict[str, str]:
    """ANCOR's NEW follows from the chains, so it is no part of the work. Saving fills it in."""
    return {name: value for name, value in values.items() if name != "NEW"}


def typed(step: Step, length: int, passages: Container[str]) -> Step:
    """The same step with its records checked, for a text of that length."""
    checked: Step = []
    for table, key, *values in step:
        if table not in Work.__struct_fields__ or (table == "confirmed" and key not in passages):
            raise RequestError(f'This document has no "{table}" {key}. Reload the page.')
        try:
            before, after = (msgspec.convert(x, _RECORDS.get(table, bool) | None) for x in values)
        except msgspec.ValidationError as error:
            raise RequestError(f"{table} {key}: {error}. Reload the page.") from error
        if isinstance(after, OwnMention | Hint):
            check_spans(after.spans, length)
        checked.append((table, key, before, after))
    return checked


def check_spans(spans: list[Span], length: int) -> None:
    is_inside = all(0 <= start < end <= length for start, end in spans)
    if not is_inside or any(before[1] > after[0] for before, after in pairwise(spans)):
        raise RequestError(f"{key_of(spans)} is no place in this text. Reload the page.")


def with_steps(
    work: Work, steps: list[Step], needed_entities: Sequence[list[str]], first: Work
) -> tuple[Work, list[int]]:
    """A copy with each step that fits, and the ranks of those that did not.

    `needed_entities` lists, by step, those that its author took to be in the work already.
    `first` is the work as it was read. Mentions that shared a place there may do so again.
    """
    outcome = {(table, key): after for step in steps for table, key, _, after in step}
    if all(getattr(work, table).get(key) == after for (table, key), after in outcome.items()):
        return work, []  # sent again, since the answer was lost
    draft = _Draft(work, first)
    needs = dict(enumerate(needed_entities))
    taken = [draft.has_entities(needs.get(n, [])) and draft.take(s) for n, s in enumerate(steps)]
    return draft.work, [rank for rank, is_taken in enumerate(taken) if not is_taken]


class _Draft:
    """A copy of the work, which takes one step at a time."""

    def __init__(self, work: Work, first: Work) -> None:
        self.work = Work(*map(dict, msgspec.structs.astuple(work)))
        self._first = first
        self._mentions_at: defaultdict[str, set[str]] = defaultdict(set)
        for name, mention in work.mentions.items():
            self._mentions_at[key_of(mention.spans)].add(name)

    def has_entities(self, entities: list[str]) -> bool:
        """False if another tab has merged one of them away."""
        tables = self.work.mentions, self.work.hints
        return set(entities) <= {record.entity for table in tables for record in table.values()}

    def take(self, step: Step) -> bool:
        present = [getattr(self.work, table).get(key) for table, key, _, _ in step]
        if any(record not in change[2:] for record, change in zip(present, step, strict=True)):
            return False
        for table, key, _, after in step:
            self._set(table, key, after)
        ends = (end for link in self.work.links.values() for end in (link.source, link.target))
        stands = all(self._stands(table, key, after) for table, key, _, after in step)
        is_sound = stands and all(end in self.work.mentions for end in ends)
        if not is_sound:
            for (table, key, _, _), record in zip(step, present, strict=True):
                self._set(table, key, record)
        return is_sound

    def _set(self, table: str, key: str, record: object) -> None:
        records = getattr(self.work, table)
        if isinstance(old := records.get(key), OwnMention):
            self._mentions_at[key_of(old.spans)].discard(key)
        if isinstance(record, OwnMention):
            self._mentions_at[key_of(record.spans)].add(key)
        if record is None:
            records.pop(key, None)
        else:
            records[key] = record

    def _stands(self, table: str, key: str, record: object) -> bool:
        """False if another tab has decided otherwise about the same words."""
        if isinstance(record, OwnMention):
            place = key_of(record.spans)
            return place not in self.work.rejected and not self._is_crowded(place)
        if isinstance(record, Hint):
            own = self.work.mentions.get(key)
            is_open = own is None or (own.referring and own.entity in (None, record.entity))
            return is_open and key_of(record.spans) not in self.work.rejected
        return not (table == "rejected" and record and self._mentions_at[key])

    def _is_crowded(self, place: str) -> bool:
        firsts = [self._first.mentions.get(name) for name in self._mentions_at[place]]
        return len(firsts) > 1 and not all(own and key_of(own.spans) == place for own in firsts)
