"""How far annotators agree, on the documents and stretches that they share."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np

from glozz_io.comparison.disagreements import matches
from glozz_io.comparison.values import differing_values, skipped_features
from glozz_io.document import Coverage, Span, is_within
from glozz_io.scheme.bookkeeping import is_bookkeeping
from glozz_io.text.coverage import shared_ranges, worked_words
from glozz_io.text.readings import shown
from maillon.campaign.agreement.coefficients import alpha, alpha_row, kappa
from maillon.campaign.agreement.disagreements import (
    BOUNDARY,
    FEATURE,
    KINDS,
    LINK,
    MISSING,
    RELATION,
    Choice,
    Disagreement,
    Pair,
)
from maillon.campaign.agreement.links import (
    RELATION_TYPE,
    compare_links,
    coreference_types,
    link_figures,
)
from maillon.campaign.agreement.versions import AnnotatorVersion, Documents
from maillon.campaign.team import Team
from model.scoring.metrics import Scores

MEASURES = ("mention_f1", "conll", "lea", "conll_without_singletons", "lea_without_singletons")
RESAMPLES = 1000
Figures = dict[str, float | None]


@dataclass
class PairComparison:
    """Two annotators on one document."""

    row: list[float]
    """The counts of the scores, with singletons and then without."""
    disagreements: list[Disagreement]
    values: Counter[tuple[str, str, str]]
    """How often they gave these two values to this feature of a mention."""
    links: Counter[tuple[str, str]]
    words: int
    """Those that both have worked through."""
    mentions: int = 0
    """Those of either."""
    alike: int = 0
    """Those that both have, with the same boundaries and antecedent."""

    def disagree(self, kind: str, span: Span, *choices: Choice) -> None:
        self.disagreements.append(Disagreement(kind, span, (choices[0], choices[1])))


Comparisons = dict[str, dict[Pair, PairComparison]]
"""By document, for each two who share a stretch of it."""


def compare(one: AnnotatorVersion, other: AnnotatorVersion) -> PairComparison | None:
    if (ranges := shared_ranges([one.key.ranges, other.key.ranges])) == []:
        return None
    key = replace(one.key, ranges=ranges, unchained=one.key.unchained | other.key.unchained)
    key.chains, response = key.within(one.key.chains), key.within(other.key.chains)
    whole, linked = Scores(), Scores()
    key.score(response, into=whole)
    ours, theirs = key.linked(key.chains), key.linked(response)
    linked.add_chains((c for c in ours if c[1:]), (c for c in theirs if c[1:]))
    links, disputed = compare_links(one, other, ranges)
    row = whole.as_row() + linked.as_row()
    words = worked_words(replace(one.document, annotated=Coverage(ranges=ranges)))
    found = PairComparison(row, disputed, Counter(), links, words)
    types, their_types = coreference_types(one), coreference_types(other)
    skipped = set[str]().union(*skipped_features([one.document.mentions, other.document.mentions]))
    for match in matches(key.chains, response):
        found.mentions += 1
        spans = Choice(match.key), Choice(match.response)
        if not (match.key and match.response):
            found.disagree(MISSING, match.key or match.response or (0, 0), *spans)
            continue
        is_open = match.key in key.unchained or match.response in key.unchained
        if match.antecedents and not is_open:
            found.disagree(LINK, match.key, *map(Choice, match.antecedents))
        if match.key != match.response:
            found.disagree(BOUNDARY, match.key, *spans)
            continue
        found.alike += is_open or not match.antecedents
        first, second = one.mentions[match.key], other.mentions[match.key]
        theirs_by_name = second.confirmed_values()
        given = [
            (name, value, theirs_by_name[name])
            for name, value in first.confirmed_values().items()
            if name in theirs_by_name and not is_bookkeeping(name, one.document.scheme)
        ]
        found.values.update(given)
        if differing := differing_values(first, second, skipped, one.document.scheme):
            sides = (
                tuple(f"{name} = {values[side] or '–'}" for name, values in differing.items())
                for side in (0, 1)
            )
            found.disagree(FEATURE, match.key, *(Choice(values=own) for own in sides))
        if first.id in types and second.id in their_types:
            chosen = types[first.id], their_types[second.id]
            found.values[RELATION_TYPE, *chosen] += 1
            if chosen[0] != chosen[1]:
                found.disagree(RELATION, match.key, *(Choice(values=(own,)) for own in chosen))
    return found


def measures(row: Sequence[float]) -> Figures:
    half = len(row) // 2
    whole, linked = Scores.of_row(row[:half]), Scores.of_row(row[half:])
    figures: Figures = dict.fromkeys(MEASURES)
    if whole.has_counted("mentions"):
        figures["mention_f1"] = whole["mentions"].f1
    if linked.has_counted("muc"):  # which needs a chain
        values = whole.conll, whole["lea"].f1, linked.conll, linked["lea"].f1
        figures |= dict(zip(MEASURES[1:], values, strict=True))
    return figures


def pooled(comparisons: Sequence[PairComparison]) -> Figures:
    return measures(np.sum([comparison.row for comparison in comparisons], axis=0).tolist())


def comparisons_of(team: Team, documents: Documents) -> Comparisons:
    comparisons = {}
    for name, works in documents.items():
        present = combinations((person for person in team.annotators if person in works), 2)
        comparisons[name] = {p: own for p in present if (own := compare(works[p[0]], works[p[1]]))}
    return comparisons


def agreement(team: Team, documents: Documents, all_compared: Comparisons) -> dict[str, Any]:
    annotators = team.annotators
    by_pair: defaultdict[tuple[str, str], list[PairComparison]] = defaultdict(list)
    by_document, rows = [], []
    for name, works in documents.items():
        compared = all_compared[name]
        for pair, comparison in compared.items():
            by_pair[pair].append(comparison)
        if own := list(compared.values()):
            rows.append(_alpha_row(list(works.values())))
            figures = {"alpha": alpha(rows[-1]), **pooled(own), "disagreements": _kinds(own)}
            by_document.append({"document": name, "annotators": list(works), **figures})
    pairs = [_pair(pair, comparisons) for pair, comparisons in by_pair.items()]
    features = dict.fromkeys(name for pair in pairs for name in pair["kappa"])
    kappas = {name: [pair["kappa"].get(name) for pair in pairs] for name in features}
    return {
        "annotators": annotators,
        "documents": len(by_document),
        "alpha": alpha(np.sum(rows, axis=0).tolist()) if rows else None,
        "intervals": _intervals(rows, lambda row: {"alpha": alpha(row)}),
        "pairs": pairs,
        "kappa": {name: _mean(values) for name, values in kappas.items()},
        "disagreements": _kinds([c for comparisons in by_pair.values() for c in comparisons]),
        "by_document": by_document,
        "text_differences": list(_text_differences(team)),
        "progress": {name: _progress(name, team, documents) for name in annotators},
    }


def _text_differences(team: Team) -> Iterator[dict[str, Any]]:
    for name, votes in team.text_votes.items():
        text = next(iter(team.documents[name].values())).text
        for vote in votes:
            start, end = vote.spans[0]
            yield {
                "document": name,
                "kind": vote.kind,
                "line": text.count("\n", 0, start) + 1,
                "words": shown(" ".join(text[start:end].split()), 40),
                "readings": {annotator: shown(own) for annotator, own in vote.values.items()},
            }


def _pair(names: tuple[str, str], comparisons: list[PairComparison]) -> dict[str, Any]:
    values: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for comparison in comparisons:
        for (feature, one, other), count in comparison.values.items():
            values[feature][one, other] += count
    return {
        "annotators": list(names),
        "documents": len(comparisons),
        "words": sum(comparison.words for comparison in comparisons),
        **pooled(comparisons),
        "intervals": _intervals([comparison.row for comparison in comparisons], measures),
        "kappa": {feature: kappa(counts) for feature, counts in values.items()},
        "relations": link_figures([comparison.links for comparison in comparisons]),
        "disagreements": _kinds(comparisons),
    }


def _alpha_row(works: list[AnnotatorVersion]) -> list[float]:
    sides = [
        {s: n for n, chain in enumerate(w.key.chains) for s in chain if s not in w.key.unchained}
        for w in works
    ]
    ranges = shared_ranges(work.key.ranges for work in works)
    items = [s for s in sides[0] if is_within(s, ranges) and all(s in side for side in sides)]
    return alpha_row([{span: side[span] for span in items} for side in sides])


def _intervals(
    rows: list[list[float]], figures: Callable[[list[float]], Figures]
) -> dict[str, list[float]]:
    """At 95%, from documents drawn again at random. One document gives none."""
    if len(rows) < 2:
        return {}
    draws = np.random.default_rng(0).multinomial(len(rows), [1 / len(rows)] * len(rows), RESAMPLES)
    samples = [figures(row) for row in (draws @ np.array(rows)).tolist()]
    known = {name: [x for s in samples if (x := s[name]) is not None] for name in samples[0]}
    return {name: np.percentile(xs, [2.5, 97.5]).tolist() for name, xs in known.items() if xs}


def _kinds(comparisons: list[PairComparison]) -> dict[str, int]:
    counts = Counter(own.kind for found in comparisons for own in found.disagreements)
    return {kind: counts[kind] for kind in KINDS}


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _progress(annotator: str, team: Team, documents: Documents) -> dict[str, int]:
    own = [works[annotator].document for works in documents.values() if annotator in works]
    given = (works[annotator] for works in team.documents.values() if annotator in works)
    return {
        "documents": len(own),
        "whole": sum(d.annotated.ranges in (None, [(0, len(d.text))]) for d in own),
        "words": sum(map(worked_words, own)),
        "mentions": sum(m.referring for document in own for m in document.mentions),
        "suggested": sum(m.referring and m.suggested for d in given for m in d.mentions),
    }
