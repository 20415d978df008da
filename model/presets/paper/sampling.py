"""The spans that the paper's detector learns from."""

from __future__ import annotations

from random import Random
from typing import NamedTuple

import torch
from torch.nn import functional

from model.architectures.interface import span_array
from model.architectures.paper.network import CLASSES
from model.arrays import batched
from model.heads.attributes import REFERRING, TYPE
from model.inputs.view import MAX_WIDTH, View, WordSpan
from model.training.examples import Example

DETECTION_BATCH = 30
NON_MENTIONS_PER_MENTION = 9
BATCHES_SORTED_TOGETHER = 8
CHANCE_BY_SHARED_ENDS = (0.07, 0.3, 1.0)
"""A span that begins and ends as no mention does is soon told from one, and teaches little."""
CHANCE_OF_A_SINGLE_WORD = 0.5


class Sample(NamedTuple):
    """A span of a document."""

    view: View
    words: WordSpan
    kind: int
    """Its position in `CLASSES`."""
    chance: float = 1.0
    """How likely an epoch is to read it. Its loss is divided by this, which keeps the mean."""


def undersample(examples: list[Example], random: Random) -> list[Sample]:
    """Every mention, and at most nine times as many other spans, shuffled."""
    mentions: list[Sample] = []
    others = []
    for number, example in enumerate(examples):
        spans = torch.from_numpy(example.view.candidates(0, len(example.view)))
        spans = spans[torch.tensor(example.worked)[spans].all(dim=1)]
        targets = [t for t in example.targets if t.labels.get(REFERRING) != "no"]
        mentions += [
            Sample(
                example.view, t.words, CLASSES.index("PR" if t.labels.get(TYPE) == "PR" else "N")
            )
            for t in targets
            if t.words[1] - t.words[0] < MAX_WIDTH
        ]
        code = torch.tensor([len(example.view), 1])
        gold = torch.from_numpy(span_array([target.words for target in targets]))
        spans = spans[~torch.isin(spans @ code, gold @ code)]
        shared_ends = sum(torch.isin(spans[:, end], gold[:, end]).long() for end in (0, 1))
        numbered = functional.pad(spans, (1, 0), value=number)
        others.append(torch.column_stack([numbered, torch.as_tensor(shared_ends)]))
    pool = torch.cat(others)
    drawn = random.sample(
        range(len(pool)), min(len(pool), NON_MENTIONS_PER_MENTION * len(mentions))
    )
    samples = mentions + [
        Sample(examples[number].view, (first, last), 0, _chance(first == last, shared))
        for number, first, last, shared in pool[drawn].tolist()
    ]
    random.shuffle(samples)
    return samples


def _chance(is_single_word: bool, shared_ends: int) -> float:
    return max(CHANCE_BY_SHARED_ENDS[shared_ends], CHANCE_OF_A_SINGLE_WORD * is_single_word)


def thinned(samples: list[Sample], random: Random) -> list[Sample]:
    """Without most of the easy spans."""
    return [sample for sample in samples if random.random() < sample.chance]


def in_batches(samples: list[Sample]) -> list[list[Sample]]:
    """Neighbouring batches trade spans so as to hold like widths, which spares padding."""
    batches = []
    size = DETECTION_BATCH * BATCHES_SORTED_TOGETHER
    for start in range(0, len(samples), size):
        pool = sorted(samples[start : start + size], key=lambda s: s.words[1] - s.words[0])
        batches += batched(pool, DETECTION_BATCH)
    return batches
