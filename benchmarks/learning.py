"""Democrat stands in for a new campaign. Give the names of parts to run only those."""

from __future__ import annotations

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from random import Random

from common import first_words, gold_labels, read, request, serving, suggested_chains, xmi

import model
from glozz_io import Document
from glozz_io.document import set_chains
from model.scoring.key import scored_chains
from model.scoring.metrics import Scores
from recommender.learning.data_folder import Scope
from recommender.learning.store import Store
from recommender.learning.versions import scope_record

SIZES = (2_000, 5_000, 10_000, 20_000)


def democrat() -> tuple[list[Document], list[Document]]:
    """What can be corrected, news first, and what is held out: the zebra and every third item."""
    documents = read("democrat")
    news = [document for document in documents if "estrepublicain" in document.id]
    held_out = [document for document in documents if "zebre" in document.id] + news[2::3]
    rest = [document for document in documents if document not in held_out]
    return sorted(rest, key=lambda document: document not in news), held_out


def corrected(documents: list[Document], words: int) -> list[Document]:
    chosen = []
    for document in documents:
        if words > 0:
            chosen.append(first_words(document, words))
            words -= len(chosen[-1].tokens)
    return chosen


def trial(
    title: str, documents: list[Document], judges: list[Document], full: bool = False, seed: int = 0
) -> float:
    """Returns the seconds that retraining took."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        result = model.retrain(documents, folder, full=full, force=True, seed=seed, quiet=True)
        taken = time.perf_counter() - start
        report(title, model.evaluate(judges, folder).end_to_end, result.reason or "promoted")
    return taken


def report(title: str, scores: Scores, remark: str = "") -> None:
    conll, found = 100 * scores.conll, scores["mentions"]
    figures = f"CoNLL {conll:.1f}, mention F1 {100 * found.f1:.1f}, recall {100 * found.recall:.1f}"
    print(f"{title}: {figures}. {remark}", flush=True)


def curve(rest: list[Document], held_out: list[Document]) -> None:
    report("Shipped", model.evaluate(held_out).end_to_end)
    for size in SIZES[:-1]:  # `speed` does the last
        documents = corrected(rest, size)
        trial(f"{sum(len(d.tokens) for d in documents)} words", documents, held_out)


def speed(rest: list[Document], held_out: list[Document]) -> None:
    documents = corrected(rest, SIZES[-1])
    quick = trial(f"{sum(len(d.tokens) for d in documents)} words", documents, held_out)
    full = trial("The same, --full", documents, held_out, full=True)
    print(f"Quick {quick:.0f} s, full {full:.0f} s: {quick / full:.2f} of the time")


def seeds(rest: list[Document], held_out: list[Document]) -> None:
    for seed in (1, 2):
        trial(f"Seed {seed}", corrected(rest, SIZES[-1]), held_out, seed=seed)


def story(rest: list[Document], held_out: list[Document]) -> None:
    """Judged on the one long story, whose scores had no part in choosing the settings."""
    judge = max(rest, key=lambda document: len(document.tokens))
    others = [document for document in rest + held_out if document is not judge]
    report("The story, shipped", model.evaluate(judge).end_to_end)
    trial(f"The story, {sum(len(d.tokens) for d in others)} other words", others, [judge])


def live(rest: list[Document], held_out: list[Document]) -> None:
    with serving("--learn-after", "1") as server:

        def over_http(title: str, remark: str = "") -> None:
            scores = Scores()
            for document in held_out:
                reply = server.post("predict", request({document.id: xmi(document)}))
                scores.add(scored_chains(document), suggested_chains(reply))
            report(title, scores, remark)

        over_http("Over HTTP, before")
        server.post(
            "train", request({d.id: xmi(d, gold_labels(d)) for d in corrected(rest, SIZES[-1])})
        )
        while not (status := scope_record(Store(server.data), Scope("1")).outcome):
            time.sleep(1)
        over_http("Over HTTP, after /train", status)


def unfinished(rest: list[Document], held_out: list[Document]) -> None:
    """Also on ANCOR, where the model has no new conventions to gain from."""
    ancor = [document for document in read("ancor-tei/train") if len(document.tokens) > 2000][:6]
    for name, documents, judges in (
        ("Democrat", rest, held_out),
        ("ANCOR", ancor, read("ancor-tei/dev")[::4]),
    ):
        begun = [
            replace(d, mentions=[m for m in d.mentions if m.end <= len(d.text) / 5], relations=[])
            for d in documents
        ]
        for document in begun:
            set_chains(document, document.chains)
        report(f"{name}, shipped", model.evaluate(judges).end_to_end)
        trial(f"{name}, first fifths", begun, judges)


def nonsense(rest: list[Document], _: list[Document]) -> None:
    shuffled = corrected(rest, SIZES[-2])
    for document in shuffled:
        names = [name for chain in document.chains for name in chain]
        Random(0).shuffle(names)
        set_chains(document, [[names.pop() for _ in chain] for chain in document.chains])
    empty = [replace(document, mentions=[], chains=[]) for document in rest]
    for title, documents in (("Shuffled chains", shuffled), ("Empty documents", empty)):
        with tempfile.TemporaryDirectory() as folder:
            result = model.retrain(documents, Path(folder), quiet=True)
        print(
            f"{title}: {'PROMOTED' if result.saved else f'not promoted, as {result.reason}'}",
            flush=True,
        )


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (curve, speed, seeds, story, live, unfinished, nonsense)
    }
    split = democrat()
    for chosen in sys.argv[1:] or parts:
        parts[chosen](*split)
