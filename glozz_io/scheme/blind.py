"""A blind document gets no pre-annotation and no suggestion. The mark travels in its `source`."""

from __future__ import annotations

import hashlib

from glozz_io.document import Document

_KEY = "blind"


def is_blind(document: Document) -> bool:
    return _KEY in document.source


def make_blind(documents: list[Document], share: float) -> None:
    """One at least, among those without annotations. Ids decide, so a rerun chooses the same."""
    bare = [document for document in documents if not document.mentions]
    bare.sort(key=lambda document: hashlib.sha256(document.id.encode()).digest())
    for document in bare[: max(share > 0, round(share * len(documents)))]:
        document.source[_KEY] = {}
