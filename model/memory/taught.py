"""A text's scores as corrections have changed them, and the correction behind each change."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from model.architectures.interface import span_array
from model.arrays import Floats, Integers
from model.heads.attributes import REFERRING, AttributeScores, Layout
from model.inference.decoding import Links
from model.inference.prediction import PredictedMention
from model.inference.span_scores import Candidate, MentionProfile
from model.inputs.view import WordSpan
from model.memory.examples import MENTION, NO, OPENS_ENTITY, YES, YES_OR_NO, Claim, Correction
from model.memory.learned import Learned
from model.memory.learning import SUREST, log_odds_of, probability_of
from model.memory.reading import Reading

_LIKELY = 0.55


@dataclass(frozen=True)
class Reason:
    """A suggestion gives this answer to this question, unlike the model, after this correction."""

    question: str
    answer: str
    correction: Correction


class Taught:
    """What one state of the work teaches. Spans that begin on a confirmed word stay as they are."""

    def __init__(
        self, reading: Reading, is_confirmed: NDArray[np.bool_], spans: Learned, mentions: Learned
    ) -> None:
        self._reading, self._is_confirmed = reading, is_confirmed
        self._spans, self._mentions = spans, mentions
        self._scored: dict[range, tuple[Integers, Floats]] = {}

    def __bool__(self) -> bool:
        """False while there is nothing to learn from."""
        return bool(self._spans or self._mentions)

    @property
    def values(self) -> list[Claim]:
        """The types and the features' values that it can give."""
        return [claim for claim in self._mentions.claims.listed if claim[0] not in YES_OR_NO]

    def candidates(self, words: range, floor: float) -> list[Candidate]:
        """The spans inside `words` whose log-odds are above `floor`, best first."""
        if words not in self._scored:
            self._scored[words] = self._scores_in(words)
        spans, scores = self._scored[words]
        kept = np.flatnonzero(scores > floor)
        ranked = kept[np.argsort(-scores[kept], kind="stable")]
        return list(zip(map(tuple, spans[ranked].tolist()), scores[ranked].tolist(), strict=True))

    def _scores_in(self, words: range) -> tuple[Integers, Floats]:
        spans, scores = self._reading.candidates(words)
        is_inside = spans[:, 1] < words.stop
        spans, scores = spans[is_inside], scores[is_inside]
        if (scale := self._reading.calibration.mention_scale) > 0:
            is_open = ~self._is_confirmed[spans[:, 0]]
            shifts = self._spans.shifts(spans[is_open], self._reading.span_odds(scores[is_open]))
            scores[is_open] += shifts[:, 0] / scale
        return spans, scores

    def relabel(self, mentions: Sequence[PredictedMention]) -> None:
        """Gives them their new labels, and says again whether they refer."""
        unsettled = [mention for mention in mentions if not self._is_confirmed[mention.words[0]]]
        labels = self.labels([mention.words for mention in unsettled])
        for mention, own in zip(unsettled, labels, strict=True):
            mention.labels = own
            if mention.given is None:
                mention.referring = own.is_referring

    def labels(self, spans: Sequence[WordSpan]) -> list[AttributeScores]:
        """Values that the model lacks are given only where one of them is likely."""
        claims = self._mentions.claims
        log_odds = claims.log_odds(self._reading.mention_odds(spans))
        log_odds += self._mentions.shifts(span_array(list(spans)), log_odds)
        chances = probability_of(log_odds)  # (spans, claims)
        refers = chances[:, claims.columns_of(REFERRING)]
        layout: Layout = {REFERRING: (slice(0, 2), [YES, NO])}
        probabilities = np.hstack([refers, 1 - refers])
        is_given = {REFERRING: np.ones(len(spans), bool)}
        for question in dict.fromkeys(q for q, _ in claims.listed if q not in YES_OR_NO):
            columns, start = claims.columns_of(question), probabilities.shape[1]
            values = [claims.listed[column][1] for column in columns]
            own = chances[:, columns]
            layout[question] = slice(start, start + len(values)), values
            probabilities = np.hstack([probabilities, own / (own.sum(1, keepdims=True) + 1e-9)])
            is_given[question] = (own.max(axis=1) > _LIKELY) | claims.is_known[columns].any()
        labels, is_referring = [], (refers[:, 0] >= 0.5).tolist()
        for rank, profile in enumerate(self._reading.span_scores.describe(spans)):
            if len(layout) == 1 and is_referring[rank] == profile.referring:
                labels.append(profile.labels)  # the usual case, where no values are annotated
                continue
            given = {question: own for question, own in layout.items() if is_given[question][rank]}
            labels.append(profile.labels.replaced(given, probabilities[rank]))
        return labels

    def links(self, spans: Sequence[WordSpan], links: Mapping[int, Links]) -> dict[int, Links]:
        """New links for the mentions at these positions. Their antecedents keep their order."""
        open_links = {position: link for position, link in links.items() if link.antecedents}
        claims, own = self._mentions.claims, span_array([spans[n] for n in open_links])
        (column,) = claims.columns_of(OPENS_ENTITY)
        log_odds = np.zeros((len(own), len(claims)), np.float32)
        log_odds[:, column] = log_odds_of(np.array([link.opening for link in open_links.values()]))
        log_odds += self._mentions.shifts(own, log_odds)
        shares = probability_of(log_odds[:, column].clip(-SUREST, SUREST)).tolist()
        pairs = zip(open_links.items(), shares, strict=True)
        return {position: link.with_opening(share) for (position, link), share in pairs}

    def reasons(
        self, mentions: Sequence[PredictedMention], floor: float | None = None
    ) -> list[Reason | None]:
        """For each mention of a prediction made with this and `floor`: why the model's differs."""
        floor = self._reading.calibration.threshold if floor is None else floor
        span_scores, words = self._reading.span_scores, [mention.words for mention in mentions]
        was_found = [span_scores.is_above(span, floor) for span in words]
        changes = list(map(_change, mentions, span_scores.describe(words), was_found))
        reasons: list[Reason | None] = [None] * len(mentions)
        for learned in (self._spans, self._mentions):
            asked = {
                rank: change
                for rank, change in enumerate(changes)
                if change and (change[0] == MENTION) == (learned is self._spans)
            }
            if not asked:
                continue
            is_denial = [q in YES_OR_NO and answer == NO for q, answer in asked.values()]
            affirmed = [(q, YES if q in YES_OR_NO else answer) for q, answer in asked.values()]
            columns = np.array([learned.claims.listed.index(claim) for claim in affirmed])
            spans = span_array([mentions[rank].words for rank in asked])
            found = learned.strongest(spans, columns, np.where(is_denial, -1.0, 1.0))
            for (rank, change), correction in zip(asked.items(), found, strict=True):
                reasons[rank] = Reason(*change, correction) if correction else None
        return reasons


def _change(mention: PredictedMention, untaught: MentionProfile, was_found: bool) -> Claim | None:
    """The first thing that it says otherwise than the model alone."""
    if mention.given is None and not was_found:
        return MENTION, YES
    if mention.given is None and mention.referring != untaught.referring:
        return REFERRING, YES if mention.referring else NO
    if mention.is_relinked:
        return OPENS_ENTITY, YES if mention.choices[0].antecedent is None else NO
    if mention.labels is untaught.labels:
        return None
    said = untaught.labels.likeliest
    for question, answer in mention.labels.likeliest.items():
        if question != REFERRING and answer != said.get(question):
            return question, answer
    return None
