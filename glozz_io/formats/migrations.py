"""Bringing a document that was stored by release 0.2.0 or earlier up to date, as it is read."""

from __future__ import annotations

import re
from urllib.parse import unquote

import msgspec

from glozz_io.document import (
    COREFERENCE_TYPES,
    VOTES,
    Document,
    Hint,
    Mention,
    Span,
    StoredEntity,
    Vote,
    is_within,
    unused_id,
)
from glozz_io.editing.authorship import has_suggestions
from glozz_io.editing.derived import relations_of
from glozz_io.errors import FormatError
from glozz_io.formats.stored_names import ANONYMOUS, LAST_MODIFIER, NOBODY, PROGRAM
from glozz_io.messages import N_
from glozz_io.text.coverage import stopping_point
from glozz_io.text.offsets import Utf16

REVIEW_NOTES = "review"
_PIECE = re.compile(r"(\d+)-(\d+)")
_DECLINED_LINK = "link:"
_MODEL_COMMENT = re.compile(r"\A\s*<\?xml[^>]*>\s*<!-- Predicted by Maillon's model (\S+) -->")


class _ReviewNotes(msgspec.Struct):
    """What the editor kept in a document's `source`. Its offsets count UTF-16 units."""

    annotator: str | None = None
    keys: dict[str, str] = {}
    """By its first mention, each entity's id, unless that mention's place gives it."""
    names: dict[str, str] = {}
    hints: dict[str, Hint] = {}
    rejected: list[str] = []
    apart: list[str] = []


def mark_exported_suggestions(document: Document, head: str) -> None:
    """For another tool's format. XML named the model in a comment, in the file's `head`."""
    if comment := _MODEL_COMMENT.match(head):
        document.model = unquote(comment[1])
    mark_suggestions(document, _credited_to_the_program(document))


def mark_suggestions(document: Document, known: list[Mention] | None = None) -> None:
    """Those files do not say who made a mention, but for scores and the name of a model."""
    if has_suggestions(document):
        return
    for mention in _predicted_mentions(document) if known is None else known:
        mention.suggested = True
    for mention in document.mentions:
        mention.chain_suggested = not mention.suggested and mention.chain_score is not None
    for link in document.relations:
        link.suggested = link.doubtful and link.type not in COREFERENCE_TYPES
    if has_suggestions(document):
        document.relations = relations_of(document, completes=False, settled=())


def take_review_notes(document: Document, file: str) -> None:
    """After `mark_suggestions`, for which the notes are a sign of a person's work."""
    if REVIEW_NOTES not in document.source:
        return
    try:
        notes = msgspec.convert(document.source.pop(REVIEW_NOTES), _ReviewNotes)
    except msgspec.ValidationError as error:
        raise FormatError(
            N_(
                '{file}: its "source" has a damaged "{review_notes}": {error}. Empty that part.',
                file=file,
                review_notes=REVIEW_NOTES,
                error=error,
            )
        ) from error
    units = Utf16(document.text)

    def spans_of(key: str) -> list[Span]:
        return units.spans_to_points([(int(a), int(b)) for a, b in _PIECE.findall(key)])

    document.author = notes.annotator
    document.stored_entities = _entities(document, notes, units)
    hints = (Hint(units.spans_to_points(hint.spans), hint.entity) for hint in notes.hints.values())
    document.hints = sorted(hints, key=lambda hint: hint.spans)
    document.rejected.mentions = sorted(filter(None, map(spans_of, notes.rejected)))
    for key in notes.apart:
        if key.startswith(_DECLINED_LINK):
            document.rejected.links += spans_of(key)
        else:
            one, _, other = key.partition(" ")
            document.rejected.merges.append((one, other))
    is_finished = document.annotated.mentions and document.annotated.ranges is None
    if is_finished and (not document.mentions or stopping_point(document) is not None):
        document.annotated.ranges = [(0, len(document.text))]


def _credited_to_the_program(document: Document) -> list[Mention] | None:
    """In Glozz, the units that nobody has changed since. None if the file credits nobody."""
    if all(m.metadata.get("author", ANONYMOUS) == ANONYMOUS for m in document.mentions):
        return None
    # Without a confirmed passage it got all the credit, but only a person's have `predicted`.
    unmarked = (mention for mention in document.mentions if not mention.predicted)
    credited = (mention for mention in unmarked if mention.metadata.get("author") == PROGRAM)
    return [m for m in credited if m.metadata.get(LAST_MODIFIER, NOBODY) == NOBODY]


def take_votes_in_words(document: Document) -> None:
    """Other tools' files still have them so. Each mention's become one remark."""
    for mention in document.mentions:
        if said := mention.metadata.pop(VOTES, None):
            document.votes.append(Vote(mention.id, "remark", text=said))


def _predicted_mentions(document: Document) -> list[Mention]:
    mentions, ranges = document.mentions, document.annotated.ranges
    if ranges:
        mentions = [m for m in mentions if not is_within(m.spans[0], ranges)]
    if any(m.score is not None or m.chain_score is not None for m in document.mentions):
        return [mention for mention in mentions if mention.score is not None]
    # Most formats held no score. They named the model, and marked the values that it filled in.
    is_a_persons = REVIEW_NOTES in document.source or any(m.predicted for m in mentions)
    return mentions if document.model and not (ranges or is_a_persons) else []


def _entities(document: Document, notes: _ReviewNotes, units: Utf16) -> list[StoredEntity]:
    stored: dict[str, StoredEntity] = {}
    for entity in document.entities:
        first = next((m for m in entity.mentions if not m.suggested), entity.first)
        place = ",".join(f"{start}-{end}" for start, end in units.spans_to_units(first.spans))
        key = unused_id(notes.keys.get(first.id) or place, stored)
        if not first.chain_unknown:
            stored[key] = StoredEntity(key, first.id)
    for key, name in notes.names.items():
        stored.setdefault(key, StoredEntity(key, name=name))
    return list(stored.values())
