"""The default preset as it serves: 8-bit products, a window on each core, and no torch."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence

import numpy as np
from tokenizers import Tokenizer

from model.arrays import Floats, Integers, batched
from model.engines import heads, threads
from model.engines.engine import Encoding, Engine, Item, Result
from model.engines.int8_transformer import Int8Transformer
from model.storage import Stored
from model.inputs.view import View
from model.inputs.windows import Window, cut_windows

TASKS_PER_THREAD = 16


class FastEngine(Engine):
    def __init__(self, model: Stored) -> None:
        self.tokenizer = Tokenizer.from_str(model.vocabulary)
        self.transformer = Int8Transformer(model)
        self.detector, self.describer = heads.detector(model), heads.Describer(model)
        self.linker = heads.Linker(model)
        self.labels, self.reach = model.labels, self.linker.settings.reach
        self.threads = threads.usable_cores()

    def open(self, view: View) -> Encoding:
        return _FastEncoding(self, view)

    def link(self, vectors: Floats, facts: Integers, count: int) -> tuple[Integers, Floats]:
        return self.linker(vectors, facts, count)

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        # In rounds, so that Ctrl-C need not wait for a whole long document.
        rounds = batched(items, TASKS_PER_THREAD * self.threads)
        return [result for tasks in rounds for result in threads.pool().map(work, tasks)]


class _FastEncoding(Encoding):
    def __init__(self, engine: FastEngine, view: View) -> None:
        self.engine = engine
        settings = engine.transformer.settings
        self._waiting = dict(enumerate(cut_windows(view, engine.tokenizer, settings)))
        self._starts = [window.core.start for window in self._waiting.values()]
        self._states = np.empty((len(view), settings.width), dtype=np.float16)

    def prepare(self, stretches: Sequence[range]) -> None:
        numbers = {
            number
            for words in stretches
            for number in range(
                bisect_right(self._starts, words.start) - 1, bisect_left(self._starts, words.stop)
            )
            if number in self._waiting
        }
        self.engine.map(self._encode, [self._waiting[number] for number in sorted(numbers)])
        for number in numbers:
            del self._waiting[number]

    def detect(self, spans: Integers) -> Floats:
        start, stop = max(0, spans.min() - 1), spans.max() + 2
        first, last = (spans - start).T.astype(np.int64, order="C")
        states = self._states[start:stop].astype(np.float32)
        return self.engine.detector(states=states, first=first, last=last)[:, 0]

    def describe(self, spans: Integers) -> tuple[Floats, Floats]:
        return self.engine.describer(self._states, spans)

    def _encode(self, window: Window) -> None:
        self._states[window.core.start : window.core.stop] = self.engine.transformer(window)
