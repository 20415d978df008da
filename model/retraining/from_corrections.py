"""`retrain`: tuning a model on corrected documents, and judging the result."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import torch
from rich.console import Console

from glozz_io.text.coverage import worked_words
from glozz_io.document import Document, is_within
from model import engines, storage
from model.errors import ModelError
from model.inference.attribute_scores import REFERRING
from model.inference.loaded_model import Model
from model.network.interface import Network
from model.presets.default.network import DefaultNetwork
from model.network.packing import pack, unpack
from model.presets.paper.network import PaperNetwork
from model.inference.prediction import Analysis, Given, Predictor
from model.retraining.held_out import Split, fingerprint, split
from model.training.examples import Example, label_sets
from model.presets.default.frozen_trunk import FrozenTrunk
from model.training.loop import Fitting
from model.presets.paper.stages import AntecedentStage, DetectionStage
from model.training.stage import Stage
from model.presets.default.tuning_stage import TuningStage
from model.retraining.verdict import Trial, objection

FEWEST_MENTIONS = 50


@dataclass
class Retraining:
    """What `retrain` did. Scores are from 0 to 1, on the held-out documents."""

    improved: bool = False
    saved: bool = False
    reason: str = ""
    """Why it is not an improvement."""
    before: dict[str, float] = field(default_factory=dict)
    after: dict[str, float] = field(default_factory=dict)
    learned: list[str] = field(default_factory=list)
    held_out: list[str] = field(default_factory=list)
    learned_words: int = 0
    held_out_words: int = 0


def retrain_model(
    documents: Iterable[Document],
    output: Path,
    base: Path,
    console: Console,
    full: bool = False,
    force: bool = False,
    seed: int = 0,
    rival: Path | None = None,
) -> Retraining:
    """Tunes `base`. The result has to beat it, and `rival` too if there is one."""
    storage.require_free(output)
    opponents = [Model(folder) for folder in (base, rival) if folder]
    original = opponents[0]
    seen = {name for opponent in opponents for name in _learned(opponent)}
    parts = split(documents, seen)
    can_judge = min(map(_mention_count, (parts.learned, parts.held_out))) >= FEWEST_MENTIONS
    result = Retraining()
    if not can_judge:
        result.reason = _too_little(parts, bool(seen))
        parts = Split(parts.learned + parts.held_out, [])
    result.learned, result.held_out = ([d.id for d in p] for p in (parts.learned, parts.held_out))
    result.learned_words = sum(map(worked_words, parts.learned))
    result.held_out_words = sum(map(worked_words, parts.held_out))
    if not can_judge and not force:
        return result
    if not parts.learned:
        raise ModelError("No document has a stretch of annotated mentions to learn from.")
    trials = [Trial.run(opponent.predictor, parts.held_out) for opponent in opponents]
    tuned = _tune(original, parts.learned, result.learned_words, full, seed, console)
    if can_judge:
        after = Trial.run(Predictor(engines.start(tuned), tuned.calibration), parts.held_out)
        # The scale changes no decision. These documents are too few to place a threshold.
        tuned.calibration = after.detections.scaled(tuned.calibration)
        result.before, result.after = trials[-1].scores, after.scores
        result.reason = next(filter(None, (objection(trial, after) for trial in trials)), "")
        result.improved = not result.reason
    if result.improved or force:
        provenance = {
            "command": "retrain --full" if full else "retrain",
            "base_sha256": original.manifest["sha256"][storage.WEIGHTS],
            "seed": seed,
            "documents": len(parts.learned),
            "words": result.learned_words,
            "improved": result.improved,
            "before": result.before,
            "after": result.after,
            "learned": sorted({*_learned(original), *map(fingerprint, parts.learned)}),
        }
        storage.save(output, tuned, provenance)
        result.saved = True
    return result


def _learned(model: Model) -> list[str]:
    return list(model.provenance.get("learned", ()))


def _mention_count(documents: list[Document]) -> int:
    return sum(is_within(m.spans[0], d.annotated.ranges) for d in documents for m in d.mentions)


def _too_little(parts: Split, some_were_seen: bool) -> str:
    learned, held_out = _mention_count(parts.learned), _mention_count(parts.held_out)
    new = " that the model has not learned before" if some_were_seen else ""
    return (
        f"there is too little data to judge a result: {learned} mentions to learn from, and "
        f"{held_out} in other documents{new}, where each side needs {FEWEST_MENTIONS}"
    )


def _tune(
    base: Model, documents: list[Document], words: int, full: bool, seed: int, console: Console
) -> storage.Stored:
    torch.manual_seed(seed)
    stored = storage.load(base.folder)[0]
    network = unpack(stored)
    examples, vectors = [], []
    for document in documents:
        analysis = base.predictor.read(document)
        examples.append(_with_own_opinions(analysis, document))
        described = analysis.reading.describe([target.words for target in examples[-1].targets])
        vectors += [description.vector for description in described]
    targets = [target for example in examples for target in example.targets]
    for name, values in label_sets(examples).items():
        if name != REFERRING and set(values) - set(network.attributes.labels.get(name, ())):
            labelled = [n for n, target in enumerate(targets) if name in target.labels]
            network.attributes.start_again(
                name,
                torch.from_numpy(np.array([vectors[n] for n in labelled])),
                [targets[n].labels[name] for n in labelled],
            )
    Fitting(network, console, seed).run(_stages(network, stored, examples, words, full))
    return replace(pack(network, dithered=True), calibration=base.predictor.calibration)


def _with_own_opinions(analysis: Analysis, document: Document) -> Example:
    """Where a layer is silent, keep what the model thinks now, or tuning would erode it."""
    example = Example.of(document, analysis.view)
    given = [Given([example.view.character_span(target.words)]) for target in example.targets]
    prediction = analysis.predict(given, detect=False)
    has_chains = any(target.entity is not None for target in example.targets)
    stated = {name for target in example.targets for name in target.labels}
    for mention in prediction.mentions:
        assert mention.given is not None
        target, entity = example.targets[mention.given], mention.choices[0].entity
        opinions = {
            name: ranked[0][0] for name, ranked in mention.labels.items() if name not in stated
        }
        is_silent = not has_chains and target.labels.get(REFERRING) != "no"
        example.targets[mention.given] = replace(
            target,
            entity=int(entity) if is_silent else target.entity,
            labels=opinions | target.labels,
        )
    return example


def _stages(
    network: Network, stored: storage.Stored, examples: list[Example], words: int, full: bool
) -> list[Stage]:
    if isinstance(network, PaperNetwork):
        epochs = 2 if full else 1
        if not full:
            for encoder in (network.detector_encoder, network.encoder):
                encoder.words.requires_grad_(False)
                encoder.lstm.requires_grad_(False)
        return [
            DetectionStage(network, examples, [], epochs, is_trained=True),
            AntecedentStage(network, examples, [], 2 * epochs, is_trained=True),
        ]
    assert isinstance(network, DefaultNetwork)
    return [TuningStage(network, examples, words, None if full else FrozenTrunk(network, stored))]
