"""The `paper` preset: how its network is built, trained and retrained."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glozz_io.document import Document
from glozz_io.errors import UsageError
from model.architectures.paper.network import PaperNetwork, PaperSettings
from model.architectures.paper.vectors import paper_network
from model.heads.attributes import REFERRING
from model.network.torch_operations import TorchOperations
from model.presets.paper.stages import AntecedentStage, DetectionStage
from model.presets.preset import CorpusModel, Preset, Recipe
from model.storage import StoredModel
from model.training.examples import Example, label_sets
from model.training.stage import Stage

EPOCHS = 10
CALIBRATION_WORDS = 8_000


@dataclass
class PaperPreset(Preset[PaperNetwork]):
    """Word vectors and a BiLSTM, which learn detection first and antecedents afterwards."""

    sizes: PaperSettings

    def new_networks(
        self, ops: TorchOperations, recipe: Recipe, corpora: list[list[Example]], work: Path
    ) -> list[PaperNetwork]:
        if len(corpora) > 1 or recipe.starts or recipe.rank:
            raise UsageError(
                "The paper preset learns one corpus from nothing. "
                "Give it one, without --model or --rank, or leave out --preset."
            )
        (examples,) = corpora
        labels = label_sets(examples)
        labels.pop(REFERRING, None)  # to the paper's detector, an expletive is no mention
        views = [example.view for example in examples]
        return [paper_network(ops, views, labels, recipe.vectors, self.sizes)]

    def training_stages(
        self, models: list[CorpusModel[PaperNetwork]], recipe: Recipe
    ) -> list[Stage]:
        (model,) = models
        return [
            stage(model.network, model.examples, model.dev, recipe.epochs or EPOCHS)
            for stage in (DetectionStage, AntecedentStage)
        ]

    def tuning_stages(
        self,
        network: PaperNetwork,
        stored: StoredModel,
        examples: list[Example],
        full: bool,
        brief: bool,
    ) -> list[Stage]:
        epochs = 2 if full else 1
        if not full:
            for encoder in (network.detector_encoder, network.encoder):
                encoder.words.requires_grad_(False)
                encoder.lstm.requires_grad_(False)
        return [
            DetectionStage(network, examples, [], epochs, is_trained=True),
            AntecedentStage(
                network, examples, [], epochs if brief else 2 * epochs, is_trained=True
            ),
        ]

    def provenance(self, recipe: Recipe) -> dict[str, Any]:
        return {"vectors": recipe.vectors.name if recipe.vectors else "trained on the corpus"}

    def calibration_sample(self, dev: list[Document]) -> list[Document]:
        """Part of dev, since this detector takes minutes over all of it."""
        chosen: list[Document] = []
        words = 0
        for document in dev:
            if not chosen or words + len(document.text.split()) <= CALIBRATION_WORDS:
                chosen.append(document)
                words += len(document.text.split())
        return chosen


PRESET = PaperPreset(PaperSettings())
