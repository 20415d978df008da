"""Making missing lessons in the background, while no request is waiting."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np

from glozz_io import Document
from model.arrays import blocks
from model.assisting.evidence import work_of
from model.engines.state_cache import StateCache
from model.inference.loaded_model import Model
from model.inference.prediction import ScoredText
from model.memory import Lesson, Memory, Work
from model.memory.memory import CHAPTER_WORDS, MOST_LONE, MOST_WORDS
from model.memory.work import PlacedWork
from recommender.assistant.lessons import Lessons, identity_of, nearest_first, until_full
from recommender.assistant.work_queue import WORDS_AT_A_TIME, WorkQueue
from recommender.store.records import LessonKey, Person

_PATIENCE = 2.0
"""In seconds. On a server that is never idle, it goes on a little after that long."""


class CatchingUp:
    """One thread, which reads on its own copy of each text."""

    def __init__(self, lessons: Lessons, queue: WorkQueue, states: StateCache | None) -> None:
        self._lessons = lessons
        self._queue = queue
        self._states = states
        self._wanted: dict[Person, tuple[str, Model]] = {}
        self._stopping = threading.Event()
        self._executor = ThreadPoolExecutor(1, "lessons")

    def ask(self, person: Person, document: str, model: Model) -> None:
        """For the lessons that this document lacks. It replaces her earlier wish, if that waits."""
        self._wanted[person] = document, model
        if not self._stopping.is_set():
            self._executor.submit(self._catch_up, person).add_done_callback(Future.result)

    def stop(self) -> None:
        self._stopping.set()
        self._executor.shutdown()

    def _catch_up(self, person: Person) -> None:
        if (wanted := self._wanted.pop(person, None)) is None:
            return
        document, model = wanted
        made: dict[LessonKey, Lesson] = {}

        def find_or_make(key: LessonKey) -> Lesson | None:
            if (lesson := self._lessons.find(key)) or not self._has_turn():
                return lesson
            if lesson := self._lessons.make(key, partial(self._learn, key, model)):
                made[key] = lesson
            return lesson

        keys = self._lessons.keys(person, identity_of(model))
        until_full(nearest_first(keys, document), find_or_make)
        if made:
            self._lessons.add(made)

    def _learn(self, key: LessonKey, model: Model, document: Document) -> Lesson | None:
        scored_text = replace(model.predictor, cache=self._states).read(document)
        work = work_of(document)
        if not read_work(scored_text, work, self._has_turn):
            return None
        return Memory(key.model).open(scored_text, key.document, document.text).lesson(work)

    def _has_turn(self) -> bool:
        self._queue.give_way(_PATIENCE)
        return not self._stopping.is_set()


def read_work(scored_text: ScoredText, work: Work, goes_on: Callable[[], bool]) -> bool:
    """Reads the words that a memory learns from, a few at a time. Says whether it got through."""
    view = scored_text.view
    placed = PlacedWork(work, view)
    lone = [mention.spans[0] for mention in placed.lone_mentions()[-MOST_LONE:]]
    lone += placed.lone_rejections()[-MOST_LONE:]
    is_needed = np.zeros(len(view) + 1, bool)
    is_needed[np.flatnonzero(placed.is_confirmed)[-(MOST_WORDS + CHAPTER_WORDS) :]] = True
    is_needed[np.searchsorted(view.starts, [start for start, _ in lone])] = True
    for words in blocks(0, len(view), WORDS_AT_A_TIME):
        if is_needed[words.start : words.stop].any():
            if not goes_on():
                return False
            scored_text.span_scores.teachable(words)
    return True
