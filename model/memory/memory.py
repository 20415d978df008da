"""From a person's work on one text, and the lessons of her other documents, to what they teach."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache
from msgspec import msgpack

from model.arrays import blocks
from model.errors import ModelError
from model.inference.prediction import ScoredText
from model.memory.examples import Claim, Claims, Examples, digest
from model.memory.learned import Learned
from model.memory.lesson import Chapter, Lesson
from model.memory.reading import STEP_WORDS, Evidence, Reading
from model.memory.stages import Effects, Stage, Stages
from model.memory.taught import Taught
from model.memory.work import PlacedWork, Work

CHAPTER_WORDS = 32 * STEP_WORDS
MOST_WORDS = 10 * CHAPTER_WORDS
"""The memory holds this many confirmed words at most, beside the chapter under way."""
FEWEST_WORDS = 5 * CHAPTER_WORDS
"""It keeps at least this many when it forgets."""
MOST_LONE = 128
_KEPT_CHAPTERS = 32
_KEPT_STEPS = 2 * CHAPTER_WORDS // STEP_WORDS


class _Learning(NamedTuple):
    """All that one state of the work has taught."""

    claims: Claims
    spans: list[Stage]
    mentions: list[Stage]
    lone: Evidence


class Memory:
    """One person's, for one model. What it keeps changes no answer. Only one thread may use it."""

    def __init__(self, model: str) -> None:
        self.model = model
        """It identifies the weights."""
        self.of_spans, self.of_mentions = Stages(), Stages()

    def open(
        self, scored_text: ScoredText, document: str, text: str, lessons: Iterable[Lesson] = ()
    ) -> TextMemory:
        """`lessons` are taken in turn, the latest first, and only until the memory is full."""
        return TextMemory(self, Reading(scored_text, document, text), lessons)


class TextMemory:
    """A memory at work on one text."""

    def __init__(self, memory: Memory, reading: Reading, lessons: Iterable[Lesson]) -> None:
        self.scored_text, self._memory, self._reading = reading.scored_text, memory, reading
        self._carried: list[tuple[str, Chapter]] = []
        self._carried_lone = reading.lone([], [])
        self._take(lessons)
        self._span_effects = self._effects(memory.of_spans, Claims(reading.span_claims, {}))
        self._mention_effects = self._effects(
            memory.of_mentions, Claims(reading.mention_claims, {})
        )
        self._chapters: LRUCache[bytes, Chapter] = LRUCache(_KEPT_CHAPTERS)
        self._steps: LRUCache[tuple[int, bytes], Evidence] = LRUCache(_KEPT_STEPS)
        """By where each ends, and the work up to there."""
        self._last: _Learning | None = None
        """Held, so that work on other texts cannot push its stages out of the memory."""
        self._inherited: _Learning | None = None
        self._lone = b"", self._carried_lone, self._carried_lone
        """What stands for the lone gestures here, their examples, and those with the carried."""

    def taught(self, work: Work) -> Taught:
        """Give it to `ScoredText.predict`."""
        placed = PlacedWork(work, self._reading.view)
        self._last = self._inherited or self._learn(placed)
        self._inherited = None
        claims, spans, mentions, lone = self._last
        self._use_claims(claims)
        return Taught(
            self._reading,
            placed.is_confirmed,
            Learned(self._span_effects, spans, lone.spans),
            Learned(self._mention_effects, mentions, lone.mentions),
        )

    def _use_claims(self, claims: Claims) -> None:
        if claims.key != self._mention_effects.claims.key:
            self._mention_effects = self._effects(self._memory.of_mentions, claims)

    def _learn(self, placed: PlacedWork) -> _Learning:
        settled, under_way = _chapters_of(placed)
        chapters = [each.evidence for each in self._within_bounds(self._carried, settled, placed)]
        steps = self._steps_of(under_way, placed)
        _, lone = self._lone_evidence(placed)
        claims = self._claims([*chapters, *steps, lone])
        self._use_claims(claims)
        spans = _row(self._span_effects, [c.spans for c in chapters], [s.spans for s in steps])
        mentions = _row(
            self._mention_effects, [c.mentions for c in chapters], [s.mentions for s in steps]
        )
        return _Learning(claims, spans, mentions, lone)

    def take_over(self, earlier: TextMemory) -> None:
        """From the text just before a correction: what it found in the words before the change.

        A correction teaches nothing, so the next answer, which has to be quick, uses what was
        learned before it. The one after that learns from the new text.
        """
        words = self._reading.take_over(earlier._reading)
        for key, chapter in earlier._chapters.items():
            if (chapter.number + 1) * CHAPTER_WORDS <= words:
                self._chapters[key] = chapter
        self._steps.update((key, step) for key, step in earlier._steps.items() if key[0] <= words)
        self._inherited = earlier._last

    def lesson(self, work: Work) -> Lesson:
        """What this work leaves for the person's other documents."""
        placed = PlacedWork(work, self._reading.view)
        settled, under_way = _chapters_of(placed)
        chapters = self._within_bounds([], [*settled, under_way] if under_way else settled, placed)
        lone, _ = self._lone_evidence(placed)
        return Lesson(self._reading.document, self._memory.model, chapters, lone)

    def _take(self, lessons: Iterable[Lesson]) -> None:
        words = 0
        for lesson in lessons:
            if lesson.model != self._memory.model:
                raise ModelError(
                    f"{lesson.document}: its lesson was made with another model. Make it again."
                )
            if lesson.document == self._reading.document:
                continue  # the work itself is given
            self._carried_lone = _latest([lesson.lone, self._carried_lone])
            self._carried[:0] = [(lesson.document, chapter) for chapter in lesson.chapters]
            words += max(STEP_WORDS, sum(chapter.words for chapter in lesson.chapters))
            if words > MOST_WORDS:
                return

    def _within_bounds(
        self, carried: list[tuple[str, Chapter]], own: list[range], placed: PlacedWork
    ) -> list[Chapter]:
        """The last of these chapters. Those that are left out are not even read."""
        names = [(document, chapter.number) for document, chapter in carried]
        names += [(self._reading.document, words.start // CHAPTER_WORDS) for words in own]
        sizes = [chapter.words for _, chapter in carried] + [placed.count(words) for words in own]
        first = _first_remembered(names, sizes)
        chapters = [chapter for _, chapter in carried[first:]]
        return chapters + [self._chapter(w, placed) for w in own[max(0, first - len(carried)) :]]

    def _chapter(self, words: range, placed: PlacedWork) -> Chapter:
        if (key := placed.key_of(words)) not in self._chapters:
            whole = self._evidence(words, words.start, placed)
            evidence = Evidence(
                _instructive(whole.spans, self._span_effects.claims),
                _instructive(whole.mentions, self._claims([whole])),
            )
            number = words.start // CHAPTER_WORDS
            self._chapters[key] = Chapter(number, placed.count(words), evidence)
        return self._chapters[key]

    def _steps_of(self, chapter: range, placed: PlacedWork) -> list[Evidence]:
        steps, key = [], b""
        for words in blocks(chapter.start, chapter.stop, STEP_WORDS):
            if not placed.count(words):
                continue
            key = digest(key, placed.key_of(words))
            if (words.stop, key) not in self._steps:
                self._steps[words.stop, key] = self._evidence(words, chapter.start, placed)
            steps.append(self._steps[words.stop, key])
        return steps

    def _evidence(self, words: range, chapter_start: int, placed: PlacedWork) -> Evidence:
        own = placed.mentions_in(words)
        earlier = placed.mentions_in(range(chapter_start, words.start))
        spans = self._reading.confirmed_spans(words, placed.is_confirmed, own)
        return Evidence(spans, self._reading.confirmed_mentions(own, earlier))

    def _lone_evidence(self, placed: PlacedWork) -> tuple[Evidence, Evidence]:
        """That of this text; and the same after that of the others."""
        mentions = placed.lone_mentions()[-MOST_LONE:]
        rejections = placed.lone_rejections()[-MOST_LONE:]
        if (key := msgpack.encode((mentions, rejections))) != self._lone[0]:
            own = _latest([self._reading.lone(mentions, rejections)])
            self._lone = key, own, _latest([self._carried_lone, own])
        return self._lone[1:]

    def _claims(self, parts: Sequence[Evidence]) -> Claims:
        answered: Counter[Claim] = Counter()
        for part in parts:
            answered.update(part.mentions.answered)
        return Claims(self._reading.mention_claims, answered)

    def _effects(self, stages: Stages, claims: Claims) -> Effects:
        return Effects(stages, claims, len(self._reading.view), self._reading.vectors)


def _chapters_of(placed: PlacedWork) -> tuple[list[range], range]:
    """Those that have work, finished ones first; and apart, the last that is unfinished."""
    chapters = blocks(0, len(placed.is_confirmed), CHAPTER_WORDS)
    finished = [words for words in chapters if placed.count(words) == len(words)]
    unfinished = [words for words in chapters if 0 < placed.count(words) < len(words)]
    return [*finished, *unfinished[:-1]], unfinished[-1] if unfinished else range(0)


def _first_remembered(names: list[tuple[str, int]], sizes: list[int]) -> int:
    """Forgetting means learning the rest again. So the memory begins at the chapter whose name
    hashes lowest among those that may come first, which stays the same for thousands of words."""
    if sum(sizes) <= MOST_WORDS:
        return 0
    held = list(accumulate(reversed(sizes)))[::-1]
    possible = [rank for rank, words in enumerate(held) if FEWEST_WORDS <= words <= MOST_WORDS]
    return min(possible, key=lambda rank: digest(msgpack.encode(names[rank])))


def _row(effects: Effects, chapters: list[Examples], steps: list[Examples]) -> list[Stage]:
    row: list[Stage] = []
    for examples in chapters:
        row.append(effects.stages.after(row, effects.claims, examples))
    for examples in steps:  # these are of the text at hand, and most were just predicted
        predicted = partial(effects.of, row, examples.words)
        row.append(effects.stages.after(row, effects.claims, examples, predicted))
    return row


def _instructive(examples: Examples, claims: Claims) -> Examples:
    """Those that a blank memory keeps, as it learns them in turn."""
    return Stages().after([], claims, examples).remembered.examples


def _latest(lone: Sequence[Evidence]) -> Evidence:
    joined = Evidence.joined(lone)
    kinds = joined.spans, joined.mentions
    return Evidence(*(own[np.arange(len(own))[-MOST_LONE:]] for own in kinds))
