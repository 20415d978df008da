"""Finding which model's conventions are nearest to a campaign's."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import replace

from glozz_io.document import Document
from model.inference.prediction import Extent, Predictor
from model.scoring.evaluation import predicted_chains
from model.scoring.key import Key
from model.scoring.metrics import Scores

SAMPLE_WORDS, WORDS_OF_A_TEXT = 4_000, 2_000
"""Conventions show within a few pages."""


def fit(predictor: Predictor, documents: list[Document]) -> float:
    """CoNLL on a sample of the corrections, or mention F1 if they have no chains."""
    scores, has_chains, left = Scores(), False, SAMPLE_WORDS
    for document in documents:
        key = Key.of(document)
        if left <= 0 or not key.chains:
            continue
        scored_text = predictor.read(document)
        view = scored_text.view
        first = max(0, bisect_left(view.ends, key.spans[0][0]) - 1)
        stop = min(first + WORDS_OF_A_TEXT, bisect_left(view.starts, key.spans[-1][1]))
        if stop <= first:
            continue
        start, end = view.character_span((first, stop - 1))
        ranges = [(max(a, start), min(b, end)) for a, b in key.ranges or [(start, end)]]
        key = replace(key, ranges=[(a, b) for a, b in ranges if a < b])
        key.chains = key.within(key.chains)
        key.unchained &= set(key.spans)
        key.score(predicted_chains(scored_text.predict(extent=Extent(range(first, stop)))), scores)
        has_chains, left = has_chains or key.has_chains, left - (stop - first)
    return scores.conll if has_chains else scores["mentions"].f1
