"""One text as the memory sees it: its spans' vectors, and the examples that work on it gives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from glozz_io.document import Span, span_order
from model.architectures.interface import span_array
from model.arrays import Floats, Integers
from model.heads.attributes import REFERRING
from model.inference.link_scores import LinkScores
from model.inference.prediction import ScoredText
from model.inference.span_scores import BLOCK_WORDS, LOWEST_TEACHABLE
from model.inputs.view import MAX_WIDTH, WordSpan
from model.memory.examples import (
    MENTION,
    NO,
    OPENS_ENTITY,
    YES,
    Claim,
    Correction,
    Examples,
    Vectors,
)
from model.memory.learning import STATE_SCALE, log_odds_of
from model.memory.work import Confirmed

STEP_WORDS = 64
"""The memory learns on a fixed grid, so it does not matter how passages were cut."""
_QUOTED_CHARACTERS = 30
_NEAR_MENTIONS = 40
"""How far back the rules of grammar look, for an example."""
_USUALLY_REFERS = 0.98
"""For a model that knows no expletives."""


@dataclass(frozen=True)
class Evidence:
    """Examples of the two kinds. Each kind has a memory of its own."""

    spans: Examples
    """On what is a mention."""
    mentions: Examples
    """On all the other questions."""

    @classmethod
    def joined(cls, parts: Sequence[Evidence]) -> Evidence:
        spans = Examples.joined([part.spans for part in parts])
        return cls(spans, Examples.joined([part.mentions for part in parts]))


class Reading:
    """It keeps nothing that depends on the work."""

    def __init__(self, scored_text: ScoredText, document: str, text: str) -> None:
        self.view, self.calibration = scored_text.view, scored_text.calibration
        self.scored_text, self.span_scores = scored_text, scored_text.span_scores
        self.document = document
        self._text = text
        labels = self.span_scores.engine.labels
        self._knows_expletives = NO in labels.get(REFERRING, ())
        self._values = [(name, v) for name in labels if name != REFERRING for v in labels[name]]
        self.span_claims: list[Claim] = [(MENTION, YES)]
        self.mention_claims: list[Claim] = [(OPENS_ENTITY, YES), (REFERRING, YES), *self._values]
        self._state_size = self.span_scores.word_states(range(0)).shape[1]
        self._states: dict[int, NDArray[np.int8]] = {}
        self._label_odds: dict[WordSpan, Floats] = {}
        self._link_scores = LinkScores(self.span_scores, self.calibration)

    def take_over(self, earlier: Reading) -> int:
        """From the text before a correction. Returns for how many words all examples still hold."""
        same = self.span_scores.same_words
        self._link_scores.take_over(earlier._link_scores)
        self._label_odds = self.span_scores.still_valid(earlier._label_odds)
        # A block's states are standardised together, with those of a few more words.
        blocks = max(0, min(same, len(self.view) - 1) - 2 * MAX_WIDTH) // BLOCK_WORDS
        self._states = {n: states for n, states in earlier._states.items() if n < blocks}
        return blocks * BLOCK_WORDS

    def vectors(self, spans: Integers) -> Vectors:
        first, last = spans.T
        last = np.minimum(last, first + MAX_WIDTH - 1)
        blocks = first // BLOCK_WORDS
        vectors = np.empty((len(spans), 2 * self._state_size), np.int8)
        for block in np.unique(blocks).tolist():
            rows = blocks == block
            states, start = self._standardised(block), block * BLOCK_WORDS
            vectors[rows] = np.hstack([states[first[rows] - start], states[last[rows] - start]])
        return vectors

    def candidates(self, words: range) -> tuple[Integers, Floats]:
        """The spans that begin on these words, in order, and the detector's scores."""
        spans, scores = self.span_scores.teachable(words)
        start, stop = np.searchsorted(spans[:, 0], [words.start, words.stop])
        return spans[start:stop], scores[start:stop]

    def scores(self, spans: Sequence[WordSpan]) -> Floats:
        """The detector's, down to the lowest that counts."""
        known: dict[WordSpan, float] = {}
        for start in {first - first % STEP_WORDS for first, _ in spans}:
            found, scores = self.candidates(range(start, start + STEP_WORDS))
            known.update(zip(map(tuple, found.tolist()), scores.tolist(), strict=True))
        return np.array([known.get(span, LOWEST_TEACHABLE) for span in spans], np.float32)

    def span_odds(self, scores: Floats) -> Floats:
        """(spans,) -> (spans, 1): the detector's scores as calibrated log-odds."""
        return self.calibration.mention_scale * scores[:, None] + self.calibration.mention_shift

    def mention_odds(self, spans: Sequence[WordSpan]) -> Floats:
        """(mentions, the model's claims). That of opening an entity is left at 0."""
        missing = [span for span in spans if span not in self._label_odds]
        for span, profile in zip(missing, self.span_scores.describe(missing), strict=True):
            refers = _USUALLY_REFERS
            if self._knows_expletives:
                refers = 1 - profile.labels.probability(REFERRING, NO)
            values = (profile.labels.probability(*claim) for claim in self._values)
            self._label_odds[span] = log_odds_of(np.array([0.5, refers, *values], np.float32))
        rows = [self._label_odds[span] for span in spans]
        return np.array(rows, np.float32).reshape(-1, len(self.mention_claims))

    def confirmed_spans(
        self, words: range, is_confirmed: NDArray[np.bool_], mentions: list[Confirmed]
    ) -> Examples:
        spans, _ = self.candidates(words)
        answers = dict.fromkeys(map(tuple, spans[is_confirmed[spans[:, 0]]].tolist()), NO)
        return self._span_examples(answers | dict.fromkeys(self._continuous(mentions), YES))

    def confirmed_mentions(self, mentions: list[Confirmed], earlier: list[Confirmed]) -> Examples:
        """Both for the model and in truth, a mention opens an entity if none of these has it."""
        own = self._placed(mentions)
        placed = self._placed(earlier) | own
        referring = [words for words, mention in placed.items() if mention.referring]
        links = self._link_scores.links(referring)
        near = slice(max(0, len(referring) - len(own) - _NEAR_MENTIONS), None)
        tied = self.scored_text.rules_on(referring[near]).added_to(links[near])
        chances = {words: link.opening for words, link in zip(referring[near], tied, strict=True)}
        opening: dict[WordSpan, tuple[str, float]] = {}
        met = set()
        for words in referring:
            entity = placed[words].entity
            if entity is not None and words in own:
                opening[words] = NO if entity in met else YES, chances[words]
            met.add(entity)
        return self._mention_examples(own, opening)

    def lone(self, mentions: list[Confirmed], rejections: list[Span]) -> Evidence:
        rejected = (self.view.word_span([span]) for span in rejections)
        answers = {words: NO for words in rejected if words}
        answers |= dict.fromkeys(self._continuous(mentions), YES)
        valued = self._mention_examples(self._placed(mentions), {})
        return Evidence(self._span_examples(answers), valued)

    def _placed(self, mentions: list[Confirmed]) -> dict[WordSpan, Confirmed]:
        """In text order. Of two on the same words, always the same one."""
        placed: dict[WordSpan, Confirmed] = {}
        for mention in mentions:
            if words := self.view.word_span(mention.spans):
                rival = placed.get(words)
                placed[words] = min(mention, rival, key=_precedence) if rival else mention
        return {words: placed[words] for words in sorted(placed, key=span_order)}

    def _continuous(self, mentions: list[Confirmed]) -> list[WordSpan]:
        placed = self._placed([mention for mention in mentions if len(mention.spans) == 1])
        return [(first, last) for first, last in placed if last - first < MAX_WIDTH]

    def _span_examples(self, answers: dict[WordSpan, str]) -> Examples:
        spans = sorted(answers)
        said = [{MENTION: answers[span]} for span in spans]
        return self._examples(spans, said, self.span_odds(self.scores(spans)))

    def _mention_examples(
        self, placed: dict[WordSpan, Confirmed], opening: dict[WordSpan, tuple[str, float]]
    ) -> Examples:
        log_odds, said = self.mention_odds(list(placed)), []
        for row, (words, mention) in enumerate(placed.items()):
            said.append(dict(sorted(mention.values.items())))
            said[row][REFERRING] = YES if mention.referring else NO
            if words in opening:
                said[row][OPENS_ENTITY], probability = opening[words]
                log_odds[row, 0] = log_odds_of(np.array(probability))
        return self._examples(list(placed), said, log_odds)

    def _examples(
        self, spans: list[WordSpan], said: list[dict[str, str]], log_odds: Floats
    ) -> Examples:
        corrections = list(map(self._correction, spans, said))
        # The network's last digits depend on what it was asked at the same time.
        rounded = (np.round(log_odds * 16) / 16).astype(np.float32)
        words = span_array(spans)
        return Examples(corrections, words, self.vectors(words), rounded)

    def _correction(self, words: WordSpan, answers: dict[str, str]) -> Correction:
        start, end = self.view.character_span(words)
        before = self._text[max(0, start - _QUOTED_CHARACTERS) : start]
        after = self._text[end : end + _QUOTED_CHARACTERS]
        wording = self._text[start:end]
        return Correction(self.document, (start, end), before, wording, after, answers)

    def _standardised(self, block: int) -> NDArray[np.int8]:
        """The states of the words that a block's spans reach, in whole numbers, all of one length.

        They are standardised among themselves, so it does not matter how much else was read.
        """
        if block not in self._states:
            stop = min(len(self.view), (block + 1) * BLOCK_WORDS + MAX_WIDTH)
            start = max(0, min(block * BLOCK_WORDS, stop - BLOCK_WORDS))
            states = self.span_scores.word_states(range(start, stop))
            states = (states - states.mean(axis=0)) / (states.std(axis=0) + 1e-3)
            states = states[block * BLOCK_WORDS - start :]
            states *= STATE_SCALE / (np.sqrt(np.square(states).mean(axis=1, keepdims=True)) + 1e-6)
            self._states[block] = np.round(states).clip(-127, 127).astype(np.int8)
        return self._states[block]


def _precedence(mention: Confirmed) -> tuple[bool, str, list[tuple[str, str]]]:
    return not mention.referring, mention.entity or "", sorted(mention.values.items())
