"""Our speed beside other models', and beside this machine's own. `speed.py` calls it."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
import transformers
from common import first_words, seconds

import model
from glozz_io import Document
from model.engines.graph import Graph
from model.inputs.windows import WINDOW

MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
PAPER_WORDS = 600


def bare_bert(document: Document) -> float:
    tokenizer = transformers.AutoTokenizer.from_pretrained(MULTILINGUAL_BERT)
    bert = transformers.AutoModel.from_pretrained(MULTILINGUAL_BERT).eval()
    windows = torch.tensor([tokenizer(document.text, verbose=False).input_ids]).split(WINDOW, 1)
    with torch.no_grad():
        bert(windows[0])
        return seconds(lambda: [bert(window) for window in windows])


def machine_rates(engine) -> tuple[float, float]:
    """Operations a second on every core, on large matrices: in float32, and in 8 bits."""
    size = 2048
    left, graph = np.random.default_rng(0).random((size, size), np.float32), Graph(left=np.float32)
    weights = np.ones((size, size), np.int8), np.ones(size, np.float32)
    int8 = graph.compile(graph.add("DynamicQuantizeMatMul", "left", *weights))
    tensor = torch.from_numpy(left)
    in_float = min(seconds(lambda: tensor @ tensor) for _ in range(5))
    everywhere = [left] * engine.threads
    in_int8 = min(seconds(lambda: engine.map(lambda x: int8(left=x), everywhere)) for _ in range(5))
    return 2 * size**3 / in_float, 2 * size**3 * engine.threads / in_int8


def encoder_rate(predictor, document: Document) -> float:
    """Counts only the products with weights that are really computed."""
    engine, view = predictor.engine, predictor.read(document).view
    encoder, sizes, products = engine.network.encoder, engine.transformer.settings, 0
    keys_and_values, others = 2 * sizes.width**2, 2 * sizes.width * (sizes.width + sizes.inner)
    for window in encoder.windows(view):
        wanted = len({*window.firsts[window.own], *window.lasts[window.own]})
        products += len(window.subwords) * (sizes.layers * (keys_and_values + others) - others)
        products += wanted * others
    return 2 * products / seconds(lambda: engine.open(view).prepare([range(len(view))]))


def compare(document: Document, paper: Path | None) -> None:
    shipped, words = model.load(), len(document.tokens)
    print(f"One interview: {words / seconds(lambda: shipped.annotate(document)):.0f} words/s")
    print(
        f"Bare multilingual BERT, a floor on coFR's cost: {words / bare_bert(document):.0f} words/s"
    )
    if paper:
        loaded, part = model.load(paper), first_words(document, PAPER_WORDS)
        print(
            f"Paper preset: {len(part.tokens) / seconds(lambda: loaded.annotate(part)):.0f} words/s"
        )
    ours = encoder_rate(shipped.predictor, document)
    for name, rate in zip(
        ("float32", "8-bit"), machine_rates(shipped.predictor.engine), strict=True
    ):
        print(f"Encoder: {ours / rate:.0%} of this machine's {name} rate, {rate / 1e9:.0f} GOP/s")
