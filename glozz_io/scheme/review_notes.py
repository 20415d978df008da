"""What `maillon review` remembers of a document beside its annotations. It travels in `source`."""

from __future__ import annotations

from glozz_io.document import Document

REVIEW = "review"


def annotator_of(document: Document) -> str | None:
    """Whose work it is, as an export or `review --annotator` said."""
    notes = document.source.get(REVIEW)
    name = notes.get("annotator") if isinstance(notes, dict) else None
    return document.annotator or (name if isinstance(name, str) else None)
