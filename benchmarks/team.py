"""Eight simulated annotators share a server for ten minutes, with learning on."""

from __future__ import annotations

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from common import Server, gold_labels, interviews, request, serving, xmi

from glozz_io import Document

ANNOTATORS, JOINING, PAUSE, MINUTES = 8, 10, 2, 10


def annotate(server: Server, document: Document, number: int, end: float) -> Counter[str]:
    """Each edit sends /train, then /predict, as INCEpTION does."""
    time.sleep(number * JOINING)
    gold, outcomes = gold_labels(document), Counter[str]()
    for done in range(len(gold)):
        if time.monotonic() > end:
            break
        body = request({document.id: xmi(document, gold[:done])}, f"simulated{number}")
        for route in ("train", "predict"):
            try:
                server.post(route, body)
                outcomes["answered"] += 1
            except OSError as error:
                outcomes[f"failed: {error}"] += 1
        time.sleep(PAUSE)
    return outcomes


def main() -> None:
    documents = interviews(ANNOTATORS)
    with serving() as server, ThreadPoolExecutor(ANNOTATORS) as pool:
        end = time.monotonic() + 60 * MINUTES
        working = [pool.submit(annotate, server, d, n, end) for n, d in enumerate(documents)]
        for minute in range(1, MINUTES + 1):
            time.sleep(60)
            print(f"Minute {minute}: {server.megabytes:.0f} MB", flush=True)
        print(len(documents), "annotators:", dict(sum((w.result() for w in working), Counter())))


if __name__ == "__main__":
    main()
