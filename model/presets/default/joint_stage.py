"""Training the default network: every task and every corpus together, a few windows a step."""

from __future__ import annotations

from itertools import chain
from random import Random
from typing import Any

import torch
from torch import Tensor

from model.arrays import batched
from model.engines import threads
from model.engines.eager import EagerEngine
from model.inference.prediction import Predictor
from model.network.torch_operations import trainable
from model.presets.default.low_rank import LowRankChange, merge_change
from model.presets.default.passages import Passage, TorchNetwork, cut_passages
from model.presets.default.retyping import retype
from model.presets.preset import CorpusModel, Recipe
from model.scoring.evaluation import Evaluation, run_evaluation
from model.training.chain_memory import ChainMemory, interleave
from model.training.examples import Example
from model.training.stage import Stage

EPOCHS, WINDOWS = 4, 2
ENCODER_RATE, HEAD_RATE, LOW_RANK_RATE = 8e-5, 7e-4, 8e-4
WARM_UP = 100
ATTRIBUTE_WEIGHT = 0.25
NARROW_WIDTH = 512
FIRST_FREEZE, LAST_FREEZE, FREEZE_RAMP = 0.45, 0.8, 0.12
"""Shares of the run: when the lowest and highest trunk layers stop learning, and how gently."""
FIRST_IF_TRAINED = 0.1
"""The lower layers of a trained model have little left to learn."""
Batch = list[tuple[TorchNetwork, Passage]]


def encoder_rate(network: TorchNetwork, rate: float) -> float:
    """`rate` is for a wide encoder. A narrow one gets twice that."""
    return rate * (2 if network.encoder.transformer.settings.width <= NARROW_WIDTH else 1)


class JointStage(Stage):
    """Detection, attributes and links at once, on documents that are read in order."""

    name = "training"
    clipping = 1.0
    low_rank_rate, windows_a_step = LOW_RANK_RATE, WINDOWS

    def __init__(self, models: list[CorpusModel[TorchNetwork]], recipe: Recipe) -> None:
        """The models' networks have one trunk."""
        self.models, self.epochs = models, recipe.epochs or EPOCHS
        self._first_to_settle = FIRST_IF_TRAINED if recipe.starts else FIRST_FREEZE
        self._encoders = [model.network.encoder.transformer for model in models]
        self._settled = 0
        self.optimizer = torch.optim.AdamW(self._groups(), fused=True)

    def plan(self, random: Random) -> list[Batch]:
        """Each corpus is spread over the whole epoch."""
        timed = []
        for model in self.models:
            documents = [cut_passages(model.network, self.typed(e, random)) for e in model.examples]
            mixed = interleave(documents, random)
            timed += [((n + 0.5) / len(mixed), (model.network, p)) for n, p in enumerate(mixed)]
        ordered = [item for _, item in sorted(timed, key=lambda pair: pair[0])]
        return batched(ordered, self.windows_a_step)

    def typed(self, example: Example, random: Random) -> Example:
        return retype(example, random)

    def rate(self, step: int, epochs_done: float) -> float:
        return min(1.0, (step + 1) / WARM_UP) * (1 - epochs_done / self.epochs)

    def schedule(self, step: int, epochs_done: float) -> None:
        """The trunk's layers stop learning one by one, which spares their gradients."""
        super().schedule(step, epochs_done)
        ends = torch.linspace(self._first_to_settle, LAST_FREEZE, self._encoders[0].trunk_layers)
        factors = ((ends - epochs_done / self.epochs) / FREEZE_RAMP).clamp(0, 1).tolist()
        for group in self.optimizer.param_groups:
            if group["level"] in range(len(factors)):
                group["lr"] *= factors[group["level"]]
        self._settled = factors.count(0.0)

    def loss(self, batch: Batch) -> Tensor:
        losses = []
        for network in dict.fromkeys(network for network, _ in batch):
            passages = [passage for owner, passage in batch if owner is network]
            encoder, windows = network.encoder.transformer, [p.window for p in passages]
            states = encoder.top(encoder.trunk(windows, self._settled), windows)
            losses += [
                passage.loss(network, words, ATTRIBUTE_WEIGHT)
                for passage, words in zip(passages, states, strict=True)
            ]
        return torch.stack(losses).sum() / self.windows_a_step

    def validate(self) -> dict[str, float]:
        scores = {}
        for model, result in zip(self.models, self._evaluations(), strict=True):
            name = f"{model.name} " if len(self.models) > 1 else ""
            scores[f"{name}CoNLL end to end"] = result.end_to_end.conll
            scores[f"{name}CoNLL with gold mentions"] = result.gold_mentions.conll
            scores[f"{name}mention F1"] = result.mentions.f1
        if len(self.models) > 1:
            return {"mean CoNLL": sum([*scores.values()][::3]) / len(self.models), **scores}
        return scores

    def _evaluations(self) -> list[Evaluation]:
        return [_evaluate(model) for model in self.models]

    def _groups(self) -> list[dict[str, Any]]:
        rate, seen = encoder_rate(self.models[0].network, ENCODER_RATE), set[Tensor]()
        changes = [p.change for e in self._encoders for p in e.projections() if p.change]
        low_rank, groups = set(trainable(*changes)), []

        def add(weights: list[Tensor], rate: float, level: int | None = None) -> None:
            if new := [w for w in dict.fromkeys(weights) if w not in seen]:
                groups.append({"params": new, "lr": rate, "level": level})
                seen.update(new)

        for level, weights in chain(*(enumerate(e.levels()) for e in self._encoders)):
            add([w for w in weights if w in low_rank], self.low_rank_rate, level)
            add(weights, rate, level)
        add(trainable(*(model.network for model in self.models)), HEAD_RATE)
        return groups


class LowRankStage(JointStage):
    """The encoder learns by low-rank changes, and each core reads a window of its own."""

    windows_a_step = 2 * WINDOWS

    def __init__(self, models: list[CorpusModel[TorchNetwork]], recipe: Recipe) -> None:
        assert recipe.rank
        encoders = [model.network.encoder.transformer for model in models]
        self._projections = list(dict.fromkeys(p for e in encoders for p in e.projections()))
        for projection in self._projections:
            projection.change = LowRankChange(projection, recipe.rank)
        super().__init__(models, recipe)
        self._torch_threads = torch.get_num_threads()
        torch.set_num_threads(1)

    def learn(self, batch: Batch) -> float:
        """A document's windows stay in order, on one thread."""
        by_document: dict[ChainMemory, Batch] = {}
        for network, passage in batch:
            by_document.setdefault(passage.memory, []).append((network, passage))
        tasks = sorted(by_document.values(), key=_subwords, reverse=True)
        return sum(threads.pool().map(super().learn, tasks))

    def finish(self) -> None:
        self.merge()
        torch.set_num_threads(self._torch_threads)

    def merge(self) -> None:
        for projection in self._projections:
            merge_change(projection)

    def _evaluations(self) -> list[Evaluation]:
        return list(threads.pool().map(_evaluate, self.models))


def _evaluate(model: CorpusModel[TorchNetwork]) -> Evaluation:
    return run_evaluation(Predictor(EagerEngine(model.network)), model.dev)


def _subwords(batch: Batch) -> int:
    return sum(len(passage.window.subwords) for _, passage in batch)
