"""Every figure of speed and memory, from one run. Give the folder of a `paper` model to time it.

`--brief` reads a quarter of dev, and leaves out the very long texts, the crowd and
the other models.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from statistics import mean, median

from common import (
    LONGEST,
    MAILLON,
    MAX_WORDS,
    headline,
    interviews,
    joined,
    read,
    request,
    seconds,
    serving,
    suggestions,
    xmi,
)

import glozz_io
import model
from glozz_io import Document
from maillon.batch.annotating import on_threads

INTERVIEW = 4000
OPEN_INTERVIEWS = 50
RAISED_LIMIT = ("--max-words", str(MAX_WORDS))
# A small parent of its own, since a child's peak memory starts from that of its parent.
MEASURED = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3)"""


def process(*command: str | os.PathLike[str]) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    taken, peak = subprocess.check_output([sys.executable, "-c", MEASURED, *command]).split()
    return float(taken), float(peak)


def annotating(document: Document) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        glozz_io.write(document, path := Path(folder, "in.json"))
        return process(MAILLON, "annotate", path, "-o", Path(folder, "out.json"), *RAISED_LIMIT)


def throughput(dev: list[Document]) -> None:
    """The two take turns on parts of dev, so that a machine's changes of pace fall on both."""
    fast, plain = model.load(), model.load(baseline=True)
    ours, theirs, fast_time, plain_time = [], [], 0.0, 0.0
    for loaded in (fast, plain):
        loaded.annotate("un mot pour chauffer le moteur")
    for part in (dev[: len(dev) // 2], dev[len(dev) // 2 :]):
        fast_time += seconds(lambda part=part: ours.extend(on_threads(part, fast.annotate)))
        plain_time += seconds(lambda part=part: theirs.extend(map(plain.annotate, part)))
    words = sum(len(document.tokens) for document in dev)
    for name, taken, found in (("Fast", fast_time, ours), ("Baseline", plain_time, theirs)):
        print(f"{name}: {words / taken:.0f} words/s, {headline(model.score(dev, found).scores)}")
    print(f"Words a second against the baseline: {plain_time / fast_time:.2f} times")


def whole_processes(train: list[Document]) -> None:
    sentence = Document("one", "la gare est loin mais elle est facile à trouver")
    runs = [(annotating(sentence), process(sys.executable, "-c", "import torch")) for _ in range(3)]
    start_time, torch_time = (median(run[n][0] for run in runs) for n in (0, 1))
    start_memory = median(run[0][1] for run in runs)
    print(f"One sentence {start_time:.2f} s, import torch {torch_time:.2f} s", end=": ")
    print(f"{start_time / torch_time:.2f} times; {start_memory:.0f} MB")
    found = {n: annotating(next(joined(train, n))) for n in (INTERVIEW, 10 * INTERVIEW, LONGEST)}
    for words, (taken, peak) in found.items():
        print(f"{words:,} words: {taken:.1f} s, {peak:.0f} MB")
    short, long, _ = found.values()
    print(f"Ten times the words: time {long[0] / short[0]:.1f}, memory {long[1] / short[1]:.1f}")
    print(f"Time without start-up: {(long[0] - start_time) / (short[0] - start_time):.1f}")


def encoder_pass(predictor, document: Document) -> float:
    view = predictor.read(document).view
    return seconds(lambda: predictor.engine.open(view).prepare([range(len(view))]))


def editing(real: list[Document]) -> None:
    predictor, alone, first, edits = model.load().predictor, [], [], []
    with serving("--no-learning") as server:
        for document in real:
            alone.append(encoder_pass(predictor, document))
            first.append(server.timed("predict", request({document.id: xmi(document)})))
            edits += server.after_edits(document)
        answer = median(first)
        print(
            f"First /predict {answer:.2f} s: {answer / median(alone):.2f} times the encoder alone"
        )
        for name, edit in (("median", median(edits)), ("mean", mean(edits))):
            print(f"After an edit, {name} {1000 * edit:.0f} ms: {answer / edit:.1f} times faster")


def crowding(train: list[Document]) -> None:
    texts = list(islice(joined(train, INTERVIEW), OPEN_INTERVIEWS))
    bodies = [request({str(n): xmi(text)}) for n, text in enumerate(texts)]
    with serving("--no-learning", *RAISED_LIMIT) as server, ThreadPoolExecutor(8) as pool:
        slowest = max(pool.map(lambda body: server.timed("predict", body), bodies[:8]))
        print(f"Eight new interviews at once: the last answer after {slowest:.1f} s")
        for body in bodies:
            server.post("predict", body)
        print(f"Server memory with {len(bodies)} interviews open: {server.megabytes:.0f} MB")
        long = next(joined(train, LONGEST))
        body, replies = request({"long": xmi(long)}), []
        for _ in range(2):
            taken = seconds(lambda: replies.append(server.post("predict", body)))
            share = suggestions(replies[-1])[-1][0][1] / len(long.text)
            print(
                f"/predict on {LONGEST:,} words: {taken:.1f} s, as far as {share:.0%} of the text"
            )


def main() -> None:
    from peers import compare

    train, real = read("ancor-tei/train"), interviews(3)
    is_brief = "--brief" in sys.argv
    throughput(read("ancor-tei/dev")[:: 4 if is_brief else 1])
    editing(real)
    if is_brief:
        return
    whole_processes(train)
    crowding(train)
    compare(real[0], Path(sys.argv[1]) if sys.argv[1:] else None)


if __name__ == "__main__":
    main()
