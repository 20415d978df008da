"""The functions that `model` exports. Only those that train import torch."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from glozz_io.document import Document
from glozz_io.editing.authorship import has_worked_stretch, persons_work
from glozz_io.errors import UsageError
from glozz_io.text.coverage import all_words, worked_words
from model.choice import choose_model, model_for_kind
from model.errors import ModelError, require_torch
from model.inference.loaded_model import Model
from model.scoring.comparison import as_list
from model.scoring.evaluation import Evaluation, run_evaluation
from model.scoring.key import as_key
from model.shipped import FOLDERS, Location, locate, models_by_corpus, shipped_from
from model.storage import require_free

if TYPE_CHECKING:
    from rich.console import Console

    from model.retraining.from_corrections import Retraining

Corpora = Iterable[Document] | Mapping[str, Iterable[Document]]


def load(folder: Location | None = None, *, baseline: bool = False) -> Model:
    """The model in `folder`, or a shipped one by its name: "ancor" by default.

    With `baseline`, it runs the plain, slow way: in float32, through torch and transformers.
    """
    return Model(locate(folder), baseline)


def as_model(model: Model | Location | None) -> Model:
    return model if isinstance(model, Model) else load(model)


def evaluate(
    gold: Document | Iterable[Document], model: Model | Location | None = None
) -> Evaluation:
    """Mention, gold-mention and end-to-end scores on annotated documents.

    Without `model`, speech and writing each get the shipped one that fits their annotations.
    """
    documents, annotated_by = as_key(as_list(gold))
    for document in documents:
        if not document.annotated.mentions:
            raise ModelError(f"{document.id}: has no annotations to score against. Leave it out.")
    by_kind: defaultdict[str | None, list[Document]] = defaultdict(list)
    for document in documents:
        by_kind[None if model else model_for_kind(document)].append(document)
    result = Evaluation(key_annotated_by=annotated_by)
    result.words = sum(map(all_words, documents))
    result.scored_words = sum(map(worked_words, documents))
    for group in by_kind.values():
        loaded = as_model(model or FOLDERS[choose_model(group)])
        run_evaluation(loaded.predictor, group, into=result)
        result.models[loaded.name] += len(group)
    return result


def train(
    documents: Corpora,
    dev: Corpora,
    output: Location,
    *,
    preset: str = "default",
    seed: int = 0,
    epochs: int | None = None,
    encoder: str | None = None,
    layers: int | None = None,
    vectors: Location | None = None,
    device: str = "cpu",
    max_minutes: float | None = None,
    quiet: bool = False,
    model: Location | None = None,
    rank: int | None = None,
    frozen: int | None = None,
    overwrite: bool = False,
) -> Model:
    """Train a new model into `output`. After a kill, the same call goes on from its checkpoint.

    Given corpora by name, it writes a model for each into a folder of that name under `output`,
    all on one trunk, and returns the first. It starts from `model`, if there is one. That may be
    such an output: each corpus then goes on from the model of its own name.
    """
    require_torch()
    from model.from_scratch import Corpus, train_models
    from model.presets.preset import Recipe
    from model.training import checkpoint

    learned, judges = (c if isinstance(c, Mapping) else {"": c} for c in (documents, dev))
    _check_names(learned, judges)
    folder, trained = Path(output), models_by_corpus(locate(model), learned) if model else ()
    corpora = [Corpus(n, _work_in(learned[n]), _work_in(judges[n]), folder / n) for n in learned]
    is_resuming = (folder / checkpoint.NAME).exists()
    for corpus in corpora:
        require_free(corpus.output, overwrite, inputs=trained, is_resuming=is_resuming)
    words = Path(vectors) if vectors else None
    recipe = Recipe(preset, seed, epochs, encoder, layers, words, trained, rank, frozen)
    train_models(corpora, folder, recipe, _console(quiet), device, max_minutes)
    return load(corpora[0].output)


def _work_in(documents: Iterable[Document]) -> list[Document]:
    return [persons_work(document) for document in documents if has_worked_stretch(document)]


def _check_names(learned: Mapping[str, object], judges: Mapping[str, object]) -> None:
    if not learned or learned.keys() != judges.keys() or ("" in learned and len(learned) > 1):
        named = (", ".join(name or "(no name)" for name in side) for side in (learned, judges))
        raise UsageError(
            "The corpora are {}, but the dev sets are {}. Name none, or else give each corpus "
            "as NAME=INPUT, with a --dev NAME=INPUT of its own.".format(*named)
        )
    if odd := [name for name in learned if not re.fullmatch(r"[\w-]*", name)]:
        raise UsageError(f'"{odd[0]}" cannot name a folder. Use letters, digits, - and _.')


def retrain(
    documents: Iterable[Document],
    output: Location,
    *,
    model: Model | Location | None = None,
    full: bool = False,
    force: bool = False,
    seed: int = 0,
    quiet: bool = False,
    overwrite: bool = False,
) -> Retraining:
    """Tune a model on corrected documents. Writes `output` only if it is better, or if forced.

    Without `model`, it starts from the shipped one that fits the documents best.
    """
    from model.retraining.from_corrections import retrain_model
    from model.retraining.tuning_run import TuningRun

    documents = _work_in(documents)
    if model:
        base, others = model.folder if isinstance(model, Model) else locate(model), []
    else:
        base, *others = shipped_from(choose_model(documents))
    require_free(Path(output), overwrite, inputs=[base, *others])
    run = TuningRun(_console(quiet), full, force, seed, other_starts=tuple(others))
    return retrain_model(documents, Path(output), base, run)


def _console(quiet: bool) -> Console:
    from rich.console import Console

    return Console(stderr=True, quiet=quiet, soft_wrap=True, highlight=False, markup=False)
