"""Running a torch network as it is: in training, and for models that the fast engine cannot run."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property

import torch
from torch import Tensor

from model.arrays import Floats, Integers
from model.engines.engine import Encoding, Engine
from model.training.hardware import reduced_precision
from model.network.interface import Network
from model.inputs.view import View


class EagerEngine(Engine):
    def __init__(self, network: Network, float32: bool = False) -> None:
        self.network, self.float32 = network.eval(), float32
        self.labels, self.reach = network.attributes.labels, network.scorer.settings.reach

    def open(self, view: View) -> Encoding:
        return _EagerEncoding(self, view)

    def word_states(self, view: View) -> Tensor:
        return self.network.encoder.word_states(view)

    def link(self, vectors: Floats, facts: Integers, count: int) -> tuple[Integers, Floats]:
        with self.inferring():
            scores = self.network.scorer(self.tensor(vectors), facts, count)
        return scores.candidates.cpu().numpy(), scores.fine.cpu().numpy()

    def tensor(self, values: Floats | Integers) -> Tensor:
        return torch.from_numpy(values).to(self.network.device)

    @contextmanager
    def inferring(self) -> Iterator[None]:
        precision = nullcontext() if self.float32 else reduced_precision(self.network.device)
        with torch.no_grad(), precision:
            yield


class _EagerEncoding(Encoding):
    def __init__(self, engine: EagerEngine, view: View) -> None:
        self.engine, self.view = engine, view

    @cached_property
    def _states(self) -> Tensor:
        return self.engine.word_states(self.view)

    @cached_property
    def _detection_states(self) -> Tensor:
        own = self.engine.network.detection_states(self.view)
        return self._states if own is None else own

    def detect(self, spans: Integers) -> Floats:
        with self.engine.inferring():
            logits = self.engine.network.detect(self._detection_states, self.engine.tensor(spans))
        return logits.cpu().numpy()

    def describe(self, spans: Integers) -> tuple[Floats, Floats]:
        network = self.engine.network
        with self.engine.inferring():
            vectors = network.encoder(self._states, self.engine.tensor(spans))
            logits = torch.cat([vectors[:, :0], *network.attributes(vectors).values()], dim=1)
        return vectors.cpu().numpy(), logits.cpu().numpy()
