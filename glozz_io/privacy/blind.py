"""A blind document gets no pre-annotation and no suggestion. The mark travels in its `source`."""

from __future__ import annotations

import hashlib
from typing import Any

from glozz_io.document import Document

BLIND = "blind"


def is_blind(document: Document) -> bool:
    return BLIND in document.source


def blind_mark(document: Document) -> dict[str, Any]:
    """The part of its `source` that is no markup."""
    return {BLIND: {}} if is_blind(document) else {}


def make_blind(documents: list[Document], share: float) -> None:
    """One at least, among those without annotations. Ids decide, so a rerun chooses the same.

    Whatever was blind in an earlier project is so no longer.
    """
    for document in documents:
        document.source = {key: value for key, value in document.source.items() if key != BLIND}
    bare = [document for document in documents if not document.mentions]
    bare.sort(key=lambda document: hashlib.sha256(document.id.encode()).digest())
    for document in bare[: max(share > 0, round(share * len(documents)))]:
        document.source[BLIND] = {}
