"""Types and features for a model whose own corpus has none, from a corpus trained beside it."""

from __future__ import annotations

from random import Random

import numpy as np
import torch

from model.engines.engine import Engine
from model.heads.attributes import AttributeHeads
from model.inference.span_scores import SpanScores
from model.training.examples import Example, label_sets

SAMPLE_WORDS = 30_000
STEPS, RATE, DECAY = 150, 0.01, 0.1


def lend_attributes(heads: AttributeHeads, engine: Engine, others: list[Example]) -> None:
    """Fit the missing heads on the vectors that `engine` gives. Nothing else moves."""
    missing = {name: x for name, x in label_sets(others).items() if name not in heads.labels}
    sample, left = [], SAMPLE_WORDS
    for example in Random(0).sample(others, len(others)):
        if left > 0 and any(missing.keys() & target.labels for target in example.targets):
            sample.append(example)
            left -= len(example.view)
    if not sample:
        return
    targets = [target for example in sample for target in example.targets]
    profiles = (
        profile
        for example in sample
        for profile in SpanScores(engine, example.view).describe([t.words for t in example.targets])
    )
    vectors = heads.ops.array(np.array([profile.vector for profile in profiles]))
    lent = AttributeHeads(heads.ops, heads.size, missing)
    optimizer = torch.optim.AdamW(lent.weights().values(), RATE, weight_decay=DECAY)
    for _ in range(STEPS):
        optimizer.zero_grad()
        torch.autograd.backward(lent.loss_on(vectors, targets))
        optimizer.step()
    heads.labels |= missing
    heads.heads.parts += lent.heads.parts
