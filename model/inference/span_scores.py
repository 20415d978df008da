"""What a network makes of a text, whatever is annotated in it. Worked out once, on demand."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np

from model.architectures.interface import span_array
from model.arrays import Floats, Integers, batched, blocks
from model.engines.engine import Engine, WordStates
from model.engines.parsing import parse_alone
from model.engines.state_cache import KeptStates
from model.heads.attributes import AttributeScores
from model.inputs.corrected import Unchanged, same_beginning
from model.inputs.view import MAX_WIDTH, View, WordSpan
from model.syntax.parse import Parse
from model.syntax.phrases import Phrase, phrase_of, words_read_for

LOWEST_LOG_ODDS = -3.0
LOWEST_TEACHABLE = -7.0
"""Corrections can raise a span to a mention from these log-odds."""
BLOCK_WORDS = 256
_MOST_TEACHABLE = 4 * BLOCK_WORDS
"""In a block. Only a model that has hardly been trained finds that many."""
SPANS_AT_ONCE = 128
_FORWARD_STEPS = 3
"""For each step back, which only adds antecedents."""
_FEW_BLOCKS = 12
"""Up to so many that a correction has changed are read again at once."""
Value = TypeVar("Value")
Candidate = tuple[WordSpan, float]


@dataclass
class MentionProfile:
    """What the network makes of a span once it is taken as a mention."""

    vector: Floats
    outputs: dict[str, Any]
    """What each mention head says, by its name in the network."""

    @property
    def labels(self) -> AttributeScores:
        return cast(AttributeScores, self.outputs["attributes"])

    @cached_property
    def referring(self) -> bool:
        return self.labels.is_referring


class SpanScores:
    """For one text: which spans may be mentions, and the profile of each that was asked for."""

    def __init__(
        self,
        engine: Engine,
        view: View,
        kept: KeptStates | None = None,
        earlier: SpanScores | None = None,
    ) -> None:
        """`earlier` has the same engine's scores for this text before it was corrected."""
        self.engine, self.view = engine, view
        self.kept = kept
        self._states: WordStates = (
            engine.reopen(view, kept, earlier._states) if earlier else engine.open(view, kept)
        )
        self.is_all_kept = earlier is None
        """What is taken over from before a correction does not go to disk again."""
        self._blocks = blocks(0, len(view), BLOCK_WORDS)
        self._candidates: dict[range, dict[WordSpan, float]] = {}
        self._teachable: dict[range, tuple[Integers, Floats]] = {}
        self._descriptions: dict[WordSpan, MentionProfile] = {}
        self._phrases: dict[WordSpan, Phrase] = {}
        self.same_words = 0
        """How many words from the start a correction has changed nothing for."""
        self._earlier = weakref.ref(earlier) if earlier else None
        self._changed_blocks: list[range] = []
        if earlier and self._states.unchanged:
            self._take_over(earlier, self._states.unchanged)

    def candidates(self, words: range | None = None) -> list[Candidate]:
        """The plausible spans inside `words`, with their log-odds, best first."""
        words = range(len(self.view)) if words is None else words
        chosen = self._scanned(words)
        found = [c for b in chosen for c in self._candidates[b].items() if c[0][1] < words.stop]
        return sorted(found, key=lambda candidate: -candidate[1])

    def is_above(self, span: WordSpan, floor: float) -> bool:
        """Whether it is among the candidates, with log-odds above `floor`."""
        block = self._blocks[span[0] // BLOCK_WORDS]
        self._scan([block])
        return self._candidates[block].get(span, floor) > floor

    def teachable(self, words: range) -> tuple[Integers, Floats]:
        """The spans of the blocks that hold these words, unlikely ones too, and their log-odds."""
        found = [self._teachable[block] for block in self._scanned(words)]
        spans = np.concatenate([span_array([]), *(spans for spans, _ in found)])
        return spans, np.concatenate([np.zeros(0, np.float32), *(logits for _, logits in found)])

    def word_states(self, words: range) -> Floats:
        self._states.prepare([words] if words else [])
        return self._states.of_words(words)

    def read_around(self, focus: int, has_time: Callable[[], bool], step: int = 0) -> range:
        """Read around the word `focus` while there is time, and a little in any case.

        Returns the stretch around it that has been read, at this call or an earlier one. It
        reads `step` blocks at a time, or else enough to keep every core busy.
        """
        count, step = len(self._blocks), step or max(3, 2 * self.engine.threads)
        start = stop = max(0, min(focus // BLOCK_WORDS, count) - 1)
        steps = 0
        if len(self._changed_blocks) <= _FEW_BLOCKS and (changed := self._changed_blocks):
            self._changed_blocks, steps = [], 1
            self._scan([*changed, *self._blocks[start : start + 1]])
        while True:
            while stop < count and self._blocks[stop] in self._candidates:
                stop += 1
            while start > 0 and self._blocks[start - 1] in self._candidates:
                start -= 1
            if stop - start == count or (steps and not has_time()):
                return range(start * BLOCK_WORDS, min(stop * BLOCK_WORDS, len(self.view)))
            steps += 1
            is_forward = stop < count and (start == 0 or steps % (_FORWARD_STEPS + 1) > 0)
            first = stop if is_forward else max(0, start - step)
            self._scan(self._blocks[first : first + step])

    def describe(self, spans: Sequence[WordSpan]) -> list[MentionProfile]:
        if missing := [span for span in dict.fromkeys(spans) if span not in self._descriptions]:
            self._states.prepare([range(first, last + 1) for first, last in missing])
            batches = batched(missing, SPANS_AT_ONCE)
            for batch, found in zip(batches, self.engine.map(self._describe, batches), strict=True):
                self._descriptions.update(zip(batch, found, strict=True))
        return [self._descriptions[span] for span in spans]

    def phrases(self, spans: Sequence[WordSpan]) -> list[Phrase]:
        if missing := [span for span in spans if span not in self._phrases]:
            parse = self.parse
            self.engine.map(parse.read, parse.missing(map(words_read_for, missing)))
            self._phrases |= {span: phrase_of(self.view, parse, span) for span in missing}
        return [self._phrases[span] for span in spans]

    @cached_property
    def parse(self) -> Parse:
        return self._states.parse or parse_alone(self.view, self.kept)

    def follows(self, other: SpanScores) -> bool:
        """Whether its text is a correction of the other's, from which it has taken over."""
        return self._earlier is not None and self._earlier() is other

    def still_valid(self, known: Mapping[WordSpan, Value]) -> dict[WordSpan, Value]:
        """Of what followed from spans' states before a correction, at their new places."""
        return {
            (first + stretch.shift, last + stretch.shift): value
            for stretch in self._states.unchanged
            for (first, last), value in known.items()
            if stretch.holds(first + stretch.shift, last + stretch.shift)
        }

    def _take_over(self, earlier: SpanScores, stretches: Sequence[Unchanged]) -> None:
        self._descriptions = self.still_valid(earlier._descriptions)
        for stretch in stretches:
            for block in self._blocks:
                reach = max(0, block.start - 1), min(len(self.view) - 1, block.stop + MAX_WIDTH)
                if stretch.holds(*reach):
                    self._take_block(block, earlier, stretch.shift)
        starts = {block.start for block in earlier._candidates}
        read = (block for block in self._blocks if block.start in starts)
        self._changed_blocks = [block for block in read if block not in self._candidates]
        if stretches[0].words.start == stretches[0].shift == 0:
            self.same_words = min(stretches[0].words.stop, same_beginning(self.view, earlier.view))
        self._phrases = {
            span: phrase
            for span, phrase in earlier._phrases.items()
            if words_read_for(span).stop <= self.same_words
        }

    def _take_block(self, block: range, earlier: SpanScores, shift: int) -> None:
        old = range(block.start - shift, block.stop - shift)
        if all(own in earlier._candidates for own in earlier._blocks_over(old)):
            spans, logits = earlier.teachable(old)
            is_inside = (old.start <= spans[:, 0]) & (spans[:, 0] < old.stop)
            self._candidates[block] = self._keep(block, spans[is_inside] + shift, logits[is_inside])

    def _blocks_over(self, words: range) -> list[range]:
        return self._blocks[words.start // BLOCK_WORDS : -(-words.stop // BLOCK_WORDS)]

    def _scanned(self, words: range) -> list[range]:
        chosen = self._blocks_over(words)
        self._scan(chosen)
        return chosen

    def _scan(self, chosen: list[range]) -> None:
        if missing := [block for block in chosen if block not in self._candidates]:
            self._states.prepare([range(max(0, b.start - 1), b.stop + MAX_WIDTH) for b in missing])
            found = self.engine.map(self._detect, missing)
            self._candidates.update(zip(missing, found, strict=True))

    def _detect(self, block: range) -> dict[WordSpan, float]:
        spans = self.view.candidates(block.start, block.stop)
        return self._keep(block, spans, self._states.detect(spans))

    def _keep(self, block: range, spans: Integers, logits: Floats) -> dict[WordSpan, float]:
        likely = np.flatnonzero(logits > LOWEST_TEACHABLE)
        best = np.sort(likely[np.argsort(-logits[likely], kind="stable")[:_MOST_TEACHABLE]])
        self._teachable[block] = spans[best], logits[best]
        kept = logits > LOWEST_LOG_ODDS
        pairs = zip(spans[kept].tolist(), logits[kept].tolist(), strict=True)
        return {(first, last): logit for (first, last), logit in pairs}

    def _describe(self, spans: list[WordSpan]) -> list[MentionProfile]:
        vectors, scores = self._states.describe(span_array(spans))
        outputs, start = {}, 0
        for name, head in self.engine.network.mention_heads().items():
            outputs[name] = head.outputs(scores[:, start : start + head.columns])
            start += head.columns
        return [
            MentionProfile(vector, {name: own[rank] for name, own in outputs.items()})
            for rank, vector in enumerate(vectors)
        ]
