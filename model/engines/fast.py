"""The default preset as it serves: 8-bit products, a window on each core, and no torch."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from glozz_io.disk.guard import short_hash
from model.architectures.default.network import DefaultNetwork
from model.architectures.default.transformer import Transformer
from model.arrays import Floats, Integers, batched
from model.engines import threads
from model.engines.engine import Engine, Item, Result, WordStates
from model.engines.int8_transformer import Int8Transformer, weights_digest
from model.engines.numpy_network import load_network
from model.engines.parsing import parse_beside
from model.engines.state_cache import KeptStates
from model.heads.antecedents import Pairs
from model.inputs.view import View
from model.inputs.windows import Window, windows_over
from model.storage import StoredModel

TASKS_PER_THREAD = 16


class FastEngine(Engine):
    """The transformer runs on ONNX Runtime, and the network's own heads in NumPy."""

    network: DefaultNetwork[Transformer]

    def __init__(self, stored: StoredModel) -> None:
        super().__init__(load_network(stored), threads.usable_cores())
        self.vector_key = short_hash(stored.tensors["encoder.project.1.weight"].tobytes())
        self.transformer = Int8Transformer(self.network.encoder.transformer)
        self.detector_key = weights_digest(self.transformer.key, [self.network.detector])

    def open(self, view: View, kept: KeptStates | None = None) -> WordStates:
        return _FastStates(self, view, kept)

    def link(self, vectors: Floats, pair_inputs: Integers, count: int) -> tuple[Integers, Floats]:
        scores = self.network.scorer(vectors, pair_inputs, count)
        return scores.candidates, scores.fine

    def link_pairs(self, mentions: Floats, antecedents: Floats, rows: Pairs) -> Floats:
        scores: Floats = self.network.scorer.paired(mentions, antecedents, rows)
        return scores

    def shares_trunk_with(self, other: Engine) -> bool:
        return isinstance(other, FastEngine) and other.transformer.trunk is self.transformer.trunk

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        # In rounds, so that Ctrl-C need not wait for a whole long document.
        rounds = batched(items, TASKS_PER_THREAD * self.threads)
        return [result for tasks in rounds for result in threads.pool().map(work, tasks)]


class _FastStates(WordStates):
    """Each window is read when one of its words is first needed."""

    def __init__(self, engine: FastEngine, view: View, kept: KeptStates | None) -> None:
        self.engine, self._kept, encoder = engine, kept, engine.network.encoder
        self._windows = encoder.windows(view)
        self._done: set[Window] = set()
        self.parse = parse_beside(engine.transformer.trunk, self._windows, kept)
        self._states = np.empty((len(view), encoder.transformer.settings.width), dtype=np.float16)

    def prepare(self, stretches: Sequence[range]) -> None:
        missing = [w for w in windows_over(self._windows, stretches) if w not in self._done]
        self.engine.map(self._encode, missing)
        self._done.update(missing)

    def of_words(self, words: range) -> Floats:
        return self._states[words.start : words.stop].astype(np.float32)

    def detect(self, spans: Integers) -> Floats:
        detect: Callable[[], Floats] = partial(self.engine.network.detect, self._states, spans)
        if self._kept is None:
            return detect()
        windows = windows_over(self._windows, [range(spans.min() - 1, spans.max() + 2)])
        places = spans - windows[0].core.start
        key = f"{self.engine.detector_key} {short_hash(places.tobytes())}"
        return self._kept.get(key, windows, np.empty(len(spans), np.float32), detect)

    def describe(self, spans: Integers) -> tuple[Floats, Floats]:
        return self.engine.network.describe(self._states, spans)

    def _encode(self, window: Window) -> None:
        read_trunk = self.parse.read if self.parse else None
        states = self.engine.transformer(window, self._kept, read_trunk)
        self._states[window.core.start : window.core.stop] = states
