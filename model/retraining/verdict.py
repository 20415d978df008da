"""Deciding whether a retrained model is better than another, by more than noise."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from random import Random

import numpy as np

from glozz_io.document import Chains, Document, Span, is_within
from model.heads.attributes import TYPE
from model.inference.prediction import Extent
from model.retraining.contestant import Contestant
from model.scoring.evaluation import linked_chains, predicted_chains
from model.scoring.key import Key
from model.scoring.metrics import Counts, Scores
from model.training.calibration import MentionCalibrator
from model.training.examples import Example

CONLL, MENTIONS, LABELLED = "CoNLL end to end", "mention F1", "labelled mention F1"
NO_BETTER = "it is no better, beyond noise"
SMALLEST_GAIN = 0.01
LARGEST_LOSS = 0.01
CONFIDENCE = 0.95
MARGIN_OVER_CHANCE = 0.05
BLOCK_CHARACTERS = 300
Block = tuple[int, int]


@dataclass(frozen=True)
class FeatureScore:
    """The share of right values, from the model and from always giving the commonest one."""

    accuracy: float
    commonest: str
    baseline: float
    suggested: bool
    is_gain: bool
    """Whether it also beats the model in use."""


@dataclass
class Trial:
    """One model's results on the held-out documents."""

    chains: Scores = field(default_factory=Scores)
    gold_mentions: Scores = field(default_factory=Scores)
    singletons: Scores = field(default_factory=Scores)
    scrambled: Scores = field(default_factory=Scores)
    blocks: defaultdict[str, defaultdict[Block, Counts]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(Counts))
    )
    """For each measure, its counts in short stretches of text, to estimate its noise."""
    labels: Counter[tuple[str, bool]] = field(default_factory=Counter)
    detections: MentionCalibrator = field(default_factory=MentionCalibrator)

    @classmethod
    def run(cls, contestant: Contestant, documents: list[Document]) -> Trial:
        trial = cls()
        for number, document in enumerate(documents):
            trial._add(contestant, document, number)
        return trial

    @property
    def scores(self) -> dict[str, float]:
        scores = {name: self.total(name).score().f1 for name in self.blocks}
        return scores | ({CONLL: self.chains.conll} if CONLL in scores else {})

    def total(self, measure: str) -> Counts:
        return Counts(
            *map(sum, zip(*(vars(c).values() for c in self.blocks[measure].values()), strict=True))
        )

    def _add(self, contestant: Contestant, document: Document, number: int) -> None:
        key, (scored_text, taught) = Key.of(document), contestant.read(document)
        example = Example.of(document, scored_text.view)
        prediction = scored_text.predict(extent=Extent(example.words_so_far), taught=taught)
        self.detections.add(scored_text, example)
        found = key.within(predicted_chains(prediction))
        if key.has_chains and key.chains:
            key.score(found, into=self.chains)
            self._count(CONLL, number, key.linked(key.chains), key.linked(found))
            spans, linked = key.spans, linked_chains(scored_text, key, taught)
            moved = dict(zip(spans, Random(number).sample(spans, len(spans)), strict=True))
            key.score(linked, into=self.gold_mentions)
            key.score([[span] for span in spans], into=self.singletons)
            key.score([[moved.get(s, s) for s in chain] for chain in linked], into=self.scrambled)
        alone = [[span] for span in key.spans], [[span] for chain in found for span in chain]
        self._count(MENTIONS, number, *alone)
        judged = (m for m in document.mentions if is_within(m.spans[0], key.ranges))
        confirmed = {m.spans[0]: m.confirmed_values().get("type") for m in judged}
        if types := {span: kind for span, kind in confirmed.items() if kind}:
            guessed = {
                m.span: m.labels[TYPE][0][0] for m in prediction.mentions if TYPE in m.labels
            }
            wrong = {span for span in types if guessed.get(span) != types[span]}
            self._count(LABELLED, number, *alone, wrong)
            self.labels.update((types[s], s not in wrong) for s in types.keys() & guessed.keys())

    def _count(
        self, measure: str, number: int, key: Chains, found: Chains, wrong: set[Span] | None = None
    ) -> None:
        """B-cubed, mention by mention. On singletons, that is plain precision and recall."""
        for is_key, ours, theirs in ((True, key, found), (False, found, key)):
            owner = {span: n for n, chain in enumerate(theirs) for span in chain}
            for chain in ours:
                shared = Counter(owner.get(span) for span in chain)
                for span in chain:
                    is_right = span in owner and span not in (wrong or ())
                    credit = shared[owner[span]] / len(chain) if is_right else 0.0
                    counts = self.blocks[measure][number, span[0] // BLOCK_CHARACTERS]
                    counts.add(*((credit, 1, 0, 0) if is_key else (0, 0, credit, 1)))


def objection(before: Trial, after: Trial) -> str | None:
    """Why `after` must not replace `before`, or None if it is a real improvement."""
    old, new = before.scores, after.scores
    if CONLL in new:
        trivial = max(after.singletons.conll, after.scrambled.conll)
        if after.gold_mentions.conll < trivial + MARGIN_OVER_CHANCE:
            return (
                "its chains fit the held-out ones no better than all singletons or chance do, "
                "so the annotated chains look random"
            )
    if after.total(MENTIONS).score().precision <= 0.5:
        return "most of its mentions are wrong, so suggesting no mentions would be less work"
    if LABELLED in new and _labels_look_random(after.labels):
        return "its labels are no better than always giving the commonest one"
    if worse := lowered(before, after):
        return f"its {worse[0]} is lower"
    if not any(
        new[name] >= old.get(name, 0.0) + SMALLEST_GAIN and _beats_noise(before, after, name)
        for name in new
    ):
        return NO_BETTER
    return None


def lowered(before: Trial, after: Trial) -> list[str]:
    old, new = before.scores, after.scores
    return [name for name in old if new.get(name, 0.0) < old[name] - LARGEST_LOSS]


def _labels_look_random(labels: Counter[tuple[str, bool]]) -> bool:
    sizes = Counter[str]()
    for (label, _), count in labels.items():
        sizes[label] += count
    right = sum(count for (_, is_right), count in labels.items() if is_right)
    commonest = max(sizes.values(), default=0)
    # Of the labels that the commonest gets wrong, a tenth at least has to come out right.
    return commonest < 0.9 * sizes.total() and right - commonest < (sizes.total() - commonest) / 10


def _beats_noise(before: Trial, after: Trial, measure: str) -> bool:
    """A paired bootstrap over short stretches of text."""
    blocks = sorted(before.blocks[measure].keys() | after.blocks[measure].keys())
    draws = np.random.default_rng(0).multinomial(len(blocks), [1 / len(blocks)] * len(blocks), 1000)
    sampled = []
    for trial in (before, after):
        table = np.array([list(vars(trial.blocks[measure][block]).values()) for block in blocks])
        sampled.append(np.array([Counts(*totals).score().f1 for totals in draws @ table]))
    return bool((sampled[1] > sampled[0]).mean() >= CONFIDENCE)
