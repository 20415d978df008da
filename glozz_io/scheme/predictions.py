"""Telling a model's mentions from a person's."""

from __future__ import annotations

from glozz_io.document import Document, Mention, is_within
from glozz_io.scheme.review_notes import REVIEW


def predicted_mentions(document: Document) -> list[Mention]:
    ranges = document.annotated.ranges
    if ranges is not None:
        outside = [m for m in document.mentions if not is_within(m.spans[0], ranges)]
        return [m for m in outside if m.score is not None or (document.model and not ranges)]
    if any(m.score is not None or m.chain_score is not None for m in document.mentions):
        return [mention for mention in document.mentions if mention.score is not None]
    # Most formats hold no score. They name the model, and mark the values that it only filled in.
    is_a_persons = REVIEW in document.source or any(m.predicted for m in document.mentions)
    return document.mentions if document.model and not is_a_persons else []


def holds_work(document: Document) -> bool:
    """Whether a person has marked, rejected or confirmed anything in it."""
    notes = document.source.get(REVIEW)
    has_notes = isinstance(notes, dict) and bool(notes.keys() - {"annotator"})
    has_own = len(document.mentions) > len(predicted_mentions(document))
    is_finished = notes is not None and document.annotated.ranges is None and not document.model
    return has_own or has_notes or is_finished or bool(document.annotated.ranges)
