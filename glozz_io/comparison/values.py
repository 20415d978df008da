"""Which values count as disagreements. To give none is a choice too, unless one never gives any."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence

from glozz_io.document import Mention, Scheme
from glozz_io.scheme.bookkeeping import is_bookkeeping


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


def differing_values(
    one: Mention, other: Mention, skipped: Collection[str], scheme: Scheme | None
) -> dict[str, tuple[str, str]]:
    """By feature, or under "type". A predicted value is nobody's."""
    ours = one.confirmed_values()
    theirs = other.confirmed_values()
    ignored = {*skipped, *one.still_predicted(), *other.still_predicted()}
    return {
        name: (ours.get(name, ""), theirs.get(name, ""))
        for name in sorted((ours.keys() | theirs.keys()) - ignored)
        if ours.get(name) != theirs.get(name) and not is_bookkeeping(name, scheme)
    }
