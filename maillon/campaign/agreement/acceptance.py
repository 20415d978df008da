"""Telling when two annotators agree only because both have kept what the model suggested."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from glozz_io import Coverage, Document
from glozz_io.privacy.blind import is_blind
from glozz_io.text.coverage import shared_ranges
from glozz_io.text.segmentation import with_tokens
from maillon.campaign.agreement.figures import Comparisons, PairComparison, compare
from maillon.campaign.agreement.versions import AnnotatorVersion, Documents
from model.annotator import Annotator
from model.inference.settings import Settings

NEARLY_ALL = 0.9
"""Of an annotator's mentions, as the model has them. See docs/benchmarks.md."""
_SUSPICIOUS = 2 * NEARLY_ALL - 1
"""Two who are each that close to the model are at least this close to each other."""
_FEWEST_MENTIONS = 50
_WORDS = 1500
"""The model reads that many for each pair, which takes it a second or two."""


def accepted_shares(
    documents: Documents, comparisons: Comparisons, folder: Path | None
) -> dict[str, float]:
    """For each annotator of such a pair, the share of mentions that are just as the model's."""
    assisted = [
        (name, pair, comparison)
        for name, by_pair in comparisons.items()
        for pair, comparison in by_pair.items()
        if not any(is_blind(documents[name][annotator].document) for annotator in pair)
    ]
    annotator, accepted = None, dict[str, float]()
    for pair in dict.fromkeys(pair for _name, pair, _comparison in assisted):
        shared = {name: comparison for name, own, comparison in assisted if own == pair}
        if _share_alike(shared.values()) >= _SUSPICIOUS:
            annotator = annotator or Annotator(Settings(folder))
            shares = shares_like_the_model([documents[name] for name in shared], pair, annotator)
            accepted |= shares if min(shares.values()) >= NEARLY_ALL else {}
    return accepted


def shares_like_the_model(
    documents: list[dict[str, AnnotatorVersion]], names: tuple[str, ...], annotator: Annotator
) -> dict[str, float]:
    """On the beginning of what they have all worked through."""
    model = annotator.model_for(*(works[name].document for works in documents for name in names))
    found: dict[str, list[PairComparison]] = {name: [] for name in names}
    words_left = _WORDS
    for works in documents:
        if words_left <= 0:
            break
        sample = _sample([works[name] for name in names], words_left)
        words_left -= len(sample.tokens)
        predicted = model.annotate(sample)
        predicted.annotated = Coverage(ranges=[(0, len(sample.text))])
        for name in names:
            found[name] += filter(None, [compare(works[name], AnnotatorVersion(predicted))])
    return {name: _share_alike(own) for name, own in found.items()}


def _sample(works: list[AnnotatorVersion], words: int) -> Document:
    """The bare text, up to the end of the turn in which that many shared words have gone by."""
    whole = with_tokens(works[0].document)
    ranges = shared_ranges(work.key.ranges for work in works) or [(0, len(whole.text))]
    ends = [end for _start, end in whole.tokens if ranges[0][0] < end <= ranges[-1][1]]
    last = ends[:words][-1] if ends else 0
    end = next((turn.end for turn in whole.utterances if turn.end >= last), len(whole.text))
    turns = [turn for turn in whole.utterances if turn.end <= end]
    tokens = [token for token in whole.tokens if token[1] <= end]
    return Document(whole.id, whole.text[:end], turns, tokens, scheme=whole.scheme)


def _share_alike(comparisons: Iterable[PairComparison]) -> float:
    """In boundaries and antecedent. 0 where there are too few mentions to tell."""
    counts = Counter[str]()
    for comparison in comparisons:
        counts.update(alike=comparison.alike, mentions=comparison.mentions)
    return counts["alike"] / counts["mentions"] if counts["mentions"] >= _FEWEST_MENTIONS else 0
