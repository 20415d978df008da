"""What live learning costs the annotator: the time of /train, and of /predict meanwhile."""

from __future__ import annotations

import hashlib
import json
import time
from statistics import median

from common import Server, gold_labels, interviews, request, seconds, serving, xmi

from glozz_io import Document

STORED = 50


def storing(server: Server, documents: list[Document]) -> None:
    whole = [xmi(document, gold_labels(document)) for document in documents]
    versions = {str(number): whole[number % len(whole)] for number in range(STORED)}
    server.post("train", request(versions))
    floors, times = [], []
    for removed in range(1, 8):
        body = request(versions | {"0": xmi(documents[0], gold_labels(documents[0])[:-removed])})
        floors.append(seconds(lambda body=body: (json.loads(body), hashlib.sha256(body).digest())))
        times.append(server.timed("train", body))
    floor, taken = median(floors), median(times)
    print(f"/train of {len(body) / 1e6:.0f} MB {taken:.3f} s; parse and hash {floor:.3f} s")
    print(f"That is {taken / floor:.2f} times as long")


def while_learning(documents: list[Document]) -> None:
    with serving("--learn-after", "0") as server:
        idle = median(server.after_edits(documents[0]))
        server.post("train", request({d.id: xmi(d, gold_labels(d)) for d in documents}))
        while not any(worker.cpu_times().user > 45 for worker in server.process.children()):
            time.sleep(0.5)
        busy = median(server.after_edits(documents[0]))
        assert server.process.children(), "the worker ended too soon to be measured"
    print(f"/predict after an edit while learning: {busy / idle:.2f} times as long")


def main() -> None:
    documents = interviews(8)
    with serving("--learn-after", "1e9") as server:
        storing(server, documents)
    while_learning(documents)


if __name__ == "__main__":
    main()
