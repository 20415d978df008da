"""The memory of corrections for each open document, with the lessons of its person's others."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from weakref import WeakValueDictionary

from cachetools import LRUCache

from glozz_io import Document
from glozz_io.document import Span
from model.assisting.assisted_text import AssistedText
from model.assisting.evidence import stretches_of, work_of
from model.assisting.record import Record
from model.engines.state_cache import StateCache
from model.inference.loaded_model import Model
from model.inference.prediction import ScoredText
from model.memory import Lesson, Memory, Tally, TextMemory
from model.memory.memory import CHAPTER_WORDS
from recommender.assistant.catching_up import CatchingUp, read_work
from recommender.assistant.lessons import Lessons, identity_of, nearest_first, until_full, words_of
from recommender.assistant.open_document import OpenDocument
from recommender.assistant.work_queue import WorkQueue
from recommender.errors import BusyError
from recommender.store.records import LessonKey, Person, digest
from recommender.store.store import Store

HELD_WORDS = 600_000
"""Of all the open documents, and of the lessons that they are given."""
PAUSE_SECONDS = 60.0
"""After that long without a request, a document's lesson is stored."""


@dataclass
class _Open:
    """One person's memory at work on one text."""

    memory: TextMemory
    person: Person
    name: str
    text: str
    model: str
    lessons: list[LessonKey]
    words: int
    """Those of the text, and of the lessons."""
    trained_on: list[Span]
    """If the model has learned this text, all that was confirmed when it came to answer for it."""
    chosen_among: tuple[list[LessonKey], int] = [], 0
    """Her other documents' work, and the count of arrivals, when the lessons were chosen."""
    has_read_work: bool = False

    @cached_property
    def record(self) -> Record:
        return Record(self.memory, self.trained_on)

    def lesson(self, stored: Document) -> Lesson | None:
        return self.memory.lesson(work_of(stored)) if stored.text == self.text else None


class Memories:
    """Only the queue's thread may ask for a memory. Without a store, nothing carries over."""

    def __init__(self, store: Store | None, queue: WorkQueue, states: StateCache | None) -> None:
        self._queue = queue
        self._open: LRUCache[Hashable, _Open] = LRUCache(HELD_WORDS, _weight)
        self._by_model: WeakValueDictionary[str, Memory] = WeakValueDictionary()
        """One for all who use a model, since what it keeps changes no answer."""
        self._last_used: dict[tuple[Person, str, str], float] = {}
        self._closing = threading.Event()
        self._lessons = self._catching_up = None
        if store:
            self._lessons = Lessons(store)
            self._catching_up = CatchingUp(self._lessons, queue, states)
            threading.Thread(target=self._watch_pauses, name="pauses", daemon=True).start()

    def of(
        self,
        opened: OpenDocument,
        model: Model,
        scored_text: ScoredText,
        has_time: Callable[[], bool],
    ) -> TextMemory | None:
        """None if there was no time to read the work that the text came with. Ask again."""
        key = _key_of(opened)
        kept = self._open.get(key)
        earlier = None
        if kept and kept.memory.scored_text is not scored_text:
            earlier, kept = kept, None
        self._open[key] = kept = self._with_lessons(kept, opened, model, scored_text)
        if earlier and scored_text.span_scores.follows(earlier.memory.scored_text.span_scores):
            kept.memory.take_over(earlier.memory)
            kept.has_read_work = earlier.has_read_work
        if self._carries(opened):
            self._last_used[kept.person, kept.name, kept.model] = time.monotonic()
        if not kept.has_read_work:
            kept.has_read_work = read_work(scored_text, work_of(opened.document), has_time)
        return kept.memory if kept.has_read_work else None

    def record(self, opened: OpenDocument, text: AssistedText) -> Tally | None:
        """How many of the latest suggestions were right, for a text that was just assisted."""
        return self._open[_key_of(opened)].record.of(text.work) if text.memory else None

    def revision(self, person: Person, name: str) -> str:
        """It changes when what the person's other documents teach this one may have."""
        if not self._lessons:
            return ""
        others = [key for key in self._lessons.keys(person, "") if key.document != name]
        return digest(f"{others} {self._lessons.arrivals}")[:12] if others else ""

    def close(self) -> None:
        """The lessons of the open documents are stored first, for the next run."""
        if self._catching_up and not self._closing.is_set():
            self._closing.set()
            self._catching_up.stop()
            self._store_lessons_after(0)

    def _carries(self, opened: OpenDocument) -> bool:
        """A request that names no user could be anybody's."""
        return bool(self._lessons and opened.campaign.name and opened.user)

    def _with_lessons(
        self, kept: _Open | None, opened: OpenDocument, model: Model, scored_text: ScoredText
    ) -> _Open:
        person, name = Person(opened.campaign.name, opened.user), opened.name
        identity = kept.model if kept else identity_of(model)
        others, arrivals = [], 0
        if self._lessons and self._carries(opened):
            arrivals = self._lessons.arrivals
            others = [key for key in self._lessons.keys(person, identity) if key.document != name]
        if kept and kept.chosen_among == (others, arrivals):
            return kept
        wanted = until_full(nearest_first(others, name), self._at_hand)
        lessons = {key: lesson for key, lesson in wanted.items() if lesson}
        if self._catching_up and len(lessons) < len(wanted):
            self._catching_up.ask(person, name, model)
        if not kept or kept.lessons != list(lessons):
            text = opened.document.text
            shared = self._by_model.setdefault(identity, Memory(identity))
            memory = shared.open(scored_text, name, text, lessons.values())
            words = len(scored_text.view) + sum(map(words_of, lessons.values()))
            has_read_work = bool(kept and kept.has_read_work)
            trained_on = kept.trained_on if kept else _trained_on(model, opened.document)
            kept = _Open(memory, person, name, text, identity, list(lessons), words, trained_on)
            kept.has_read_work = has_read_work
        kept.chosen_among = others, arrivals
        return kept

    def _at_hand(self, key: LessonKey) -> Lesson | None:
        """One that is stored, or that a document which is still open gives without any reading."""
        assert self._lessons
        if lesson := self._lessons.find(key):
            return lesson
        for kept in self._open.values():
            is_its_own = (kept.person, kept.name, kept.model) == (*key[:2], key.model)
            if is_its_own and kept.has_read_work:
                if lesson := self._lessons.make(key, kept.lesson):
                    self._lessons.add({key: lesson})
                return lesson
        return None

    def _watch_pauses(self) -> None:
        while not self._closing.wait(PAUSE_SECONDS / 4):
            self._store_lessons_after(PAUSE_SECONDS)

    def _store_lessons_after(self, seconds: float) -> None:
        """One document at a time, so that requests come in between."""
        for document, used in self._last_used.copy().items():
            if time.monotonic() - used >= seconds:
                with suppress(BusyError):
                    self._queue.submit(document, partial(self._store_lesson, *document)).result()

    def _store_lesson(self, person: Person, name: str, model: str) -> None:
        assert self._lessons
        self._last_used.pop((person, name, model), None)
        for key in self._lessons.keys(person, model):
            if key.document == name:
                self._at_hand(key)


def _trained_on(model: Model, document: Document) -> list[Span]:
    return stretches_of(document) if model.has_learned(document) else []


def _key_of(opened: OpenDocument) -> Hashable:
    return opened.campaign, opened.user, opened.name, opened.layer


def _weight(kept: _Open) -> int:
    return min(HELD_WORDS, kept.words + CHAPTER_WORDS)
