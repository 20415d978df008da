"""What a campaign's server reads again, and what it holds. Name parts to run only those."""

from __future__ import annotations

import contextlib
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil
from common import Server, first_words, gold_labels, interviews, read, report, request, serving, xmi
from prose import in_parts

import glozz_io
import model
from glozz_io import Document
from recommender.store.records import Scope
from recommender.store.store import Store

TEAM = 8


def wait_for_line(server: Server, words: str, count: int = 1) -> float:
    """Returns the most megabytes that a worker held meanwhile."""
    peak = 0.0
    while server.log.read_text().count(words) < count:
        if "the round failed" in server.log.read_text():
            sys.exit(server.log.read_text())
        with contextlib.suppress(psutil.NoSuchProcess):
            peak = max([peak, *(w.memory_info().rss / 1e6 for w in server.process.children())])
        time.sleep(0.2)
    return peak


def corrected(documents: list[Document], words: int) -> list[Document]:
    chosen = []
    for document in documents:
        if words > 0:
            chosen.append(first_words(document, words))
            words -= len(chosen[-1].tokens)
    return chosen


def send(server: Server, documents: list[Document], user: str = "simulated") -> None:
    server.post("train", request({d.id: xmi(d, gold_labels(d)) for d in documents}, user))


def opening() -> None:
    warm_up, *documents = interviews(7)

    def first_requests(server: Server, chosen: list[Document]) -> float:
        server.post("predict", request({"warm": xmi(corrected([warm_up], 300)[0])}))
        return median(server.timed("predict", request({d.id: xmi(d)})) for d in chosen)

    with tempfile.TemporaryDirectory() as folder:
        data, ahead, options = Path(folder, "data"), Path(folder, "in"), ("--reading-seconds", "25")
        glozz_io.write(documents[3:], ahead, "json")
        with serving(*options, data=data) as server:
            new = first_requests(server, documents[:3])
        with serving(*options, "--prepare", str(ahead), data=data) as server:
            wait_for_line(server, "prepared")
            again, ready = (first_requests(server, d) for d in (documents[:3], documents[3:]))
    print(f"A new interview opens in {new:.2f} s. After a restart, {new / again:.1f} times as fast")
    print(f"Prepared, {new / ready:.1f} times as fast")


def team() -> None:
    """Each version is retrained on a short text of its own, and put where a round would put it."""
    documents = interviews(TEAM)
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        for number, document in enumerate(documents):
            scope = Scope("1", f"simulated{number}")
            corrections = corrected([document], 150)
            model.retrain(corrections, store.model_folder(scope, 1), force=True, quiet=True)
            store.choose(scope, 1)

        def after_edits(server: Server, count: int) -> float:
            bodies = [
                request({d.id: xmi(d, gold_labels(d)[: 200 + edits])}, f"simulated{number}")
                for edits in range(1 + 40 // count)
                for number, d in enumerate(documents[:count])
            ]
            return median([server.timed("predict", body) for body in bodies][count:])

        with serving("--per-annotator", "--reading-seconds", "25", data=store.folder) as server:
            alone, together = after_edits(server, 1), after_edits(server, TEAM)
            assert server.log.read_text().count("serving version 1") == TEAM
            print(f"After an edit, alone {alone:.3f} s; {TEAM} annotators, {together / alone:.2f}")
            print(f"times as long. The server holds {server.megabytes:.0f} MB")


def rounds() -> None:
    judge, story = (in_parts(document, 1700) for document in read("litbank"))
    (*first, new), held_out = story[:13], judge[:3]
    times, scope = [], Scope("1")
    report("Shipped", model.evaluate(held_out).end_to_end)
    with serving("--learn-after", "0") as server:
        store = Store(server.data)
        for count, documents in enumerate((first, [*first, new]), 1):
            send(server, documents)
            start = time.perf_counter()
            wait_for_line(server, "the round ended", count)
            times.append(time.perf_counter() - start)
            record = store.scope_record(scope)
            scores = model.evaluate(held_out, store.model_folder(scope, record.chosen)).end_to_end
            words = sum(len(document.tokens) for document in documents)
            report(f"Round {count}, {words:,} words, {times[-1]:.0f} s", scores, record.outcome)
        unannotated = {d.id: xmi(d, gold_labels(d)) for d in documents} | {"new": xmi(held_out[0])}
        server.post("train", request(unannotated))
        time.sleep(5)
        idle = server.log.read_text().count("round of learning starts") - 2
    print(f"The second round takes {times[1] / times[0]:.2f} of the first")
    print(f"Rounds started by an unannotated document: {idle}")


def memory() -> None:
    documents = corrected(read("ancor-tei/train"), 200_000)
    with serving("--learn-after", "0") as server:
        send(server, documents)
        peak = wait_for_line(server, "the round ended")
    words = sum(len(document.tokens) for document in documents)
    print(f"A round on {words:,} words in {len(documents)} documents holds at most {peak:.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (opening, team, rounds, memory)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
