"""Where two annotations of one text differ: in a mention, its boundaries, or its antecedent."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass

from glozz_io.document import Chains, Span, span_order

_NEIGHBOURS = 8


@dataclass(frozen=True)
class Match:
    """A mention on each side, or on only one. Their boundaries may differ."""

    key: Span | None
    response: Span | None
    antecedents: tuple[Span | None, Span | None] | None = None
    """The key's and the response's, if they differ."""


def matches(key: Chains, response: Chains) -> list[Match]:
    """Antecedents are compared among the mentions that both sides have, with whatever bounds."""
    ours, theirs = ({span for chain in side for span in chain} for side in (key, response))
    partners = {span: span for span in ours & theirs} | _overlapping(ours - theirs, theirs - ours)
    ranks = {span: rank for rank, span in enumerate(sorted(partners, key=span_order))}
    their_ranks = {partners[span]: rank for span, rank in ranks.items()}
    before, before_them = _antecedents(key, ranks), _antecedents(response, their_ranks)
    found = [Match(span, None) for span in ours - partners.keys()]
    found += [Match(None, span) for span in theirs - their_ranks.keys()]
    for span, partner in partners.items():
        one, other = before[span], before_them[partner]
        is_same = one == other is None or (one in ranks and partners[one] == other)
        found.append(Match(span, partner, None if is_same else (one, other)))
    return sorted(found, key=lambda match: span_order(match.key or match.response or (0, 0)))


def _overlapping(ours: set[Span], theirs: set[Span]) -> dict[Span, Span]:
    """One to one, from those that overlap most."""
    ordered, candidates = sorted(theirs), []
    for start, end in ours:
        last = bisect_left(ordered, (end, 0))
        for a, b in ordered[max(0, last - _NEIGHBOURS) : last]:
            if (shared := min(end, b) - max(start, a)) > 0:
                candidates.append((-shared / (max(end, b) - min(start, a)), (start, end), (a, b)))
    pairs: dict[Span, Span] = {}
    free = set(theirs)
    for _, span, other in sorted(candidates):
        if span not in pairs and other in free:
            pairs[span] = other
            free.remove(other)
    return pairs


def _antecedents(chains: Chains, ranks: dict[Span, int]) -> dict[Span, Span | None]:
    """The shared mention before each. The first of them has one of this side's own, or none."""
    antecedents: dict[Span, Span | None] = {}
    for chain in chains:
        if shared := sorted((span for span in chain if span in ranks), key=ranks.__getitem__):
            earlier = (s for s in chain if s not in ranks and span_order(s) < span_order(shared[0]))
            first = max(earlier, key=span_order, default=None)
            antecedents.update(zip(shared, [first, *shared], strict=False))
    return antecedents
