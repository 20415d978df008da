"""The gestures with which a simulated annotator turns the editor's suggestions into the gold.

Give `ancor`, `democrat` or `litbank`, which `democrat` does not know, and perhaps documents' ids.
"""

from __future__ import annotations

import sys
from collections import Counter

from common import read
from editor_page import reviewing
from simulated_annotator import Annotator, chain_by_place, partition, report

import glozz_io

CORPORA = {"ancor": "ancor-tei/dev", "democrat": "democrat-txm/dev", "litbank": "litbank-dev"}
STORIES = {"democrat": "ventredeparis", "litbank": "Bouvard_et_Pecuchet"}


def main() -> None:
    corpus, *names = sys.argv[1:] or ["ancor"]
    dev = read(CORPORA[corpus])
    long = [document.id for document in dev if len(document.tokens) > 2000]
    names = names or (long[:5] if corpus == "ancor" else [STORIES[corpus]])
    documents = [document for document in dev if document.id in names]
    gestures, mentions = Counter[str](), 0
    with reviewing(documents) as review:
        for gold in documents:
            review.open(gold)
            annotator = Annotator(review.page.main_frame, gold, review.wait)
            annotator.work()
            (saved,) = glozz_io.read(review.folder / f"{gold.id}.json")
            glozz_io.write(saved, review.folder.with_name(gold.id), "glozz")
            (again,) = glozz_io.read(review.folder.with_name(gold.id))
            results = [
                partition(chain_by_place(d)) == partition(annotator.gold) for d in (saved, again)
            ]
            count = sum(chain is not None for chain in annotator.gold.values())
            report(gold.id, annotator.gestures, count)
            print(
                "  Exactly the gold, as saved: {}; read again as Glozz files: {}".format(*results)
            )
            gestures += annotator.gestures
            mentions += count
    report("All", gestures, mentions)


if __name__ == "__main__":
    main()
