"""The `paper` preset: how its network is built, trained and retrained."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np

from glozz_io.document import Document
from glozz_io.errors import UsageError
from model.architectures.paper.network import PaperNetwork, PaperSettings
from model.architectures.paper.vectors import paper_network
from model.architectures.paper.words import Vocabulary
from model.inference.attribute_scores import REFERRING
from model.network.torch_operations import TorchOperations
from model.presets.paper.stages import AntecedentStage, DetectionStage
from model.presets.preset import Course, Preset, Recipe
from model.storage import StoredModel
from model.training.examples import Example, label_sets
from model.training.stage import Stage

EPOCHS = 10
CALIBRATION_WORDS = 8_000
_RENAMED = {
    "inputs.weight": "weight_ih_l0",
    "inputs.bias": "bias_ih_l0",
    "recurrent": "weight_hh_l0",
}
"""The ends of the names that release 0.1.0 gave an LSTM's weights, and torch's own."""


@dataclass
class PaperPreset(Preset[PaperNetwork]):
    """Word vectors and a BiLSTM, which learn detection first and antecedents afterwards."""

    sizes: PaperSettings

    def new_networks(
        self, ops: TorchOperations, recipe: Recipe, corpora: list[list[Example]]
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

    def unpack(self, stored: StoredModel) -> PaperNetwork:
        vocabulary = msgspec.json.decode(stored.vocabulary, type=Vocabulary)
        network = PaperNetwork(
            TorchOperations(), vocabulary, stored.settings_as(PaperSettings), stored.labels
        )
        network.load(_with_current_names(stored))
        return network

    def training_stages(self, courses: list[Course[PaperNetwork]], recipe: Recipe) -> list[Stage]:
        (course,) = courses
        return [
            stage(course.network, course.examples, course.dev, recipe.epochs or EPOCHS)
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


def _with_current_names(stored: StoredModel) -> StoredModel:
    tensors = dict(stored.tensors)
    for name in stored.tensors:
        for old, new in _RENAMED.items():
            if name.endswith(f".{old}"):
                lstm = name.removesuffix(old)
                tensors[lstm + new] = values = tensors.pop(name)
                tensors[lstm + "bias_hh_l0"] = np.zeros(len(values), np.float16)
    return replace(stored, tensors=tensors)


PRESET = PaperPreset(PaperSettings())
