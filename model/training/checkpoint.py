"""The state of a training run on disk, from which a killed run goes on."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from torch import Tensor
from torch.optim import Optimizer

from glozz_io.disk.atomic import PARTIAL_SUFFIX, write_whole
from model.errors import ModelError

NAME = "checkpoint.safetensors"
Weights = dict[str, Tensor]


@dataclass
class Position:
    """How far a training run has got."""

    stage: int = 0
    epoch: int = 0
    batch: int = 0
    step: int = 0
    seconds: float = 0.0
    """Spent in this stage."""
    best_score: float = -1.0
    epochs_since_best: int = 0
    history: list[dict[str, Any]] = field(default_factory=list)


@dataclass
class Snapshot:
    """All that a checkpoint holds: weights, the best ones so far, and the optimiser's state."""

    position: Position
    weights: Weights
    best: Weights
    moments: Weights

    def restore(self, optimizer: Optimizer) -> None:
        state: dict[int, Weights] = {}
        for name, tensor in self.moments.items():
            number, key = name.split(".")
            state.setdefault(int(number), {})[key] = tensor
        optimizer.load_state_dict({**optimizer.state_dict(), "state": state})


@dataclass
class Checkpoint:
    """The file in which one run saves itself."""

    folder: Path
    fingerprint: str
    """Of the data and options, so that no other run takes this one up."""

    def save(self, position: Position, weights: Weights, best: Weights, by: Optimizer) -> None:
        tensors = {f"weights/{name}": tensor.contiguous() for name, tensor in weights.items()}
        tensors |= {f"best/{name}": tensor for name, tensor in best.items()}
        for number, state in by.state_dict()["state"].items():
            tensors |= {f"moments/{number}.{key}": tensor for key, tensor in state.items()}
        tensors["random/state"] = torch.get_rng_state()
        notes = {"fingerprint": self.fingerprint, "position": json.dumps(asdict(position))}
        try:
            write_whole(self.folder / NAME, safetensors.torch.save(tensors, notes))
        except OSError as error:
            raise ModelError(
                f"{self.folder}: cannot write a checkpoint: {error.strerror}. "
                "Put that right, and run the same command to go on."
            ) from error

    def load(self) -> Snapshot | None:
        path = self.folder / NAME
        if not path.exists():
            return None
        groups: dict[str, Weights] = {"weights": {}, "best": {}, "moments": {}, "random": {}}
        try:
            with safetensors.safe_open(path, "pt") as file:
                notes = file.metadata() or {}
                for key in file.keys():  # noqa: SIM118
                    group, _, name = key.partition("/")
                    groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        except safetensors.SafetensorError as error:
            raise ModelError(f"{path}: damaged ({error}). Delete it to start afresh.") from error
        if notes.get("fingerprint") != self.fingerprint:
            raise ModelError(
                f"{path}: belongs to a run with other data or options. "
                "Repeat that command to resume it, or delete this file to start afresh."
            )
        torch.set_rng_state(groups.pop("random")["state"])
        return Snapshot(Position(**json.loads(notes["position"])), **groups)

    def remove(self) -> None:
        for path in (self.folder / NAME, *self.folder.glob(f".*{PARTIAL_SUFFIX}")):
            path.unlink(missing_ok=True)
