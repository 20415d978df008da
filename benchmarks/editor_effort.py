"""The gestures with which a simulated annotator turns the editor's suggestions into the gold.

Give `ancor`, `democrat` or `litbank`, and perhaps documents' ids. `litbank` is read with the model
`characters`. On a story, it uses the cast and the groups, unless you add `--one-by-one`.
"""

from __future__ import annotations

import sys
from collections import Counter

from common import read
from editor_page import reviewing
from simulated_annotator import Annotator, chain_by_place, partition, report
from simulated_story_reader import StoryReader

import glozz_io

CORPORA = {"ancor": "ancor-tei/dev", "democrat": "democrat-txm/dev", "litbank": "litbank-dev"}
STORIES = {"democrat": "ventredeparis", "litbank": "Bouvard_et_Pecuchet"}


def main() -> None:
    corpus, *names = [word for word in sys.argv[1:] if word != "--one-by-one"] or ["ancor"]
    uses_groups = corpus != "ancor" and "--one-by-one" not in sys.argv
    options = ["--model", "characters"] if corpus == "litbank" else []
    dev = read(CORPORA[corpus])
    long = [document.id for document in dev if len(document.tokens) > 2000]
    names = names or (long[:5] if corpus == "ancor" else [STORIES[corpus]])
    documents = [document for document in dev if document.id in names]
    gestures, mentions = Counter[str](), 0
    with reviewing(documents, *options) as review:
        for gold in documents:
            review.open(gold)
            if not uses_groups:
                review.page.keyboard.press("Escape")  # the cast's screen, if there is one
            kind = StoryReader if uses_groups else Annotator
            annotator = kind(review.page.main_frame, gold, review.wait)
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
