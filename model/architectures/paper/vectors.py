"""Starting the paper's network from fastText vectors."""

from __future__ import annotations

import tempfile
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from model.architectures.paper.network import PaperNetwork, PaperSettings
from model.architectures.paper.words import Vocabulary
from model.errors import ModelError
from model.inputs.view import View
from model.network.torch_operations import TorchOperations

FIXED_WORDS = 50_000
# fastText initialises a tenth of its matrix in each thread. With fewer, the rest is garbage.
FASTTEXT_THREADS = 11
Vectors = dict[str, NDArray[np.float32]]


def paper_network(
    ops: TorchOperations,
    views: list[View],
    labels: dict[str, list[str]],
    path: Path | None,
    sizes: PaperSettings,
) -> PaperNetwork:
    words = sorted({word for view in views for word in view.words})
    if path is None:
        vectors = _look_up(_train(views, sizes.vector_size), words)
    elif not path.is_file():
        raise ModelError(f"{path}: no such file. Give --vectors a fastText .bin or .vec file.")
    elif path.suffix.lower() == ".bin":
        vectors = _look_up(_load_binary(path), words)
    else:
        vectors = _read_text(path, {*words, *(word.lower() for word in words)})
    size = len(next(iter(vectors.values())))
    known = set(words)
    fixed = [word for word in vectors if word not in known] if path else []
    vocabulary = Vocabulary(words, fixed, "".join(sorted(set("".join(words)))))
    network = PaperNetwork(ops, vocabulary, replace(sizes, vector_size=size), labels)
    missing = np.zeros(size, dtype=np.float32)
    rows = [vectors.get(word, vectors.get(word.lower(), missing)) for word in words + fixed]
    table = torch.from_numpy(np.stack([missing, *rows]))
    for encoder in (network.detector_encoder, network.encoder):
        encoder.words.tuned.data.copy_(table[: 1 + len(words)])
        encoder.words.fixed.data.copy_(table[1 + len(words) :])
    return network


def _fasttext() -> ModuleType:
    try:
        import fasttext
    except ImportError as error:
        raise ModelError(
            "The paper preset needs the fasttext library here. In Maillon's folder, run "
            'pip install ".[paper]" (it needs a C++ compiler), or give --vectors a .vec file.'
        ) from error
    module: ModuleType = fasttext
    return module


def _train(views: list[View], size: int) -> Any:
    fasttext = _fasttext()
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "corpus.txt")
        corpus.write_text("".join(" ".join(view.words) + "\n" for view in views), "utf-8")
        return fasttext.train_unsupervised(
            str(corpus),
            dim=size,
            epoch=10,
            minCount=1,
            bucket=100_000,
            thread=FASTTEXT_THREADS,
            verbose=0,
        )


def _load_binary(path: Path) -> Any:
    try:
        return _fasttext().load_model(str(path))
    except (ValueError, MemoryError) as error:
        raise ModelError(
            f"{path}: not a fastText .bin file, or too large for this machine. Try the .vec file."
        ) from error


def _look_up(fasttext_model: Any, words: list[str]) -> Vectors:
    common = fasttext_model.get_words(on_unicode_error="replace")[:FIXED_WORDS]
    return {word: fasttext_model.get_word_vector(word) for word in (*common, *words)}


def _read_text(path: Path, wanted: set[str]) -> Vectors:
    vectors: Vectors = {}
    size = 0
    with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as lines:
        for number, line in enumerate(lines, 1):
            word, _, values = line.rstrip().partition(" ")
            is_header = number == 1 and word.isdigit() and values.isdigit()
            if is_header or not word or (number > FIXED_WORDS and word not in wanted):
                continue
            try:
                vectors[word] = np.array(values.split(), dtype=np.float32)
            except ValueError:
                vectors[word] = np.empty(0, dtype=np.float32)
            size = size or len(vectors[word])
            if not size or len(vectors[word]) != size:
                raise ModelError(
                    f"{path}:{number}: expected a word and {size or 'its'} numbers. "
                    "Is this a whole, unpacked fastText .vec file?"
                )
    if not vectors:
        raise ModelError(f"{path}: holds no vectors. Give --vectors a fastText .bin or .vec file.")
    return vectors
