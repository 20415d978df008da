"""The one fitting loop, for both presets and for `train` and `retrain` alike."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

import torch
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from model.network.parts import Part
from model.network.torch_operations import torch_ops
from model.training.checkpoint import Checkpoint, Position, Weights
from model.training.stage import Stage


@dataclass
class Fitting:
    """One run through a network's stages, with its checkpoints and its time limit."""

    network: Part
    """One network, or a list of those that share a trunk."""
    console: Console
    seed: int = 0
    checkpoint: Checkpoint | None = None
    checkpoint_seconds: float = 240.0
    max_seconds: float = math.inf
    on_progress: Callable[[float], None] = lambda share: None
    """Hears what share of the present stage is done, after each step."""
    _position: Position = field(default_factory=Position)
    _best: Weights = field(default_factory=dict)

    def run(self, stages: Sequence[Stage]) -> list[dict[str, Any]]:
        """Leave the network with each stage's best epoch. Returns a record of the epochs."""
        if self.checkpoint and (snapshot := self.checkpoint.load()):
            self._position, self._best = snapshot.position, snapshot.best
            self._restore(snapshot.weights)
            snapshot.restore(stages[self._position.stage].optimizer)
            self.console.print(
                f"Resuming at epoch {self._position.epoch + 1}, step {self._position.batch}."
            )
        for number in range(self._position.stage, len(stages)):
            self._run_stage(stages[number])
            self._restore(self._best)
            stages[number].finish()
            self._position, self._best = Position(number + 1, history=self._position.history), {}
        return self._position.history

    def _run_stage(self, stage: Stage) -> None:
        at = self._position
        if at.step == 0:
            stage.begin()
        # An epoch that the time limit interrupted still has to be scored.
        while at.batch or (
            at.epoch < stage.epochs
            and at.epochs_since_best < stage.patience
            and not self._out_of_time(stage)
        ):
            share = self._run_epoch(stage)
            torch_ops(self.network).set_training(False)
            scores = stage.validate()
            at.epochs_since_best += 1
            if not scores or (score := next(iter(scores.values()))) > at.best_score:
                at.best_score, at.epochs_since_best = score if scores else -1.0, 0
                if scores:
                    self._best = {name: w.clone() for name, w in self._weights().items()}
            done, minutes = round(at.epoch + share, 2), round(at.seconds / 60, 1)
            rounded = {name: round(value, 4) for name, value in scores.items()}
            at.history.append({"stage": stage.name, "epochs": done, "minutes": minutes, **rounded})
            shown = "".join(f"; {name} {100 * value:.1f}" for name, value in scores.items())
            self.console.print(f"{stage.name}, epoch {done:g} ({minutes} min){shown}")
            at.epoch, at.batch = at.epoch + 1, 0
            self._save(stage)

    def _run_epoch(self, stage: Stage) -> float:
        """Returns the share of the epoch that the time limit allowed."""
        at = self._position
        batches = stage.plan(Random(f"{self.seed} {at.stage} {at.epoch}"))
        saved = time.monotonic()
        torch_ops(self.network).set_training(True)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=self.console, transient=True) as progress:
            title = f"{stage.name}, epoch {at.epoch + 1}"
            task = progress.add_task(title, total=len(batches), completed=at.batch)
            while at.batch < len(batches) and not self._out_of_time(stage):
                began = time.monotonic()
                # Under a time limit, the whole schedule of learning rates fits in that time.
                epochs_done = max(
                    at.epoch + at.batch / len(batches), stage.epochs * self._time_used(stage)
                )
                loss = self._step(stage, batches[at.batch], epochs_done)
                at.batch, at.step = at.batch + 1, at.step + 1
                at.seconds += time.monotonic() - began
                progress.advance(task)
                self.on_progress(epochs_done / stage.epochs)
                if time.monotonic() - saved > self.checkpoint_seconds:
                    self._save(stage)
                    saved = time.monotonic()
                    if not self.console.is_terminal:
                        self.console.print(f"{title}: {at.batch}/{len(batches)}, loss {loss:.3f}")
        return at.batch / len(batches) if batches else 1.0

    def _step(self, stage: Stage, batch: Any, epochs_done: float) -> float:
        groups = stage.optimizer.param_groups
        stage.schedule(self._position.step, epochs_done)
        loss = stage.learn(batch)
        if stage.clipping:
            tuned = [weights for group in groups for weights in group["params"]]
            torch.nn.utils.clip_grad_norm_(tuned, stage.clipping, foreach=True)
        stage.optimizer.step()
        stage.optimizer.zero_grad()
        stage.after_step()
        return loss

    def _time_used(self, stage: Stage) -> float:
        return self._position.seconds / (self.max_seconds * stage.time_share)

    def _out_of_time(self, stage: Stage) -> bool:
        return self._time_used(stage) >= 1

    def _weights(self) -> Weights:
        names = {w: name for name, w in self.network.weights().items() if w.requires_grad}
        return {name: weight.detach() for weight, name in names.items()}

    def _restore(self, saved: Weights) -> None:
        weights = self._weights()
        for name, values in saved.items():
            weights[name].copy_(values)

    def _save(self, stage: Stage) -> None:
        if self.checkpoint:
            self.checkpoint.save(self._position, self._weights(), self._best, stage.optimizer)
