"""A campaign's own features: fitting each one's head, and keeping those that are any use."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy

from glozz_io.document import Document, Scheme
from glozz_io.scheme.bookkeeping import learned_features
from model.arrays import Floats
from model.heads.attributes import REFERRING, TYPE
from model.inference.prediction import Predictor
from model.retraining.contestant import Contestant
from model.retraining.verdict import FeatureScore
from model.storage import StoredModel
from model.training.examples import Example

FEWEST_VALUES = 20
"""On fewer held-out mentions, a feature is judged by parts of the learned ones."""
_PARTS = 4
_RIDGE, _STEPS = 5.0, 60
_HEADS = "attributes.heads"

Head = tuple[list[str], Floats, Floats]
"""Its labels, weights and biases."""


class FeatureExamples:
    """A model's vectors for the mentions that have a value, by feature."""

    def __init__(self, contestant: Contestant, documents: list[Document]) -> None:
        self.vectors: defaultdict[str, list[Floats]] = defaultdict(list)
        self.values: defaultdict[str, list[str]] = defaultdict(list)
        self.guesses: defaultdict[str, list[str]] = defaultdict(list)
        for document in documents:
            scored_text, taught = contestant.read(document)
            targets = Example.of(document, scored_text.view).targets
            spans = [target.words for target in targets]
            profiles = scored_text.span_scores.describe(spans)
            guessed = taught.labels(spans) if taught else [own.labels for own in profiles]
            for target, profile, labels in zip(targets, profiles, guessed, strict=True):
                for name in target.labels.keys() - {TYPE, REFERRING}:
                    self.vectors[name].append(profile.vector)
                    self.values[name].append(target.labels[name])
                    self.guesses[name].append(labels.likeliest.get(name, ""))


def new_features(scheme: Scheme, documents: list[Document], start: Predictor) -> set[str]:
    """Those that have a value which the model that is tuned does not know."""
    known = start.engine.labels
    used = {item for d in documents for m in d.mentions for item in m.confirmed_values().items()}
    unknown = {name for name, value in used if value not in known.get(name, ())}
    return unknown & set(learned_features(scheme))


def with_fitted_heads(
    tuned: StoredModel, learned: FeatureExamples, names: Collection[str]
) -> StoredModel:
    """Tuning makes too few steps for a new head."""
    heads = _heads_of(tuned)
    for name in (name for name in sorted(names) if learned.values[name]):
        heads[name] = _fit(learned.vectors[name], learned.values[name])
    return _with_heads(tuned, heads)


def without_features(tuned: StoredModel, names: Collection[str]) -> StoredModel:
    heads = _heads_of(tuned)
    return _with_heads(tuned, {name: head for name, head in heads.items() if name not in names})


def judge_on_held_out(name: str, before: FeatureExamples, after: FeatureExamples) -> FeatureScore:
    return _score(after.values[name], after.guesses[name], before.guesses[name])


def judge_by_parts(name: str, untuned: FeatureExamples) -> FeatureScore:
    """Each part of the learned mentions is guessed from the others."""
    vectors, values = untuned.vectors[name], untuned.values[name]
    guesses: list[str] = []
    for part in np.array_split(np.arange(len(values)), _PARTS):
        rest = np.setdiff1d(np.arange(len(values)), part).tolist()
        if len(part) and rest:
            labels, weights, biases = _fit([vectors[n] for n in rest], [values[n] for n in rest])
            guesses += [labels[int((weights @ vectors[n] + biases).argmax())] for n in part]
    return _score(values, guesses or [""] * len(values), untuned.guesses[name])


def _score(values: list[str], guesses: list[str], earlier: list[str]) -> FeatureScore:
    commonest = Counter(values).most_common(1)[0][0]
    right, was_right, is_commonest = (
        np.array(own) == np.array(values) for own in (guesses, earlier, [commonest] * len(values))
    )
    suggested = _beats(right, is_commonest)
    is_gain = suggested and _beats(right, was_right)
    return FeatureScore(
        float(right.mean()), commonest, float(is_commonest.mean()), suggested, is_gain
    )


def _beats(right: NDArray[np.bool_], other: NDArray[np.bool_]) -> bool:
    """By more than chance would give one time in twenty: a sign test, where the two differ."""
    wins, losses = int((right & ~other).sum()), int((other & ~right).sum())
    return bool(wins - losses > 1.65 * (wins + losses) ** 0.5)


def _fit(vectors: list[Floats], values: list[str]) -> Head:
    """Logistic regression."""
    labels = sorted(set(values))
    inputs = torch.tensor(np.array(vectors), dtype=torch.float32)
    right = torch.tensor([labels.index(value) for value in values])
    weights = torch.zeros(len(labels), inputs.shape[1], requires_grad=True)
    biases = torch.zeros(len(labels), requires_grad=True)
    optimizer = torch.optim.LBFGS([weights, biases], max_iter=_STEPS, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        misfit = cross_entropy(inputs @ weights.T + biases, right, reduction="sum")
        total = (misfit + _RIDGE * weights.square().sum()) / len(values)
        torch.autograd.backward(total)
        return total

    optimizer.step(loss)
    return labels, weights.detach().numpy(), biases.detach().numpy()


def _heads_of(model: StoredModel) -> dict[str, Head]:
    return {
        name: (
            labels,
            model.floats(f"{_HEADS}.{rank}.weight"),
            model.floats(f"{_HEADS}.{rank}.bias"),
        )
        for rank, (name, labels) in enumerate(model.labels.items())
    }


def _with_heads(model: StoredModel, heads: dict[str, Head]) -> StoredModel:
    tensors = {k: t for k, t in model.tensors.items() if not k.startswith(_HEADS)}
    for rank, (_, weights, biases) in enumerate(heads.values()):
        tensors[f"{_HEADS}.{rank}.weight"] = weights.astype(np.float16)
        tensors[f"{_HEADS}.{rank}.bias"] = biases.astype(np.float16)
    return replace(model, labels={name: head[0] for name, head in heads.items()}, tensors=tensors)
