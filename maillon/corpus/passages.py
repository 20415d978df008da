"""A text as the editor lays it out, and which of its passages are confirmed."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Container, Iterable, Sequence
from functools import cached_property

import msgspec
from msgspec import Struct

from glozz_io import Document, Mention
from glozz_io.disk.guard import short_hash
from glozz_io.document import Span, is_within
from glozz_io.editing.authorship import worked_stretches
from glozz_io.pages.layout import layout_of
from glozz_io.text.offsets import Utf16

_APART = "'"


def key_of(spans: list[Span]) -> str:
    """To look a record up by its place. Nothing reads the offsets back from it."""
    return ",".join(f"{start}-{end}" for start, end in spans)


class Standing(Struct, frozen=True):
    """How far the work on a document has got."""

    progress: tuple[int, int]
    """How many passages need no more work, of how many."""
    letters_left: int
    """Those of the other passages."""
    doubts: int
    notes: int


class Passages:
    """They follow from the text alone, so they serve every state of the work on it."""

    def __init__(self, document: Document) -> None:
        self.units = Utf16(document.text)
        self.layout = layout_of(document)
        places = [(passage["start"], passage["end"]) for passage in self.layout["passages"]]
        self.spans = self.units.spans_to_points(places)
        self._starts = [start for start, _ in self.spans]
        self._length = len(document.text)
        self._first = document

    @cached_property
    def key(self) -> str:
        """Of the text and its turns. A page that has another one must not be believed."""
        return short_hash(msgspec.json.encode([self._first.text, self._first.utterances]))

    def fit(self, document: Document) -> bool:
        return (document.text, document.utterances) == (self._first.text, self._first.utterances)

    def id_at(self, spans: Sequence[Span]) -> str:
        """Of the entity that a suggestion there would begin. Its own has an "m" before that."""
        name = key_of(self.units.spans_to_units(list(spans)))
        while name in self._moved_ids:
            name += _APART
        return name

    @cached_property
    def _moved_ids(self) -> set[str]:
        """Those that were made from a place which their bearer has left, as after a correction."""
        document = self._first

        def is_at(name: str, spans: list[Span]) -> bool:
            return name.rstrip(_APART) == key_of(self.units.spans_to_units(spans))

        bearers = [(entity.id, m.spans) for entity in document.entities for m in entity.mentions]
        bearers += [(hint.entity, hint.spans) for hint in document.hints]
        entities = {name for name, _ in bearers} | {e.id for e in document.stored_entities}
        entities -= {name for name, spans in bearers if is_at(name, spans)}
        return entities | {m.id[1:] for m in document.mentions if not is_at(m.id[1:], m.spans)}

    def __len__(self) -> int:
        return len(self.spans)

    def number_at(self, offset: int) -> int:
        return max(0, bisect_right(self._starts, offset) - 1)

    def confirmed(self, document: Document) -> set[int]:
        """Those that were worked through, and in which every mention has a person's chain."""
        worked = worked_stretches(document)
        unchained = self._holding(m for m in document.mentions if m.lacks_a_persons_chain)
        return {n for n, span in enumerate(self.spans) if is_within(span, worked)} - unchained

    def standing(self, document: Document) -> Standing:
        doubts = [mention for mention in document.mentions if mention.doubtful]
        done = self.confirmed(document) - self._holding(doubts)
        left = sum(end - start for n, (start, end) in enumerate(self.spans) if n not in done)
        own_doubts = sum(not mention.suggested for mention in doubts)
        return Standing((len(done), len(self)), left, own_doubts, len(document.notes))

    def stretch_of(self, number: int, neighbours: Container[int] | None) -> Span:
        """With the text between it and these passages. None is all that lies around it."""
        start, end = self.spans[number]
        if neighbours is None or number - 1 in neighbours:
            start = self.spans[number - 1][1] if number else 0
        if neighbours is None or number + 1 in neighbours:
            end = self._starts[number + 1] if number + 1 < len(self) else self._length
        return start, end

    def _holding(self, mentions: Iterable[Mention]) -> set[int]:
        return {self.number_at(mention.start) for mention in mentions}
