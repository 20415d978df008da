"""Taking the editor's steps. A step is all that one gesture changed: each record, before and after.

A step whose records are no longer what it expects is refused, and so is one that contradicts other
records, so a second tab can overwrite nothing.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import msgspec
from cachetools import LRUCache

from glozz_io import Document, Mention, Relation
from glozz_io.cast.wordings import wording_of
from glozz_io.document import Note, Span, Vote
from glozz_io.editing.draft import Draft
from glozz_io.editing.edit import Edit
from glozz_io.editing.sense import check_spans
from glozz_io.errors import EditError
from glozz_io.messages import N_, translated
from glozz_io.scheme.bookkeeping import NEW
from maillon.corpus.passages import Passages
from maillon.web.tables import RECORDS, Casting, Hint, Link, OwnMention, Pair, Place, Remark, Tables
from recommender.errors import RequestError

Change = tuple[str, str, Any, Any]
"""A table, a key, and the record before and after. None is no record."""
Step = list[Change]
_REMEMBERED_STEPS = 200


@dataclass
class Outcome:
    """The work after some steps, and by rank, why each was refused. "" is another tab's change."""

    tables: Tables
    refusals: dict[int, str] = field(default_factory=dict)


class Steps:
    """For one document, from the time that it was read."""

    def __init__(self, first: Tables) -> None:
        self._passages = first.passages
        groups = (group for group in first.mentions_at.values() if len(group) > 1)
        self._twins = {(mention.id, *mention.spans) for group in groups for mention in group}
        """Mentions that shared their words when they were read may do so again."""
        self._edits: LRUCache[bytes, Edit] = LRUCache(_REMEMBERED_STEPS)
        """By step. An edit knows more than its step, so its inverse gives back all that went."""

    def take(self, tables: Tables, sent: list[Step], needed: Sequence[list[str]] = ()) -> Outcome:
        """`needed` lists, by step, the entities that its author took to be in the work already."""
        steps = [_typed(step, tables.document, self._passages) for step in sent]
        outcome = Outcome(tables)
        final = {(table, key): after for step in steps for table, key, _, after in step}
        if all(tables.record(*place) == after for place, after in final.items()):
            return outcome  # sent again, since the answer was lost
        needs = dict(enumerate(needed))
        for rank, step in enumerate(steps):
            try:
                outcome.tables = self._after(outcome.tables, step, needs.get(rank, []))
            except EditError as error:
                outcome.refusals[rank] = translated(error)
        return outcome

    def _after(self, before: Tables, step: Step, entities: list[str]) -> Tables:
        if entities and not before.entities.issuperset(entities):
            raise EditError("")
        if any(before.record(table, key) not in records for table, key, *records in step):
            raise EditError("")
        cast = _recast(before.cast, step)
        after, edit = self._undone(before, step, cast) or _drafted(before, step, cast)
        if not self._is_sound(before, after, step):
            raise EditError("")
        self._edits[msgspec.json.encode(step)] = edit
        return after

    def _undone(
        self, tables: Tables, step: Step, cast: Mapping[str, Casting]
    ) -> tuple[Tables, Edit] | None:
        inverse = [(table, key, after, before) for table, key, before, after in step]
        if (done := self._edits.pop(msgspec.json.encode(inverse), None)) is None:
            return None
        edit = done.inverted()
        try:
            undone = Tables(edit.apply(tables.document), self._passages, cast)
        except EditError:
            return None
        # If another tab had made the same change first, the edit that is remembered did less.
        is_whole = all(undone.record(table, key) == after for table, key, _, after in step)
        return (undone, edit) if is_whole else None

    def _is_sound(self, before: Tables, after: Tables, step: Step) -> bool:
        """False if another tab has decided otherwise about the same words or link."""
        unlinked = {key for table, key, _, new in step if table == "links" and new is None}
        if not before.links.keys() - after.links.keys() <= unlinked:
            return False
        return all(self._has_room(before, after, change) for change in step)

    def _has_room(self, before: Tables, after: Tables, change: Change) -> bool:
        table, key, _, new = change
        if table == "rejected" and new:
            return key in after.rejected
        if not isinstance(new, OwnMention | Hint):
            return True
        spans = self._passages.units.spans_to_points(new.spans)
        own = after.own_at(spans)
        was_there = any(mention.id == key for mention in before.own_at(spans))
        if spans in after.document.rejected.mentions and not was_there:
            return False
        if isinstance(new, Hint):
            there = after.record("mentions", key)
            if isinstance(there, OwnMention):
                return there.referring and there.entity in (None, new.entity)
            return True
        return len(own) == 1 or all((mention.id, *spans) in self._twins for mention in own)


def _typed(step: Step, document: Document, passages: Passages) -> Step:
    """The same step, with its records checked."""
    checked: Step = []
    for table, key, *values in step:
        if table not in RECORDS:
            raise RequestError(N_('This document has no "{table}". Reload the page.', table=table))
        try:
            before, after = (msgspec.convert(value, RECORDS[table] | None) for value in values)
            if isinstance(after, OwnMention | Hint | Place):
                check_spans(document, passages.units.spans_to_points(after.spans))
            if table == "cast" and not _is_wording(key):
                raise EditError(N_("a wording needs a letter or a digit, and one line."))
            if table == "confirmed" and after and not _is_passage(after, passages):
                raise EditError(N_("{spans} is no passage of this document.", spans=after.spans))
        except (msgspec.ValidationError, EditError) as error:
            raise RequestError(
                N_("{table} {key}: {error} Reload the page.", table=table, key=key, error=error)
            ) from error
        checked.append((table, key, before, after))
    return checked


def _is_wording(words: str) -> bool:
    return any(map(str.isalnum, words)) and words == " ".join(words.split())


def _is_passage(place: Place, passages: Passages) -> bool:
    spans = passages.units.spans_to_points(place.spans)
    return bool(passages) and spans == [passages.spans[passages.number_at(spans[0][0])]]


def _recast(cast: Mapping[str, Casting], step: Step) -> Mapping[str, Casting]:
    changes = {words: after for table, words, _, after in step if table == "cast"}
    if not changes:
        return cast
    rows = {words: row for words, row in {**cast, **changes}.items() if row}
    if len(set(map(wording_of, rows))) < len(rows):
        raise EditError(
            N_("The cast has that wording already, in another spelling. Change that row.")
        )
    return rows


def _drafted(tables: Tables, step: Step, cast: Mapping[str, Casting]) -> tuple[Tables, Edit]:
    gesture = _Gesture(tables)
    order = list(RECORDS)
    step = [change for change in step if change[0] != "cast"]
    # A hint that moves is taken away before another takes its place.
    for table, key, old, new in sorted(step, key=lambda c: (order.index(c[0]), c[3] is not None)):
        getattr(gesture, f"set_{table}")(key, old, new)
    edited = gesture.draft.finish()
    return Tables(edited.document, tables.passages, cast), edited.edit


class _Gesture:
    """Says to a draft what each change of a table means for the document."""

    def __init__(self, tables: Tables) -> None:
        self.draft = Draft(tables.document)
        self._tables = tables
        self._passages = tables.passages
        self._to_points = tables.passages.units.spans_to_points

    @cached_property
    def _confirmed(self) -> set[int]:
        return self._passages.confirmed(self._tables.document)

    def set_mentions(self, key: str, old: OwnMention | None, new: OwnMention | None) -> None:
        known = self.draft.mentions.get(key)
        if new is None:
            if known and not known.suggested:
                self.draft.remove(key)
            return
        spans = self._to_points(new.spans)
        self._remove_suggestions(self._tables.mentions_at.get(tuple(spans), []))
        mention = _mention(key, spans, new, None if known and known.suggested else known)
        is_unchained = mention.chain_unknown and not (known and known.chain_unknown)
        self.draft.put(mention, self.draft.new_entity(key) if is_unchained else new.entity)
        if new.votes and old is None:  # its removal is undone
            self.draft.put_votes([self._vote(key, vote) for vote in new.votes])

    def _vote(self, mention: str, vote: Vote) -> Vote:
        spans, target = (own and self._to_points(own) for own in (vote.spans, vote.target))
        return replace(vote, mention=mention, spans=spans, target=target)

    def set_links(self, key: str, old: Link | None, new: Link | None) -> None:
        if new is None:
            self.draft.unlink(key)
        elif new.source in self.draft.mentions and new.target in self.draft.mentions:
            known = self.draft.relations.get(key) or Relation(key, "", "", "")
            link = replace(known, type=new.type, source=new.source, target=new.target)
            self.draft.link(replace(link, suggested=False, doubtful=False, score=None))
        else:
            raise EditError("")

    def set_names(self, key: str, old: str | None, new: str | None) -> None:
        self.draft.rename(key, new)

    def set_hints(self, key: str, old: Hint | None, new: Hint | None) -> None:
        if old and key in self._tables.hints:
            self.draft.hint(self._to_points(old.spans), None)
        if new:
            self.draft.hint(self._to_points(new.spans), new.entity)

    def set_rejected(self, key: str, old: Place | None, new: Place | None) -> None:
        if old:
            self.draft.reject_mention(self._to_points(old.spans), False)
        if new:
            spans = self._to_points(new.spans)
            self.draft.reject_mention(spans, True)
            self._remove_suggestions(self._tables.mentions_at.get(tuple(spans), []))

    def set_declined_links(self, key: str, old: Place | None, new: Place | None) -> None:
        if place := new or old:
            self.draft.reject_link(self._to_points(place.spans)[0], new is not None)

    def set_declined_merges(self, key: str, old: Pair | None, new: Pair | None) -> None:
        if pair := new or old:
            self.draft.reject_merge(pair.entities, new is not None)

    def set_notes(self, key: str, old: Remark | None, new: Remark | None) -> None:
        if new:
            self.draft.put_note(Note(key, self._to_points(new.spans)[0], new.text, new.by))
        else:
            self.draft.remove_note(key)

    def set_confirmed(self, key: str, old: Place | None, new: Place | None) -> None:
        if not (place := new or old):
            return
        passages = self._passages
        start, _ = self._to_points(place.spans)[0]
        number = passages.number_at(start)
        if not new:
            self._confirmed.discard(number)
            self.draft.work_through(passages.stretch_of(number, None), is_worked=False)
            return
        self._confirmed.add(number)
        self.draft.work_through(passages.stretch_of(number, self._confirmed))
        if len(self._confirmed) == len(passages):
            self.draft.work_through((0, len(self._tables.document.text)))
        suggested = (mention for mention in self._tables.document.mentions if mention.suggested)
        self._remove_suggestions([m for m in suggested if passages.number_at(m.start) == number])

    def _remove_suggestions(self, mentions: list[Mention]) -> None:
        """Those that the document came with, where a person has now decided."""
        for mention in mentions:
            if mention.suggested and self.draft.mentions.get(mention.id) is mention:
                self.draft.remove(mention.id)


def _mention(key: str, spans: list[Span], own: OwnMention, known: Mention | None) -> Mention:
    """With all that the document knew of it, and the editor does not."""
    if known is None or known.spans != spans:
        kept = known or Mention(key, spans)
        known = replace(kept, spans=spans, head=None, category=None, function=None, dislocated=None)
    is_open = own.referring and own.entity is None
    stays_suggested = is_open and known.chain_suggested
    return replace(
        known,
        type=own.type,
        referring=own.referring,
        features=own.features | _only_new(known.features),
        predicted=own.predicted | _only_new(known.still_predicted()),
        doubtful=own.doubtful,
        chain_unknown=is_open and not stays_suggested,
        chain_suggested=stays_suggested,
        score=None,
        chain_score=known.chain_score if stays_suggested else None,
    )


def _only_new(values: dict[str, str]) -> dict[str, str]:
    return {NEW: values[NEW]} if NEW in values else {}
