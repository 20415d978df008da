"""Tuning a copy of a model on corrected documents."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import torch

from glozz_io.document import Document
from model import storage
from model.architectures.packing import pack
from model.architectures.unpacking import unpack
from model.arrays import Floats
from model.heads.attributes import REFERRING, AttributeHeads
from model.inference.loaded_model import Model
from model.inference.prediction import GivenMention, ScoredText
from model.presets import find_preset
from model.retraining.tuning_run import TuningRun
from model.training.examples import Example, label_sets
from model.training.loop import Fitting
from model.training.overruling import RuleCounts


def tune(
    base: Model, documents: list[Document], run: TuningRun, brief: bool
) -> storage.StoredModel:
    torch.manual_seed(run.seed)
    stored = storage.load(base.folder)[0]
    preset = find_preset(stored.preset)
    network = unpack(stored)
    examples, vectors, predictor = [], [], replace(base.predictor, cache=run.cache)
    rules, calibration = RuleCounts(), base.predictor.calibration
    for document in documents:
        scored_text = predictor.read(document)
        rules.add(scored_text, Example.of(document, scored_text.view))
        examples.append(_with_predicted_labels(scored_text, document))
        profiles = scored_text.span_scores.describe(
            [target.words for target in examples[-1].targets]
        )
        vectors += [profile.vector for profile in profiles]
    _add_new_labels(network.attributes, examples, np.array(vectors))
    fitting = Fitting(network, run.console, run.seed, on_progress=run.on_progress)
    fitting.run(preset.tuning_stages(network, stored, examples, run.full, brief))
    calibration = replace(calibration, overruled=rules.overruled(calibration.overruled))
    return replace(pack(network, stored), calibration=calibration)


@torch.no_grad()
def _add_new_labels(heads: AttributeHeads, examples: list[Example], vectors: Floats) -> None:
    """An attribute with a new label gets a new head, which at first picks the nearest mean.

    A few steps of tuning could never lift new labels above well-trained old ones.
    """
    targets = [target for example in examples for target in example.targets]
    for name, labels in label_sets(examples).items():
        if name != REFERRING and set(labels) - set(heads.labels.get(name, ())):
            values = np.array([target.labels.get(name) for target in targets])
            means = torch.from_numpy(np.stack([vectors[values == x].mean(axis=0) for x in labels]))
            head, softness = heads.start_again(name, labels), heads.size**0.5
            assert head.bias is not None
            head.weight.copy_(means / softness)
            head.bias.copy_(-means.square().sum(dim=1) / (2 * softness))


def _with_predicted_labels(scored_text: ScoredText, document: Document) -> Example:
    """Where a layer is silent, keep what the model thinks now, or tuning would erode it."""
    example = replace(Example.of(document, scored_text.view), kept=scored_text.span_scores.kept)
    given = [
        GivenMention([example.view.character_span(target.words)]) for target in example.targets
    ]
    prediction = scored_text.predict(given, detect=False)
    has_chains = any(target.entity is not None for target in example.targets)
    stated = {name for target in example.targets for name in target.labels}
    for mention in prediction.mentions:
        assert mention.given is not None
        target, entity = example.targets[mention.given], mention.choices[0].entity
        predicted = {
            name: ranked[0][0] for name, ranked in mention.labels.items() if name not in stated
        }
        is_silent = not has_chains and target.labels.get(REFERRING) != "no"
        example.targets[mention.given] = replace(
            target,
            entity=int(entity) if is_silent else target.entity,
            labels=predicted | target.labels,
        )
    return example
