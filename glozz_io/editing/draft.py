"""An edit in the making. Whatever changes a document's annotations or text goes through one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from glozz_io.cast.rows import rows_for
from glozz_io.document import (
    Coverage,
    Document,
    Hint,
    Mention,
    Note,
    Relation,
    Scheme,
    Span,
    Utterance,
    Vote,
    join_touching,
    unused_id,
)
from glozz_io.editing import sense
from glozz_io.editing.authorship import confirmed, is_plainly_whole, worked_stretches
from glozz_io.editing.carrying import carry_records
from glozz_io.editing.correcting import Correction, Disturbed, Fate
from glozz_io.editing.derived import relations_of, with_new
from glozz_io.editing.edit import Edit
from glozz_io.editing.records import Records
from glozz_io.editing.requoting import requoted
from glozz_io.errors import EditError
from glozz_io.messages import N_
from glozz_io.privacy.blind import blind_mark
from glozz_io.scheme.declaration import shipped_scheme
from glozz_io.text.coverage import without_ranges
from glozz_io.text.segmentation import WordIndex
from glozz_io.text.text_change import TextChange


@dataclass(frozen=True)
class Edited:
    """The document after a draft, and the edit that leads to it."""

    document: Document
    _before: Records
    change: TextChange

    @cached_property
    def edit(self) -> Edit:
        return Edit.between(self._before, Records.of(self.document), self.change)


class Draft:
    """It leaves its document as it is. `finish` gives the new one, or raises an `EditError`."""

    def __init__(self, document: Document, scheme: Scheme | None = None) -> None:
        """`scheme` is the one in use, for a document that declares none."""
        self._document = document
        self._scheme = document.scheme or scheme or shipped_scheme()
        self._before = Records.of(document)
        self._records = self._before.copy()
        self._entities = {*self._before.entity_of.values(), *self._before.names}
        self._entities.update(hint.entity for hint in document.hints)
        self._worked = worked_stretches(document)
        self._text = TextChange()
        self._uncorrected: Document | None = None

    @property
    def mentions(self) -> Mapping[str, Mention]:
        return self._records.mentions

    @property
    def relations(self) -> Mapping[str, Relation]:
        return self._records.relations

    @property
    def entity_of(self) -> Mapping[str, str]:
        """By the id of each referring mention, that of its entity."""
        return self._records.entity_of

    @property
    def names(self) -> Mapping[str, str]:
        return self._records.names

    def new_entity(self, wanted_id: str) -> str:
        entity = unused_id(wanted_id, self._entities)
        self._entities.add(entity)
        return entity

    def put(self, mention: Mention, entity: str | None = None) -> None:
        """Adds or replaces it, just as it is. Without an entity, it keeps its own, or is alone."""
        self._records.mentions[mention.id] = mention
        if not mention.referring:
            self._records.entity_of.pop(mention.id, None)
            return
        entity = entity or self.entity_of.get(mention.id) or self.new_entity(mention.id)
        self._entities.add(entity)
        self._records.entity_of[mention.id] = entity

    def confirm(self, name: str) -> None:
        self.put(confirmed(self._mention(name)))

    def assign(self, name: str, entity: str | None) -> None:
        """A person's choice, which confirms the mention. None is a new entity."""
        mention = replace(confirmed(self._mention(name)), referring=True, chain_unknown=False)
        self.put(mention, entity or self.new_entity(name))

    def remove(self, name: str) -> None:
        """Its links go with it."""
        del self._records.mentions[self._mention(name).id]
        self._records.entity_of.pop(name, None)

    def rename(self, entity: str, name: str | None) -> None:
        """An entity keeps its name when it loses its last mention, until it is renamed to None."""
        self._entities.add(entity)
        if name:
            self._records.names[entity] = name
        else:
            self._records.names.pop(entity, None)

    def link(self, relation: Relation) -> None:
        """Adds or replaces it."""
        for end in (relation.source, relation.target):
            self._mention(end)
        self._records.relations[relation.id] = relation

    def unlink(self, name: str) -> None:
        self._records.relations.pop(name, None)

    def hint(self, spans: list[Span], entity: str | None) -> None:
        """Settles the entity of the suggestion on these words, or unsettles it."""
        sense.check_spans(self._document, spans)
        hints = [hint for hint in self._records.parts["hints"] if hint.spans != spans]
        if entity:
            self._entities.add(entity)
            hints.append(Hint(spans, entity))
        self._records.parts["hints"] = sorted(hints, key=lambda hint: hint.spans)

    def reject_mention(self, spans: list[Span], is_rejected: bool = True) -> None:
        sense.check_spans(self._document, spans)
        self._reject("mentions", spans, is_rejected)

    def reject_link(self, source: Span, is_rejected: bool = True) -> None:
        sense.check_spans(self._document, [source])
        self._reject("links", source, is_rejected)

    def reject_merge(self, entities: tuple[str, str], is_rejected: bool = True) -> None:
        self._reject("merges", tuple(sorted(entities)), is_rejected)

    def put_votes(self, votes: list[Vote]) -> None:
        """In place of those that their mentions had. They go when their mention goes."""
        for spans in (spans for vote in votes for spans in (vote.spans, vote.target) if spans):
            sense.check_spans(self._document, spans)
        replaced = {vote.mention for vote in votes}
        others = [vote for vote in self._records.parts["votes"] if vote.mention not in replaced]
        self._records.parts["votes"] = [*others, *votes]

    def put_note(self, note: Note) -> None:
        """Adds or replaces it."""
        start, end = note.span
        if not 0 <= start == end <= len(self._document.text):
            sense.check_spans(self._document, [note.span])
        self.remove_note(note.id)
        notes = [*self._records.parts["notes"], note]
        self._records.parts["notes"] = sorted(notes, key=lambda note: (note.span, note.id))

    def remove_note(self, name: str) -> None:
        self._records.parts["notes"] = [n for n in self._records.parts["notes"] if n.id != name]

    def work_through(self, stretch: Span, is_worked: bool = True) -> None:
        """Says that a person has marked every mention there, or takes that back."""
        text = self._records.parts["text"]
        ranges = [(0, len(text))] if self._worked is None else self._worked
        if is_worked:
            self._worked = join_touching(text, [*ranges, stretch])
        else:
            self._worked = without_ranges(ranges, [stretch])
        stated = self._records.parts["annotated"]
        chains = stated.chains or not stated.mentions
        self._records.parts["annotated"] = Coverage(True, chains, self._worked)

    def replace_text(self, change: TextChange) -> list[Mention]:
        """Once in a draft, after all else that gives a place.

        Returns the mentions that it cut across, and those that it removed: their words have gone,
        or have become one with another mention's.
        """
        assert not self._text
        self._text = change
        disturbed = carry_records(self._records, change)
        for mention in disturbed:
            if not self.mentions[mention.id].spans:
                self.remove(mention.id)
        return disturbed

    def correct_text(
        self,
        change: TextChange,
        utterances: list[Utterance] | None = None,
        tokens: list[Span] | None = None,
    ) -> list[Disturbed]:
        """`replace_text`, for a person's correction. The turns and tokens are the new text's.

        New words that may hold a mention are no longer confirmed. What quotes a word that has gone
        is respelt. The original's markup has the old words, so it goes, unless another is `set`.
        """
        before, parts = self._records.document(), self._records.parts
        cut = {mention.id for mention in self.replace_text(change)}
        if utterances is not None:
            parts["utterances"] = utterances
        correction = Correction(before, change, parts["utterances"])
        if tokens is not None or before.tokens:
            parts["tokens"] = correction.tokens() if tokens is None else tokens
        parts["source"] = blind_mark(before)
        self._uncorrected = before
        self._reopen(correction)
        fates = (self._fate_of(old, correction, old.id in cut) for old in before.mentions)
        return [
            Disturbed(old, before.text_of(old), change.carry((old.start, old.end)), fate)
            for old, fate in zip(before.mentions, fates, strict=True)
            if fate
        ]

    def set(self, **parts: Any) -> None:
        """Any other fields of the document, such as its `scheme` or its `utterances`."""
        assert parts.keys() <= self._records.parts.keys()
        self._records.parts.update(parts)

    def finish(self, with_relations: bool = False) -> Edited:
        """`with_relations` gives each chain the typed relations that it lacks."""
        records = self._records
        self._drop_dangling()
        self._name_mentions()
        document = records.document()
        sense.check(document, self._before, records)
        self._derive_new(document)
        document.mentions = [records.mentions[mention.id] for mention in document.mentions]
        document.relations = relations_of(document, with_relations, self._settled())
        document.annotated = self._coverage(document)
        if self._uncorrected:
            document = requoted(self._uncorrected, document, self._text)
        elif self._text:
            document.cast = rows_for(document, document.cast)
        return Edited(document, self._before, self._text)

    def _mention(self, name: str) -> Mention:
        if name not in self.mentions:
            raise EditError(
                N_(
                    '{document}: has no mention "{name}". Mark it first.',
                    document=self._document.id,
                    name=name,
                )
            )
        return self.mentions[name]

    def _reopen(self, correction: Correction) -> None:
        """Nobody has looked for a mention in its new words, or turned one down."""
        unchecked = correction.unchecked
        parts, index = self._records.parts, WordIndex(unchecked)
        stated, rejected = parts["annotated"], parts["rejected"]
        kept = [spans for spans in rejected.mentions if not any(map(index.touched, spans))]
        parts["rejected"] = replace(rejected, mentions=kept)
        if stated.ranges or (stated.ranges is None and self._worked is None and unchecked):
            ranges = stated.ranges or [(0, len(parts["text"]))]
            left = without_ranges([*ranges, *correction.signs_beside(ranges)], unchecked)
            parts["annotated"] = replace(stated, ranges=join_touching(parts["text"], left))

    def _fate_of(self, old: Mention, correction: Correction, is_cut: bool) -> Fate | None:
        if (carried := self.mentions.get(old.id)) is None:
            return "lost"
        new = self._records.mentions[old.id] = correction.without_names(old, carried)
        if is_cut or new is not carried:
            return "cut"
        return "reworded" if correction.rewords(old, new) else None

    def _reject(self, kind: str, record: Any, is_rejected: bool) -> None:
        rejected = self._records.parts["rejected"]
        others = [other for other in getattr(rejected, kind) if other != record]
        listed = sorted([*others, record]) if is_rejected else others
        self._records.parts["rejected"] = replace(rejected, **{kind: listed})

    def _drop_dangling(self) -> None:
        records = self._records
        records.relations = {
            key: link
            for key, link in records.relations.items()
            if link.source in records.mentions and link.target in records.mentions
        }
        votes = [vote for vote in records.parts["votes"] if vote.mention in records.mentions]
        if len(votes) < len(records.parts["votes"]):
            records.parts["votes"] = votes

    def _name_mentions(self) -> None:
        """JSON and programs read an entity's name on its mentions."""
        before, records = self._before, self._records
        entities = before.names.keys() | records.names.keys()
        renamed = {key for key in entities if before.names.get(key) != records.names.get(key)}
        for name, mention in list(records.mentions.items()):
            entity = records.entity_of.get(name)
            has_changed = mention is not before.mentions.get(name)
            if has_changed or entity != before.entity_of.get(name) or entity in renamed:
                wanted = records.names.get(entity) if entity else None
                if mention.entity != wanted:
                    records.mentions[name] = replace(mention, entity=wanted)

    def _derive_new(self, document: Document) -> None:
        were_first = {chain[0] for chain in self._document.chains if chain}
        are_first = {chain[0] for chain in document.chains}
        for mention in document.mentions:
            old = self._before.mentions.get(mention.id)
            is_first = mention.id in are_first
            has_moved = old is not None and is_first != (mention.id in were_first)
            if has_moved or mention is not old:
                derived = with_new(document, mention, self._scheme, is_first, has_moved)
                self._records.mentions[mention.id] = derived

    def _settled(self) -> frozenset[str]:
        doubts = (name for name, old in self._before.mentions.items() if old.doubtful)
        return frozenset(n for n in doubts if n in self.mentions and not self.mentions[n].doubtful)

    def _coverage(self, document: Document) -> Coverage:
        """Ranges are left out only where nobody could mistake what that means."""
        stated, whole = document.annotated, [(0, len(document.text))]
        unbounded = replace(document, annotated=replace(stated, ranges=None))
        if stated is not self._document.annotated:
            is_whole = stated.ranges == whole and is_plainly_whole(unbounded)
            return unbounded.annotated if is_whole else stated
        if stated.ranges is not None:
            return stated
        if self._worked == [] and worked_stretches(document) is None:
            return replace(stated, ranges=[])
        if self._worked is None and not is_plainly_whole(document):
            return replace(stated, ranges=whole) if is_plainly_whole(self._document) else stated
        return stated
