"""The default preset as it serves: 8-bit products, a window on each core, and no torch."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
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
from model.inputs.corrected import cores_left, stretches_of, twins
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
        self.transformer = Int8Transformer(
            self.network.encoder.transformer, not stored.is_assembled
        )
        self.detector_key = weights_digest(self.transformer.key, [self.network.detector])

    def open(self, view: View, kept: KeptStates | None = None) -> WordStates:
        return _FastStates(self, view, kept)

    def reopen(self, view: View, kept: KeptStates | None, earlier: WordStates) -> WordStates:
        assert isinstance(earlier, _FastStates)
        return earlier.corrected(view, kept)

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

    def __init__(
        self, engine: FastEngine, view: View, kept: KeptStates | None, cores: Iterable[range] = ()
    ) -> None:
        self.engine, self._kept, encoder = engine, kept, engine.network.encoder
        self._view = view
        self._windows = encoder.windows(view, cores)
        self._done: set[Window] = set()
        self.parse = parse_beside(engine.transformer.trunk, self._windows, kept)
        self._states = np.empty((len(view), encoder.transformer.settings.width), dtype=np.float16)

    def corrected(self, view: View, kept: KeptStates | None) -> _FastStates:
        """Those of a corrected text, which has this one's cuts and states wherever it can."""
        new = _FastStates(self.engine, view, kept, cores_left(view, self._view, self._windows))
        pairs = list(twins(new._windows, [w for w in self._windows if w in self._done]))
        for window, twin in pairs:
            states = self._states[twin.core.start : twin.core.stop]
            new._states[window.core.start : window.core.stop] = states
            new._done.add(window)
            if new.parse and self.parse:
                new.parse.take_over(window, self.parse, twin)
        new.unchanged = stretches_of(pairs)
        return new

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
