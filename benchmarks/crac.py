"""Writes dev's gold and the shipped models' predictions as CorefUD, for the CRAC scorer.

Give a folder. Then, for each corpus: `corefud-scorer.py ancor-key.conllu ancor-response.conllu`.
The corpora have no trees, so both sides get their heads from Maillon's parser.
"""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path

from common import read

import glozz_io
import model
from model.syntax.phrases import add_syntax

DEV = {"ancor": "ancor-tei/dev", "democrat": "democrat-txm/dev", "characters": "litbank-dev"}


def main(folder: Path, names: list[str]) -> None:
    for name in names or DEV:
        loaded, keys, responses = model.load(name), [], []
        for gold in read(DEV[name]):
            key = replace(gold, relations=[], source={})
            scored_text = loaded.predictor.read(key)
            add_syntax(key.mentions, scored_text.view, scored_text.span_scores.phrases)
            keys.append(key)
            responses.append(loaded.annotate(key))
        for side, documents in (("key", keys), ("response", responses)):
            glozz_io.write(documents, folder / f"{name}-{side}.conllu", overwrite=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
