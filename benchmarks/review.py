"""Correcting a pre-annotated document: how much there is to do, and what the doubts alone give."""

from __future__ import annotations

from collections import Counter
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment

from glozz_io import Document
from glozz_io.document import Span, span_order
from model.scoring.key import scored_chains
from model.scoring.metrics import Scores

Labels = dict[Span, int]
"""Each mention's chain, in the order of the text."""


def labels_of(document: Document) -> Labels:
    chain_of = {span: n for n, chain in enumerate(scored_chains(document)) for span in chain}
    return {span: chain_of[span] for span in sorted(chain_of, key=span_order)}


def doubts_of(document: Document) -> set[Span]:
    return {mention.spans[0] for mention in document.mentions if mention.doubtful}


def antecedents(labels: Labels) -> dict[Span, Span | None]:
    latest: dict[int, Span] = {}
    found = {}
    for span, chain in labels.items():
        found[span], latest[chain] = latest.get(chain), span
    return found


def wrong_predictions(gold: Labels, found: Labels) -> set[Span]:
    """Those whose span is wrong, or whose antecedent, or lack of one, is."""
    expected = antecedents(gold)
    return {
        span
        for span, earlier in antecedents(found).items()
        if span not in gold or (gold.get(earlier) != gold[span] if earlier else expected[span])
    }


def edits(gold: Labels, found: Labels) -> Counter[str]:
    """Each label stays with the gold chain that spares most work. No arc is used."""
    shared = gold.keys() & found.keys()
    overlaps = np.zeros((max(gold.values(), default=0) + 1, max(found.values(), default=0) + 1))
    for span in shared:
        overlaps[gold[span], found[span]] += 1
    kept = int(overlaps[linear_sum_assignment(overlaps, maximize=True)].sum())
    return Counter(
        deleted=len(found) - len(shared),
        drawn=len(gold) - len(shared),
        relabelled=len(shared) - kept,
    )


def mend_doubts(gold: Labels, found: Labels, doubts: set[Span]) -> list[list[Span]]:
    """The chains after a simulated annotator has put each doubtful mention right, in order.

    A false span is deleted, or redrawn if a missed mention shares one of its ends. A mention gets
    the label of its true antecedent, or a new one. If it began a chain, an arc brings the rest.
    """
    mended, fresh = dict(found), count(len(found))
    for span in sorted(doubts & found.keys(), key=span_order):
        if span not in gold:
            label, missed = mended.pop(span), gold.keys() - mended.keys()
            near = [other for other in missed if other[0] == span[0] or other[1] == span[1]]
            if not near:
                continue
            mended[span := min(near)] = label
        earlier = [other for other in mended if span_order(other) < span_order(span)]
        right = max((s for s in earlier if gold.get(s) == gold[span]), key=span_order, default=None)
        old = mended[span]
        began_chain = all(mended[other] != old for other in earlier)
        if right and began_chain:
            mended |= {other: mended[right] for other in mended if mended[other] == old}
        elif right or not began_chain:
            mended[span] = mended[right] if right else next(fresh)
    chains: dict[int, list[Span]] = {}
    for span, label in mended.items():
        chains.setdefault(label, []).append(span)
    return list(chains.values())


def report_review(dev: list[Document], predicted: list[Document]) -> None:
    counts, work, before, after = Counter[str](), Counter[str](), Scores(), Scores()
    for key, response in zip(dev, predicted, strict=True):
        gold, found, doubts = labels_of(key), labels_of(response), doubts_of(response)
        wrong = wrong_predictions(gold, found)
        counts.update(gold=len(gold), found=len(found), doubts=len(doubts), wrong=len(wrong))
        counts.update(caught=len(wrong & doubts))
        work += edits(gold, found)
        before.add(scored_chains(key), scored_chains(response))
        after.add(scored_chains(key), mend_doubts(gold, found, doubts))
    rates = ", ".join(f"{100 * n / counts['gold']:.1f} {kind}" for kind, n in work.items())
    print(f"Edits per 100 gold mentions: {100 * work.total() / counts['gold']:.1f} ({rates})")
    print(
        f"Doubtful: {counts['doubts'] / counts['found']:.1%} of the predictions, "
        f"with {counts['caught'] / counts['wrong']:.1%} of the wrong ones"
    )
    print(f"CoNLL: {100 * before.conll:.1f}; with the doubts mended: {100 * after.conll:.1f}")
