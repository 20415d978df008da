"""`retrain`: tuning a model on corrected documents, and judging the result."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from glozz_io.document import Document, Scheme
from glozz_io.editing.authorship import WHAT_COUNTS
from glozz_io.scheme.bookkeeping import learned_features
from glozz_io.scheme.usage import following, scheme_of, scheme_of_labels
from glozz_io.text.coverage import worked_words
from glozz_io.text.resemblance import fingerprint
from model import engines, storage
from model.errors import ModelError, require_torch
from model.heads.attributes import REFERRING, TYPE
from model.inference.loaded_model import Model
from model.inference.prediction import Predictor
from model.retraining.contestant import Contestant
from model.retraining.held_out import (
    FEWEST_MENTIONS,
    Split,
    mention_count,
    split,
    split_by_stretches,
    with_plausible_ranges,
    worked_spare_stretches,
)
from model.retraining.nearest import fit
from model.retraining.tuning_run import TuningRun
from model.retraining.verdict import NO_BETTER, FeatureScore, Trial, lowered, objection
from model.storage import StoredModel

MOST_CONTINUATIONS, LARGEST_GROWTH = 3, 1.3
"""Past either, tuning starts from the base again, lest old documents be learned by heart."""


@dataclass
class Retraining:
    """What `retrain` did. Scores are from 0 to 1, on what was held out."""

    improved: bool = False
    saved: bool = False
    reason: str = ""
    """Why it is not an improvement."""
    before: dict[str, float] = field(default_factory=dict)
    after: dict[str, float] = field(default_factory=dict)
    learned: list[str] = field(default_factory=list)
    held_out: list[str] = field(default_factory=list)
    """A document is in both lists if only some of its stretches were held out."""
    learned_words: int = 0
    held_out_words: int = 0
    start: str = ""
    """The name of the model that was tuned."""
    start_scores: dict[str, float] = field(default_factory=dict)
    """That model's, if it is not the one that `before` scores."""
    continued: bool = False
    """Whether tuning went on from the current model."""
    features: dict[str, FeatureScore] = field(default_factory=dict)


@dataclass(frozen=True)
class _Start:
    """The model that is tuned."""

    model: Model
    base_sha256: str | None
    tunings: list[int]
    """The words of each tuning since the base, this one included."""


def retrain_model(
    documents: Iterable[Document], output: Path, base: Path, run: TuningRun
) -> Retraining:
    """Tunes `base`, a nearer start or the current model. It has to beat the first and last."""
    require_torch()
    from model.retraining.tuning import tune

    baselines = [Model(folder) for folder in (base, run.current) if folder]
    result = Retraining()
    documents = list(documents)
    scheme = scheme_of(documents, scheme_of_labels(baselines[0].predictor.engine.labels))
    parts = _split_for_judging(following(documents, scheme), baselines, run, result)
    if not parts.held_out and not run.force:
        return result
    if not parts.learned:
        raise ModelError(f"No document has a stretch of mentions to learn from. {WHAT_COUNTS}")
    start = _choose_start(baselines, parts.learned, run, result)
    tuned = tune(start.model, parts.learned, run, brief=result.continued)
    if parts.held_out:
        tuned = _judge(tuned, start.model, baselines, parts, run, result)
    tuned = _fit_features(tuned, scheme, start.model, baselines[-1], parts, run, result)
    if result.improved or run.force:
        provenance = _provenance(start, parts.learned, run, result)
        trunk = storage.trunk_in_common(tuned, storage.load(start.model.folder)[0])
        storage.save(output, tuned, provenance, trunk, run.trunks)
        result.saved = True
    return result


def _split_for_judging(
    documents: Iterable[Document], baselines: list[Model], run: TuningRun, result: Retraining
) -> Split:
    """With too little data to judge a result, nothing is held out."""
    seen = {name for baseline in baselines for name in baseline.learned}
    parts = split((with_plausible_ranges(d, run.console.print) for d in documents), seen)
    if not parts.suffices:
        texts = parts.learned + parts.held_out
        parts = split_by_stretches(texts, partial(_may_judge, baselines))
        if not parts.suffices:
            result.reason = _too_little(parts, bool(seen))
            parts = Split(texts, [])
    result.learned = [document.id for document in parts.learned]
    result.held_out = [document.id for document in parts.held_out]
    result.learned_words = sum(map(worked_words, parts.learned))
    result.held_out_words = sum(map(worked_words, parts.held_out))
    return parts


def _choose_start(
    baselines: list[Model], documents: list[Document], run: TuningRun, result: Retraining
) -> _Start:
    current = baselines[-1]
    tunings = [*current.provenance.get("tunings", ()), result.learned_words]
    candidates = [baselines[0], *map(Model, run.other_starts)]
    result.continued = bool(run.current and run.may_continue) and _is_small_step(tunings)
    if result.continued:
        base_sha256 = current.provenance.get("base_sha256")
        result.start = next((m.small.name for m in candidates if m.sha256 == base_sha256), "")
        return _Start(current, base_sha256, tunings)
    nearest = _nearest(candidates, documents, run)
    result.start = nearest.small.name
    if nearest.is_large:
        run.console.print(f"Training starts from {result.start}, and has to beat {nearest.name}.")
    return _Start(nearest.small, nearest.sha256, [result.learned_words])


def _judge(
    tuned: StoredModel,
    start: Model,
    baselines: list[Model],
    parts: Split,
    run: TuningRun,
    result: Retraining,
) -> StoredModel:
    """Gives the verdict, and returns the model to keep."""

    def trial(predictor: Predictor) -> Trial:
        taught_by = parts.learned if run.with_memory else []
        return Trial.run(Contestant(replace(predictor, cache=run.cache), taught_by), parts.held_out)

    before = [trial(baseline.predictor) for baseline in baselines]
    after = trial(Predictor(engines.start(tuned), tuned.calibration))
    if start not in baselines:
        untuned = trial(start.predictor)
        result.start_scores = untuned.scores
        if worse := lowered(untuned, after):
            run.console.print(f"Tuning lowered its {worse[0]}, so {start.name} is kept as it is.")
            tuned = storage.load(start.folder)[0]
            after = untuned
    # The scale changes no decision. These documents are too few to place a threshold.
    tuned.calibration = after.detections.scaled(tuned.calibration)
    result.before = before[-1].scores
    result.after = after.scores
    result.reason = next(filter(None, (objection(other, after) for other in before)), "")
    result.improved = not result.reason
    return tuned


def _fit_features(
    tuned: StoredModel,
    scheme: Scheme,
    start: Model,
    current: Model,
    parts: Split,
    run: TuningRun,
    result: Retraining,
) -> StoredModel:
    """A model that is no worse, and has learned a feature, is an improvement."""
    from model.retraining import features

    def valued(
        model: StoredModel | Model, documents: list[Document], taught_by: Sequence[Document] = ()
    ) -> features.FeatureExamples:
        engine = model.predictor.engine if isinstance(model, Model) else engines.start(model)
        contestant = Contestant(Predictor(engine, cache=run.cache), taught_by)
        return features.FeatureExamples(contestant, documents)

    used = {name for d in parts.learned for m in d.mentions for name in m.confirmed_values()}
    names = [name for name in learned_features(scheme) if name in used]
    if new := features.new_features(scheme, parts.learned, start.predictor):
        tuned = features.with_fitted_heads(tuned, valued(tuned, parts.learned), new)
    judges = parts.held_out if names else []
    before = valued(current, judges, parts.learned if run.with_memory and names else [])
    after = valued(tuned, judges)
    untuned = cache(lambda: valued(start, parts.learned))
    for name in names:
        if len(after.values[name]) >= features.FEWEST_VALUES:
            result.features[name] = features.judge_on_held_out(name, before, after)
        elif name in new and untuned().values[name]:
            score = features.judge_by_parts(name, untuned())
            # So few values cannot show that it beats the memory, which has learned them too.
            result.features[name] = replace(score, is_gain=False) if run.with_memory else score
    if result.reason == NO_BETTER and any(score.is_gain for score in result.features.values()):
        result.reason, result.improved = "", True
    useless = {name for name, score in result.features.items() if not score.suggested}
    foreign = tuned.labels.keys() - {TYPE, REFERRING, *scheme.features}
    return features.without_features(tuned, useless | foreign)


def _provenance(
    start: _Start, learned: list[Document], run: TuningRun, result: Retraining
) -> dict[str, Any]:
    return {
        "command": "retrain --full" if run.full else "retrain",
        "base_sha256": start.base_sha256,
        "start": result.start,
        "seed": run.seed,
        "documents": len(learned),
        "words": result.learned_words,
        "tunings": start.tunings,
        "improved": result.improved,
        "before": result.before,
        "after": result.after,
        "learned": sorted({*start.model.learned, *(fingerprint(d.text) for d in learned)}),
        "learned_stretches": _learned_stretches(start.model, learned),
    }


def _learned_stretches(start: Model, learned: list[Document]) -> dict[str, list[int]]:
    """By text, the spare stretches that can judge this model no more."""
    earlier = start.provenance.get("learned_stretches", {})
    found = dict(earlier)
    for document in learned:
        text = fingerprint(document.text)
        if text in earlier or text not in start.learned:
            found[text] = sorted({*earlier.get(text, ()), *worked_spare_stretches(document)})
    return found


def _may_judge(baselines: list[Model], text: str, stretch: int) -> bool:
    """A model that has learned a text, and does not say which stretches, has learned them all."""
    return not any(
        stretch in baseline.provenance.get("learned_stretches", {}).get(text, [stretch])
        for baseline in baselines
        if text in baseline.learned
    )


def _nearest(starts: list[Model], documents: list[Document], run: TuningRun) -> Model:
    if len(starts) == 1:
        return starts[0]
    fits = {start: fit(replace(start.predictor, cache=run.cache), documents) for start in starts}
    best = max(fits, key=fits.__getitem__)
    scores = ", ".join(f"{start.name} {100 * score:.1f}" for start, score in fits.items())
    run.console.print(f"Starting from {best.name}, which fits the corrections best ({scores}).")
    return best


def _is_small_step(history: list[int]) -> bool:
    return 1 < len(history) <= 1 + MOST_CONTINUATIONS and history[-1] <= LARGEST_GROWTH * history[0]


def _too_little(parts: Split, some_were_seen: bool) -> str:
    learned, held_out = mention_count(parts.learned), mention_count(parts.held_out)
    new = " that the model has not learned before" if some_were_seen else ""
    return (
        f"there is too little data to judge a result: {learned} mentions to learn from, and "
        f"{held_out} in held-out stretches{new}, where each side needs {FEWEST_MENTIONS}"
    )
