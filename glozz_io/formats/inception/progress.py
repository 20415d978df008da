"""What Maillon's editor notes in a document, beside the annotations. `notes.js` writes it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import msgspec

from glozz_io.cast.rows import joined
from glozz_io.document import CastRow, Document, Note, Span, join_touching
from glozz_io.editing.draft import Draft
from glozz_io.formats.inception import layers
from glozz_io.formats.inception.cas.structures import Cas
from glozz_io.messages import N_

_MOST_UNNOTED = 10
"""If more mentions than this have come or gone since the note, it was in another editor."""


class _Note(msgspec.Struct, rename="camel"):
    """As it is stored, in UTF-16 units."""

    confirmed: list[Span] = []
    rejected: list[list[Span]] = []
    declined_links: list[Span] = []
    hints: list[tuple[Span, str]] = []
    owed: list[tuple[Span, str]] = []
    remarks: list[tuple[str, Span, str]] = []
    cast: list[tuple[str, str]] = []
    settled: int = 0
    """How many mentions have no doubt, once all is saved."""
    begun: object = None
    wanted: tuple[int, int] | None = None
    """An offset, and a time that makes the note a new one."""

    @property
    def spans(self) -> Iterable[Span]:
        yield from (*self.confirmed, *self.declined_links)
        yield from (span for spans in self.rejected for span in spans)
        yield from (span for span, _ in (*self.hints, *self.owed))
        yield from (span for _, span, _ in self.remarks)


@dataclass(frozen=True)
class Progress:
    """How far a person has got, and what they have said of suggestions."""

    confirmed: list[Span]
    rejected: list[list[Span]]
    declined_links: list[Span]
    hints: dict[Span, str]
    """The label that a suggestion is to have."""
    owed: dict[Span, str]
    """The person's mentions that are not annotations yet, or that still lack this label."""
    notes: list[Note]
    cast: dict[str, str]
    """By each wording that the person has checked, its character."""
    wanted: int | None
    """Where the person is waiting for suggestions."""
    is_half_saved: bool
    is_outdated: bool
    """Whether the work has gone on in an editor that notes nothing."""

    @classmethod
    def of(cls, cas: Cas, warn: Callable[[str], None] = lambda _: None) -> Progress | None:
        """None if nobody has worked on it in Maillon's editor."""
        written = (item.features.get(layers.PROGRESS_NOTE) for item in cas.select(layers.PROGRESS))
        if not (content := next(filter(None, written), None)):
            return None
        note = _decoded(content, cas.units.length)
        if note is None:
            warn(
                N_(
                    "the note on its layer Progress is damaged, so which passages were confirmed "
                    "is guessed. Confirm them again in Maillon's editor"
                )
            )
            return None

        def by_span(pairs: list[tuple[Span, str]]) -> dict[Span, str]:
            return {points([span])[0]: label for span, label in pairs}

        points, mentions = cas.units.spans_to_points, layers.confirmed(cas, layers.MENTION)
        owed = by_span(note.owed)
        settled = {m.span for m in mentions if not m.features.get(layers.DOUBT)} | owed.keys()
        present = {m.span: m.features.get(layers.ENTITY) for m in mentions}
        return cls(
            join_touching(cas.text, points(note.confirmed)),
            [points(spans) for spans in note.rejected if spans],
            points(note.declined_links),
            by_span(note.hints),
            {s: x for s, x in owed.items() if s not in present or (x and not present[s])},
            [Note(name, points([span])[0], text) for name, span, text in note.remarks],
            {words: name for words, name in note.cast if any(map(str.isalnum, words))},
            note.wanted and points([(0, note.wanted[0])])[0][1],
            bool(note.begun),
            not note.begun and abs(len(settled) - note.settled) > _MOST_UNNOTED,
        )

    def completed(self, cas: Cas) -> Cas:
        """As it will be once the mentions that are owed have been saved."""
        labels = {span: {layers.ENTITY: x} if x else {} for span, x in self.owed.items()}
        return cas.amended(layers.MENTION, labels) if labels else cas

    def worked(self, text: str, guess: Callable[[], list[Span]]) -> list[Span]:
        guessed = guess() if self.is_outdated else []
        return join_touching(text, [*self.confirmed, *guessed])

    def recast(self, rows: list[CastRow]) -> list[CastRow]:
        """The project's rows, as the person has changed them. A character keeps its number."""
        if not self.cast:
            return rows
        numbers = {"": 0} | {row.character: row.number for row in rows}
        checked = (
            CastRow(words, name, numbers.setdefault(name, max(numbers.values()) + 1))
            for words, name in self.cast.items()
        )
        return joined([*checked, *rows])

    def with_decisions(self, document: Document) -> Document:
        """The document, with the notes, the cast, and the rejections and hints that still apply."""
        marked = {tuple(mention.spans) for mention in document.mentions}
        draft = Draft(replace(document, scheme=None), document.scheme)
        for spans in (spans for spans in self.rejected if tuple(spans) not in marked):
            draft.reject_mention(spans)
        for source in self.declined_links:
            draft.reject_link(source)
        entities = {entity.name: entity.id for entity in document.entities}
        chained = {m.spans[0] for m in document.mentions if not m.chain_unknown}
        for span, label in self.hints.items():
            if span not in chained:
                entities[label] = entities.get(label) or draft.new_entity(f"h{span[0]}")
                draft.hint([span], entities[label])
        for note in self.notes:
            draft.put_note(note)
        decided = draft.finish().document
        return replace(
            document,
            rejected=decided.rejected,
            hints=decided.hints,
            notes=decided.notes,
            cast=self.recast(document.cast),
        )


def _decoded(content: str, length: int) -> _Note | None:
    """Anybody can type in the field that holds it."""
    try:
        note = msgspec.json.decode(content, type=_Note)
    except (msgspec.DecodeError, RecursionError):
        return None
    is_ordered = all(spans == sorted(set(spans)) for spans in note.rejected)
    fits = all(0 <= start < end <= length for start, end in note.spans)
    fits &= not note.wanted or 0 <= note.wanted[0] <= length
    return note if is_ordered and fits else None
