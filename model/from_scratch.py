"""`train`: new models from a pretrained encoder, or from word vectors."""

from __future__ import annotations

import hashlib
import math
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from rich.console import Console

from glozz_io.document import Document
from glozz_io.editing.authorship import WHAT_COUNTS
from glozz_io.errors import UsageError
from glozz_io.scheme.usage import following, scheme_of
from model import engines, storage
from model.architectures import PRESETS
from model.architectures.interface import Network
from model.architectures.packing import pack
from model.errors import ModelError
from model.network.hardware import choose_device
from model.network.parts import PartList
from model.network.torch_operations import TorchOperations
from model.presets import find_preset
from model.presets.preset import CorpusModel, Recipe
from model.training.checkpoint import Checkpoint
from model.training.examples import Example
from model.training.lent_attributes import lend_attributes
from model.training.loop import Fitting

WORK = ".training-states"


@dataclass
class Corpus:
    """Documents that follow one set of conventions, and where their model is to go."""

    name: str
    documents: list[Document]
    dev: list[Document]
    output: Path


def train_models(
    corpora: list[Corpus],
    folder: Path,
    recipe: Recipe,
    console: Console,
    device: str = "cpu",
    max_minutes: float | None = None,
) -> None:
    """`folder` holds the checkpoint."""
    if recipe.preset not in PRESETS:
        raise UsageError(f'"{recipe.preset}" is not a preset. Choose default, large or paper.')
    declared = (following(corpus.documents, scheme_of(corpus.documents)) for corpus in corpora)
    examples = [[e for e in map(Example.of, documents) if e.view] for documents in declared]
    learned = [document for corpus in corpora for document in corpus.documents]
    for corpus, own in zip(corpora, examples, strict=True):
        _check(learned, own, corpus.dev)
    torch.manual_seed(recipe.seed)
    preset, ops = find_preset(recipe.preset), TorchOperations(choose_device(device))
    networks = preset.new_networks(ops, recipe, examples, folder / WORK)
    models = [
        CorpusModel(corpus.name, network, own, corpus.dev)
        for corpus, network, own in zip(corpora, networks, examples, strict=True)
    ]
    stages = preset.training_stages(models, recipe)
    digests = [_digest(own) for own in examples]
    checkpoint = Checkpoint(folder, f"{' '.join(digests)} {asdict(recipe)}")
    seconds = 60 * max_minutes if max_minutes else math.inf
    fitting = Fitting(
        PartList(ops, networks), console, recipe.seed, checkpoint, max_seconds=seconds
    )
    history = fitting.run(stages)
    for corpus, model, digest in zip(corpora, models, digests, strict=True):
        if others := [e for other in models if other is not model for e in other.examples]:
            lend_attributes(model.network.attributes, engines.start(pack(model.network)), others)
        stored = preset.finished(model)
        # A document that is given twice, to weigh more, counts once.
        lengths = [len(words) for words in {tuple(e.view.words) for e in model.examples}]
        provenance = {
            "command": "train",
            "seed": recipe.seed,
            "documents": len(lengths),
            "words": sum(lengths),
            "data_sha256": digest,
            "history": history,
            **preset.provenance(recipe),
        }
        if len(corpora) > 1:
            provenance["trained_with"] = [other.name for other in corpora if other is not corpus]
        storage.save(corpus.output, stored, provenance, _shared(networks))
    checkpoint.remove()
    shutil.rmtree(folder / WORK, ignore_errors=True)


def _shared(networks: list[Network]) -> set[str]:
    first, *others = (network.weights() for network in networks)
    return {name for other in others for name in first if other.get(name) is first[name]}


def _digest(examples: list[Example]) -> str:
    return hashlib.sha256(repr([(e.view.words, e.targets) for e in examples]).encode()).hexdigest()


def _check(documents: list[Document], examples: list[Example], dev: list[Document]) -> None:
    if not any(example.targets for example in examples):
        raise ModelError(f"The training documents hold no mention to learn. {WHAT_COUNTS}")
    if not any(document.mentions for document in dev):
        raise ModelError(f"The dev documents hold no mention to score. {WHAT_COUNTS}")
    learned = {document.text for document in documents}
    if both := [document.id for document in dev if document.text in learned]:
        raise UsageError(
            f'"{both[0]}" is both a training and a dev document ({len(both)} are), which would '
            "inflate the dev scores. Keep the two sets apart."
        )
