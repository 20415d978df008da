"""`retrain`: tuning a model on corrected documents, and judging the result."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from glozz_io.document import Document, is_within
from glozz_io.text.coverage import worked_words
from glozz_io.text.resemblance import fingerprint
from model import engines, storage
from model.errors import ModelError, require_torch
from model.inference.loaded_model import Model
from model.inference.prediction import Predictor
from model.retraining.held_out import Split, split, with_plausible_ranges
from model.retraining.nearest import fit
from model.retraining.tuning_run import TuningRun
from model.retraining.verdict import Trial, lowered, objection

FEWEST_MENTIONS = 50
MOST_CONTINUATIONS, LARGEST_GROWTH = 3, 1.3
"""Past either, tuning starts from the base again, lest old documents be learned by heart."""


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
    start: str = ""
    """The name of the model that was tuned."""
    start_scores: dict[str, float] = field(default_factory=dict)
    """That model's, if it is not the one that `before` scores."""
    continued: bool = False
    """Whether tuning went on from the current model."""


def retrain_model(
    documents: Iterable[Document], output: Path, base: Path, run: TuningRun
) -> Retraining:
    """Tunes `base`, a nearer start or the current model. It has to beat the first and last."""
    require_torch()
    from model.retraining.tuning import tune

    baselines = [Model(folder) for folder in (base, run.current) if folder]
    seen = {name for baseline in baselines for name in baseline.learned}
    parts = split((with_plausible_ranges(d, run.console.print) for d in documents), seen)
    can_judge = min(map(_mention_count, (parts.learned, parts.held_out))) >= FEWEST_MENTIONS
    result = Retraining()
    if not can_judge:
        result.reason = _too_little(parts, bool(seen))
        parts = Split(parts.learned + parts.held_out, [])
    result.learned, result.held_out = ([d.id for d in p] for p in (parts.learned, parts.held_out))
    result.learned_words = sum(map(worked_words, parts.learned))
    result.held_out_words = sum(map(worked_words, parts.held_out))
    if not can_judge and not run.force:
        return result
    if not parts.learned:
        raise ModelError("No document has a stretch of annotated mentions to learn from.")
    predictors = (replace(baseline.predictor, cache=run.cache) for baseline in baselines)
    trials = [Trial.run(predictor, parts.held_out) for predictor in predictors]
    # The words of each tuning since the base, this one included.
    history = [*baselines[-1].provenance.get("tunings", ()), result.learned_words]
    continues = bool(run.current and run.may_continue) and _is_small_step(history)
    result.continued = continues
    starts = [baselines[0], *map(Model, run.other_starts)]
    if continues:
        start = baselines[-1]
        start_sha256 = start.provenance.get("base_sha256")
        result.start = next((s.name for s in starts if s.sha256 == start_sha256), "")
    else:
        start = _nearest(starts, parts.learned, run)
        result.start, start_sha256 = start.name, start.sha256
    tuned = tune(start, parts.learned, run, brief=continues)
    if can_judge:
        after = Trial.run(
            Predictor(engines.start(tuned), tuned.calibration, run.cache), parts.held_out
        )
        if start not in baselines:
            untuned = Trial.run(replace(start.predictor, cache=run.cache), parts.held_out)
            result.start_scores = untuned.scores
            if worse := lowered(untuned, after):
                run.console.print(
                    f"Tuning lowered its {worse[0]}, so {start.name} is kept as it is."
                )
                tuned, after = storage.load(start.folder)[0], untuned
        # The scale changes no decision. These documents are too few to place a threshold.
        tuned.calibration = after.detections.scaled(tuned.calibration)
        result.before, result.after = trials[-1].scores, after.scores
        result.reason = next(filter(None, (objection(trial, after) for trial in trials)), "")
        result.improved = not result.reason
    if result.improved or run.force:
        provenance = {
            "command": "retrain --full" if run.full else "retrain",
            "base_sha256": start_sha256,
            "start": result.start,
            "seed": run.seed,
            "documents": len(parts.learned),
            "words": result.learned_words,
            "tunings": history if continues else history[-1:],
            "improved": result.improved,
            "before": result.before,
            "after": result.after,
            "learned": sorted({*start.learned, *(fingerprint(d.text) for d in parts.learned)}),
        }
        storage.save(output, tuned, provenance)
        result.saved = True
    return result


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


def _mention_count(documents: list[Document]) -> int:
    return sum(is_within(m.spans[0], d.annotated.ranges) for d in documents for m in d.mentions)


def _too_little(parts: Split, some_were_seen: bool) -> str:
    learned, held_out = _mention_count(parts.learned), _mention_count(parts.held_out)
    new = " that the model has not learned before" if some_were_seen else ""
    return (
        f"there is too little data to judge a result: {learned} mentions to learn from, and "
        f"{held_out} in other documents{new}, where each side needs {FEWEST_MENTIONS}"
    )
