"""A person's work on one document, in the tables that the editor changes.

The editor sends steps. A step is all that one gesture changed: each record, before and after. A
step whose records are no longer what it expects is refused, so a second tab can
overwrite nothing. Offsets count UTF-16 units, as the browser does.
"""

from __future__ import annotations

from collections.abc import Container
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


def with_steps(work: Work, steps: list[Step]) -> tuple[Work, int]:
    """A copy with each step that fits, and how many did not."""
    result = Work(*map(dict, msgspec.structs.astuple(work)))
    outcome = {(table, key): after for step in steps for table, key, _, after in step}
    if all(getattr(work, table).get(key) == after for (table, key), after in outcome.items()):
        return result, 0  # sent again, since the answer was lost
    return result, sum(not _take(result, step) for step in steps)


def _take(work: Work, step: Step) -> bool:
    if any(getattr(work, table).get(key) not in (old, new) for table, key, old, new in step):
        return False
    undoing = [(table, key, getattr(work, table).get(key)) for table, key, _, _ in step]
    _set(work, [(table, key, after) for table, key, _, after in step])
    if not (is_sound := _is_sound(work, step)):
        _set(work, undoing)
    return is_sound


def _set(work: Work, records: list[tuple[str, str, object]]) -> None:
    for table, key, record in records:
        if record is None:
            getattr(work, table).pop(key, None)
        else:
            getattr(work, table)[key] = record


def _is_sound(work: Work, step: Step) -> bool:
    """False if another tab has rejected what this step marks, or removed what it links."""
    marked = (after for _, _, _, after in step if isinstance(after, OwnMention))
    ends = (end for link in work.links.values() for end in (link.source, link.target))
    is_rejected = any(key_of(mention.spans) in work.rejected for mention in marked)
    return not is_rejected and all(end in work.mentions for end in ends)
