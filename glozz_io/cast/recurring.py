"""The people who come back across documents that have no cast."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from glozz_io.cast.proposal import as_cast, propose_cast
from glozz_io.document import CastRow, Document


def recurring_cast(documents: Iterable[Document]) -> list[CastRow]:
    """Empty if they carry one. Nobody has checked it, so it only serves for colours."""
    proposed = propose_cast(documents)
    if any(row.is_declared for row in proposed):
        return []
    seen_in: defaultdict[str, set[str]] = defaultdict(set)
    for row in proposed:
        seen_in[row.character].update(row.documents)
    return [row for row in as_cast(proposed) if len(seen_in[row.character]) > 1]
