"""Features that an annotator did not work on, so that the lack of a value is no disagreement."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence

from glozz_io.document import Mention


def skipped_features(versions: Sequence[Collection[Mention]]) -> list[set[str]]:
    """For each version, those that it never has, while another has them on most mentions."""
    uses = [Counter(name for m in own for name in m.confirmed_values()) for own in versions]
    usual = {
        name
        for mentions, counts in zip(versions, uses, strict=True)
        for name, count in counts.items()
        if 2 * count > len(mentions)
    }
    return [usual - counts.keys() for counts in uses]
