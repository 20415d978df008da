"""Writes dev's gold and the shipped models' predictions as CorefUD, for the CRAC scorer.

Give a folder, and the models if they are not the small ones. Then, for each model:
`corefud-scorer.py ancor-key.conllu ancor-response.conllu`.
The corpora have no trees, so both sides get their heads from Maillon's parser.
"""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path

from common import read

import glozz_io
import model
from glozz_io.document import Document, Span, Utterance
from glozz_io.text.segmentation import words_by_utterance
from model.syntax.phrases import add_syntax

DEV = {"ancor": "ancor-tei/dev", "democrat": "democrat-txm/dev", "characters": "litbank-dev"}


def shared_segments(both: Document) -> tuple[list[Span], list[Utterance]]:
    """The scorer needs the same rows on each side, and CorefUD cuts and joins to fit mentions."""
    words, sentences = [], []
    for utterance, said in words_by_utterance(both):
        words += said
        if sentences and any(m.start < said[0][0] < m.end for m in both.mentions):
            sentences[-1] = replace(sentences[-1], end=utterance.end)
        else:
            sentences.append(utterance)
    return words, sentences


def main(folder: Path, names: list[str]) -> None:
    for name in names or DEV:
        loaded, keys, responses = model.load(name), [], []
        for gold in read(DEV[loaded.small.name]):
            key = replace(gold, relations=[], source={})
            scored_text = loaded.predictor.read(key)
            add_syntax(key.mentions, scored_text.view, scored_text.span_scores.phrases)
            response = loaded.annotate(key)
            words, sentences = shared_segments(
                replace(key, mentions=key.mentions + response.mentions)
            )
            keys.append(replace(key, tokens=words, utterances=sentences))
            responses.append(replace(response, tokens=words, utterances=sentences))
        for side, documents in (("key", keys), ("response", responses)):
            glozz_io.write(documents, folder / f"{name}-{side}.conllu", overwrite=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
