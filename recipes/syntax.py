"""Trains the shipped parser: `python recipes/syntax.py ud/train model/weights/syntax`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from treebank import Treebank, laid_out, sentences_of

from model import storage
from model.engines.parsing import shipped_trunk
from model.inputs.view import View
from model.inputs.windows import cut_windows
from model.network.torch_operations import TorchOperations
from model.syntax.network import PRESET, SyntaxNetwork
from model.syntax.parse import word_states

EPOCHS, RATE, WINDOWS_IN_A_STEP = 12, 2e-3, 2
OUT_OF_SIGHT = -100
Lesson = tuple[torch.Tensor, torch.Tensor]
"""A window's word states, and each word's tag, role and governor."""


def lessons_of(bank: Treebank) -> Iterator[Lesson]:
    trunk, tokenizer = shipped_trunk()
    view = View.of(bank.document)
    labels = np.array(bank.on(view))
    for window in cut_windows(view, tokenizer, trunk.weights.settings.special_tokens):
        right = labels[window.words.start : window.words.stop] - [0, 0, window.words.start]
        right[(right[:, 2] < 0) | (right[:, 2] >= len(right)), 2] = OUT_OF_SIGHT
        yield torch.from_numpy(word_states(trunk(window), window)), torch.from_numpy(right)


def fit(network: SyntaxNetwork, lessons: list[Lesson]) -> None:
    random, steps = Random(0), len(lessons) // WINDOWS_IN_A_STEP
    optimizer = torch.optim.AdamW(network.weights().values(), RATE, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, EPOCHS * steps, pct_start=0.1)
    for epoch in range(EPOCHS):
        random.shuffle(lessons)
        for step in range(steps):
            for states, right in lessons[step * WINDOWS_IN_A_STEP :][:WINDOWS_IN_A_STEP]:
                pairs = zip(network(states), right.T, strict=True)
                loss = sum(cross_entropy(*pair, reduction="sum") for pair in pairs)
                torch.autograd.backward(loss / 200)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        print(f"Epoch {epoch + 1} of {EPOCHS}", flush=True)


def main(treebanks: Path, output: Path) -> None:
    torch.manual_seed(0)
    files = [list(sentences_of(path)) for path in sorted(treebanks.glob("*.conllu"))]
    # Each file is read as paragraphs of prose, and again as a transcript.
    banks = [laid_out(own, *layout) for own in files for layout in ((3, False), (1, True))]
    lessons = [lesson for bank in banks for lesson in lessons_of(bank)]
    trunk, ops = shipped_trunk()[0], TorchOperations()
    network = SyntaxNetwork(ops, width := trunk.weights.settings.width)
    ops.set_training(True)
    fit(network, lessons)
    tensors = {name: w.detach().numpy().astype(np.float16) for name, w in network.weights().items()}
    stored = storage.StoredModel(PRESET, {"width": width, "trunk": trunk.key}, {}, "", tensors)
    words = sum(len(sentence) for own in files for sentence in own)
    storage.save(output, stored, {"command": "recipes/syntax.py", "words": words, "seed": 0})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
