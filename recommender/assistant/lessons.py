"""The lessons that a person's other documents give to the one that she has open."""

from __future__ import annotations

import logging
import re
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress

from cachetools import LRUCache

from glozz_io import Document, MaillonError
from model.errors import ModelError
from model.inference.loaded_model import Model
from model.memory import Lesson
from model.memory.memory import CHAPTER_WORDS, MOST_WORDS
from model.memory.reading import STEP_WORDS
from recommender.errors import StoreError
from recommender.learning.corrections import teaching_document
from recommender.store.records import LessonKey, Person, Scope, digest
from recommender.store.store import Store

KEPT_WORDS = 8 * MOST_WORDS
_KEPT_FAILURES = 1000
_log = logging.getLogger("maillon")
Find = Callable[[LessonKey], Lesson | None]


class Lessons:
    """Those in the data folder, and the last ones in memory too. Any thread may use it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.arrivals = 0
        """How many times lessons have been added."""
        self._lock = threading.Lock()
        self._kept: LRUCache[LessonKey, Lesson] = LRUCache(KEPT_WORDS, words_of)
        self._failed: LRUCache[LessonKey, bool] = LRUCache(_KEPT_FAILURES)

    def keys(self, person: Person, model: str) -> list[LessonKey]:
        """One for each of her documents that teaches, whether its lesson has been made or not."""
        try:
            works = self._store.works(person)
        except StoreError:
            return []
        keys = (LessonKey(person, document, work, model) for document, work in works.items())
        with self._lock:
            return [key for key in keys if key not in self._failed]

    def find(self, key: LessonKey) -> Lesson | None:
        """A damaged one counts as missing."""
        with self._lock:
            if key in self._kept:
                return self._kept[key]
        with suppress(StoreError, ModelError):
            if content := self._store.lesson(key):
                lesson = Lesson.from_bytes(content)
                with self._lock:
                    self._kept[key] = lesson
                return lesson
        return None

    def make(self, key: LessonKey, learn: Callable[[Document], Lesson | None]) -> Lesson | None:
        """From the stored work, and never from a request's, so that it is always the same."""
        project, user = key.person
        try:
            stored = self._store.documents(Scope(project, user), name=key.document)
            document = teaching_document(list(stored))
            if key not in self.keys(key.person, key.model):
                return None  # it has just changed
            return learn(document)
        except MaillonError as error:
            _log.warning("document %s teaches the others nothing: %s", key.document, error)
            with self._lock:
                self._failed[key] = True
            return None

    def add(self, lessons: dict[LessonKey, Lesson]) -> None:
        """All at once, since a memory learns anew each time that its lessons change."""
        packed = [(key, lesson.to_bytes()) for key, lesson in lessons.items()]
        with self._lock:
            self._kept.update(lessons)
            self.arrivals += 1
        with suppress(StoreError):  # a full disk must not stop suggestions
            self._store.add_lessons(packed)


def nearest_first(keys: Iterable[LessonKey], document: str) -> list[LessonKey]:
    """By their names: those before this document, going back, and then those after it."""
    place = _place_of(document)
    placed = sorted((_place_of(key.document), key) for key in keys)
    before = [key for own, key in placed if own < place]
    return before[::-1] + [key for own, key in placed if own > place]


def until_full(keys: Iterable[LessonKey], find: Find) -> dict[LessonKey, Lesson | None]:
    """No more are asked for than a memory can hold. A missing one is taken for a chapter."""
    lessons, words = {}, 0
    for key in keys:
        lessons[key] = lesson = find(key)
        words += words_of(lesson) if lesson else CHAPTER_WORDS
        if words > MOST_WORDS:
            break
    return lessons


def identity_of(model: Model) -> str:
    """A lesson holds the model's calibrated scores."""
    return digest(f"{model.sha256} {model.predictor.calibration}")


def words_of(lesson: Lesson) -> int:
    return max(STEP_WORDS, sum(chapter.words for chapter in lesson.chapters))


def _place_of(name: str) -> tuple[str, str]:
    """Document 9 comes before document 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name), name
