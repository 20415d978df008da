"""A large model reads in the background. Until it has read a text, its small one answers."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from weakref import ref

from glozz_io import Document, MaillonError
from model.arrays import blocks
from model.engines.averaged import AveragedEngine
from model.engines.state_cache import StateCache
from model.inference.loaded_model import Model
from model.inference.prediction import Predictor, ScoredText
from model.inputs.view import WordSpan
from recommender.assistant.work_queue import WORDS_AT_A_TIME, WorkQueue

HELD_WORDS = 600
"""Past the focus, and more than a screen. That far, no suggestion changes."""
_STEP_WORDS = 64
"""Less than a window, so that it takes one core, and not for long."""
_LINKED_AT_ONCE = 1024
_PATIENCE = 2.0
"""In seconds. On a server that is never idle, it goes on a little after that long."""
_log = logging.getLogger("maillon")
Steps = Iterator[None]
"""Work that is done a little at a time."""


def is_on_disk(model: Model, document: Document, states: StateCache | None) -> bool:
    return bool(states and states.of_text(document.text).is_read_by(model.sha256))


def large_from(word: int, large: Predictor) -> Predictor:
    """Before that word, its small model speaks alone."""
    assert isinstance(large.engine, AveragedEngine)
    return replace(large, engine=large.engine.from_word(word))


def reading(model: Model, scored_text: ScoredText) -> Steps:
    """Of a whole text."""
    span_scores = scored_text.span_scores
    for block in blocks(0, len(scored_text.view), WORDS_AT_A_TIME):
        for words in blocks(block.start, block.stop, _STEP_WORDS) if model.is_large else ():
            span_scores.word_states(words)
            yield
        span_scores.candidates(block)
        yield
    if span_scores.kept and span_scores.is_all_kept:
        span_scores.kept.note_read_by(model.sha256)


@dataclass(eq=False)
class LargeReading:
    """Of a text that somebody has open."""

    model: Model
    document: Document
    states: StateCache | None
    chains_speakers: bool
    scored_text: ScoredText | None = None
    """At first, what had been read of the text before a correction. Only the reader uses it."""
    focus_of: dict[str, int] = field(default_factory=dict)
    """The word that each person was last at."""
    ready: tuple[ScoredText, int] | None = None
    """With the first word on which the large network has a say."""
    unmixed: ScoredText | None = None
    """The large model's throughout, for whoever has no passage to keep."""
    steps: Steps | None = None

    @property
    def held_until(self) -> int:
        return max(self.focus_of.copy().values(), default=0) + HELD_WORDS

    def read(self) -> Steps:
        large = replace(
            self.model.predictor, cache=self.states, chains_speakers=self.chains_speakers
        )
        self.scored_text = whole = large.read(self.document, self.scored_text)
        yield from reading(self.model, whole)
        self.unmixed = self.unmixed or large.read(self.document, whole)
        first = self.held_until + HELD_WORDS  # she goes on meanwhile
        mixed = large_from(first, large).read(self.document, whole)
        spans: list[WordSpan] = []
        for words in blocks(0, len(mixed.view), _LINKED_AT_ONCE):
            found = mixed.mentions([], extent=replace(mixed.whole, words=words))
            spans += [mention.words for mention in found if mention.referring]
            mixed.link_scores.links(list(spans))
            yield
        self.ready = mixed, first


class ReadingAhead:
    """One thread. It takes the text that was asked about last, and then those to come."""

    def __init__(self, queue: WorkQueue) -> None:
        self.arrivals = 0
        """It grows whenever a text that is open is ready."""
        self.failure = ""
        """Why the last reading failed, if it did."""
        self._queue = queue
        self._open: list[ref[LargeReading]] = []
        self._to_come: Steps | None = None
        self._changed = threading.Condition()
        self._is_stopping = False
        self._thread: threading.Thread | None = None

    def result(self, text: LargeReading, user: str, focus: int) -> tuple[ScoredText, int] | None:
        """What is `ready`, once that would change nothing near anybody's focus."""
        with self._changed:
            text.focus_of[user] = focus
            if text.ready and text.held_until <= text.ready[1]:
                return text.ready
            if text.ready or not text.steps:
                text.ready, text.steps = None, text.read()
            self._open = [*self._without(text), ref(text)]
            self._wake()
        return None

    def drop(self, text: LargeReading) -> None:
        with self._changed:
            self._open = self._without(text)

    def expect(self, texts: Iterable[tuple[Model, Document, StateCache | None]]) -> None:
        """These go to disk, in place of those that were expected before."""

        def steps() -> Steps:
            for model, document, states in texts:
                if states and not is_on_disk(model, document, states):
                    yield from reading(model, replace(model.predictor, cache=states).read(document))

        with self._changed:
            self._to_come = steps()
            self._wake()

    def stop(self) -> None:
        """It does not wait for a download, which goes on at the next start."""
        with self._changed:
            self._is_stopping = True
            self._changed.notify()
        if self._thread:
            self._thread.join(_PATIENCE)

    def _without(self, text: LargeReading | None) -> list[ref[LargeReading]]:
        return [own for own in self._open if own() not in (text, None)]

    def _wake(self) -> None:
        if self._thread is None:
            self._thread = threading.Thread(target=self._run, name="reading ahead", daemon=True)
            self._thread.start()
        self._changed.notify()

    def _run(self) -> None:
        while not self._is_stopping:
            self._queue.give_way(_PATIENCE)
            self._step()

    def _step(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._is_stopping or self._open or self._to_come)
            self._open = self._without(None)
            text = self._open[-1]() if self._open else None
            steps = text.steps if text else self._to_come
        if self._is_stopping or steps is None or self._has_stepped(steps):
            return
        with self._changed:
            if text and text.steps is steps:
                self._open = self._without(text)
                self.arrivals += bool(text.ready)
            elif self._to_come is steps:
                self._to_come = None

    def _has_stepped(self, steps: Steps) -> bool:
        try:
            next(steps)
        except StopIteration:
            return False
        except MaillonError as error:
            self.failure = str(error)
            _log.error("the small model answers: %s", error)
            return False
        self.failure = ""
        return True
