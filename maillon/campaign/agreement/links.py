"""Comparing two annotators' relations. A link points at an entity, through any of its mentions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from glozz_io.chains.relations import consistent_relations, first_relations
from glozz_io.document import COREFERENCE_TYPES, Span, is_within
from maillon.campaign.agreement.disagreements import RELATION, Choice, Disagreement
from maillon.campaign.agreement.versions import AnnotatorVersion

FIRST, SECOND, BOTH = "first", "second", "both"
RELATION_TYPE = "relation type"


@dataclass(frozen=True)
class _Link:
    """With the places of all the mentions of each end's entity."""

    type: str
    source: Span
    sources: frozenset[Span]
    target: Span
    targets: frozenset[Span]

    def matches(self, other: _Link) -> bool:
        has_source = self.source in other.sources or other.source in self.sources
        has_target = self.target in other.targets or other.target in self.targets
        return self.type == other.type and has_source and has_target


def compare_links(
    one: AnnotatorVersion, other: AnnotatorVersion, ranges: list[Span] | None
) -> tuple[Counter[tuple[str, str]], list[Disagreement]]:
    """By type, the links of the first, of the second and of both; and the mentions in dispute."""
    ours, theirs = (list(_links(version, ranges)) for version in (one, other))
    counts = Counter((link.type, FIRST) for link in ours)
    counts.update((link.type, SECOND) for link in theirs)
    unmatched = []
    for link in ours:
        if twin := next(filter(link.matches, theirs), None):
            theirs.remove(twin)
            counts[link.type, BOTH] += 1
        else:
            unmatched.append(link)

    def choice(links: list[_Link], source: Span) -> Choice:
        own = (link for link in links if link.source == source)
        text = one.document.text
        return Choice(values=tuple(f"{x.type} → « {text[slice(*x.target)]} »" for x in own))

    sources = {link.source for link in (*unmatched, *theirs)}
    return counts, [
        Disagreement(RELATION, source, (choice(unmatched, source), choice(theirs, source)))
        for source in sources
    ]


def link_figures(counts: Collection[Counter[tuple[str, str]]]) -> dict[str, dict[str, float]]:
    total = sum(counts, Counter())
    figures = {}
    for kind in sorted({kind for kind, _ in total}):
        own = {side: total[kind, side] for side in (FIRST, SECOND, BOTH)}
        figures[kind] = {**own, "f1": 2 * own[BOTH] / (own[FIRST] + own[SECOND])}
    return figures


def coreference_types(version: AnnotatorVersion) -> dict[str, str]:
    """By mention, the type of its relation to its antecedent, unless a model may have given it."""
    relations = first_relations(version.document).items()
    filled = {m.id for m in version.document.mentions if m.predicted or m.has_a_models_chain}
    return {n: link.type for n, link in relations if link.type != "COREFERENCE" and n not in filled}


def _links(version: AnnotatorVersion, ranges: list[Span] | None) -> Iterator[_Link]:
    document = version.document
    places = {mention.id: (mention.start, mention.end) for mention in document.mentions}
    chains = {name: frozenset([place]) for name, place in places.items()}
    for chain in document.chains:
        chains |= dict.fromkeys(chain, frozenset(places[name] for name in chain))
    for link in consistent_relations(document):
        source, target = places[link.source], places[link.target]
        is_reached = is_within(source, ranges) and is_within(target, ranges)
        if link.type not in COREFERENCE_TYPES and is_reached and not link.suggested:
            yield _Link(link.type, source, chains[link.source], target, chains[link.target])
