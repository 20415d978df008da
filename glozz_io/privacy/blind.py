"""A blind document gets no pre-annotation and no suggestion. The mark travels in its `source`."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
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
    chosen = blind_choice((document.id for document in bare), share, len(documents))
    for document in bare:
        if document.id in chosen:
            document.source[BLIND] = {}


def blind_choice(ids: Iterable[str], share: float, total: int, already: int = 0) -> set[str]:
    """Those to add to the ones that are `already` blind, for that share of `total` documents."""
    ranked = sorted(ids, key=lambda name: hashlib.sha256(name.encode()).digest())
    return set(ranked[: max(0, max(share > 0, round(share * total)) - already)])
