"""What `train` and `retrain` need from a kind of model."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from glozz_io.document import Document
from model import engines
from model.architectures.interface import Network
from model.architectures.packing import pack
from model.inference.prediction import Predictor
from model.network.torch_operations import TorchOperations
from model.storage import StoredModel
from model.training.calibration import calibrate
from model.training.examples import Example
from model.training.stage import Stage

OwnNetwork = TypeVar("OwnNetwork", bound=Network)


@dataclass(frozen=True)
class Recipe:
    """The options of `train` that decide what model comes out. None is the preset's own choice."""

    preset: str = "default"
    seed: int = 0
    epochs: int | None = None
    encoder: str | None = None
    layers: int | None = None
    vectors: Path | None = None
    starts: tuple[Path, ...] = ()
    """For each corpus, a trained model whose lower layers and heads are taken over."""
    rank: int | None = None
    """Of the changes by which the encoder learns. None tunes its matrices whole."""
    frozen: int | None = None
    """How many of a large encoder's layers do not learn."""


@dataclass
class CorpusModel(Generic[OwnNetwork]):
    """A corpus, and the network that learns its conventions."""

    name: str
    network: OwnNetwork
    examples: list[Example]
    dev: list[Document]


class Preset(ABC, Generic[OwnNetwork]):
    """Builds one kind of network in torch, and lists the stages in which it learns."""

    @abstractmethod
    def new_networks(
        self, ops: TorchOperations, recipe: Recipe, corpora: list[list[Example]], work: Path
    ) -> list[OwnNetwork]:
        """An untrained network for each corpus, with its labels. They share what they can.

        The folder `work` is theirs until training ends.
        """

    @abstractmethod
    def training_stages(
        self, models: list[CorpusModel[OwnNetwork]], recipe: Recipe
    ) -> list[Stage]: ...

    @abstractmethod
    def tuning_stages(
        self,
        network: OwnNetwork,
        stored: StoredModel,
        examples: list[Example],
        full: bool,
        brief: bool,
    ) -> list[Stage]:
        """Those of retraining. Unless `full`, they leave most of the encoder as it is.

        They are `brief` for a network that has already learned most of these examples.
        """

    @abstractmethod
    def provenance(self, recipe: Recipe) -> dict[str, Any]:
        """What the manifest says of where the first weights came from."""

    def finished(self, model: CorpusModel[OwnNetwork]) -> StoredModel:
        """As it is to be stored, calibrated on dev."""
        stored = pack(model.network)
        judges = self.calibration_sample(model.dev)
        stored.calibration = calibrate(Predictor(engines.start(stored)), judges)
        return stored

    def calibration_sample(self, dev: list[Document]) -> list[Document]:
        return dev
