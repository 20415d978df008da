"""Running a torch network as it is: in training, and for models that the fast engine cannot run."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property

import torch
from torch import Tensor

from model.architectures.interface import Network
from model.arrays import Floats, Integers
from model.engines.engine import Engine, WordStates
from model.engines.state_cache import KeptStates
from model.heads.antecedents import Pairs
from model.inputs.view import View
from model.network.hardware import reduced_precision
from model.network.torch_operations import torch_ops


class EagerEngine(Engine):
    """In bfloat16 where the processor has it, unless `float32`."""

    def __init__(self, network: Network, float32: bool = False) -> None:
        super().__init__(network)
        self._float32, self._ops = float32, torch_ops(network)

    def open(self, view: View, kept: KeptStates | None = None) -> WordStates:
        return _EagerStates(self, view)

    def word_states(self, view: View) -> Tensor:
        states: Tensor = self.network.encoder.word_states(view)
        return states

    def link(self, vectors: Floats, pair_inputs: Integers, count: int) -> tuple[Integers, Floats]:
        with self.inferring():
            scores = self.network.scorer(self._ops.array(vectors), pair_inputs, count)
        return scores.candidates, scores.fine.cpu().numpy()

    def link_pairs(self, mentions: Floats, antecedents: Floats, rows: Pairs) -> Floats:
        with self.inferring():
            vectors = self._ops.array(mentions), self._ops.array(antecedents)
            scores: Tensor = self.network.scorer.paired(*vectors, rows)
        return scores.cpu().numpy()

    @contextmanager
    def inferring(self) -> Iterator[None]:
        precision = nullcontext() if self._float32 else reduced_precision(self._ops.device)
        with torch.no_grad(), precision:
            yield


class _EagerStates(WordStates):
    """The whole text is read when any of it is first needed."""

    def __init__(self, engine: EagerEngine, view: View) -> None:
        self.engine, self.view = engine, view

    @cached_property
    def _states(self) -> Tensor:
        return self.engine.word_states(self.view)

    @cached_property
    def _detection_states(self) -> Tensor:
        own: Tensor | None = self.engine.network.detection_states(self.view)
        return self._states if own is None else own

    def of_words(self, words: range) -> Floats:
        return self._states[words.start : words.stop].detach().float().cpu().numpy()

    def detect(self, spans: Integers) -> Floats:
        with self.engine.inferring():
            log_odds: Tensor = self.engine.network.detect(self._detection_states, spans)
        return log_odds.cpu().numpy()

    def describe(self, spans: Integers) -> tuple[Floats, Floats]:
        with self.engine.inferring():
            vectors, logits = self.engine.network.describe(self._states, spans)
        return vectors.cpu().numpy(), logits.cpu().numpy()
