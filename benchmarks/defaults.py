"""Whether Maillon reads raw text rightly with no option: its choice of model, and wrapped lines.

python benchmarks/defaults.py          the choice of model, in seconds
python benchmarks/defaults.py scores   the scores too, by default and with each option
"""

from __future__ import annotations

import sys
import tempfile
import textwrap
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from common import read
from prose import in_paragraphs

import model
from glozz_io import Document
from glozz_io.text.segmentation import segmented, utterances_of
from model.choice import choose_model
from model.engines.state_cache import StateCache

EXPECTED = {"ancor-tei": "ancor", "democrat-txm": "democrat", "litbank": "democrat"}
EXPECTED |= {"litbank-train": "democrat", "litbank-dev": "democrat", "samples/speech": "ancor"}


def wrapped(text: str) -> str:
    return "\n".join(
        textwrap.fill(line, 70, break_long_words=False, break_on_hyphens=False)
        for line in text.split("\n")
    )


def with_speakers(document: Document) -> str:
    turns = document.utterances
    return "\n".join(f"{turn.speaker} : {document.text[turn.start : turn.end]}" for turn in turns)


def punctuated(document: Document) -> str:
    return "\n".join(f"{line[:1].upper()}{line[1:]}." for line in document.text.split("\n"))


def report_choices() -> None:
    forms: dict[str, Callable[[Document], Document]] = {
        "as it is": lambda document: document,
        "without annotations": lambda document: replace(document, mentions=[]),
        "as raw text": lambda document: Document("", document.text),
        "wrapped": lambda document: Document("", wrapped(document.text)),
        "with capitals and full stops": lambda document: Document("", punctuated(document)),
    }
    for name, expected in EXPECTED.items():
        documents = read(name)
        for title, form in forms.items():
            wrong = [d.id for d in documents if choose_model([form(d)]) != expected]
            print(f"{name}, {title}: {len(wrong)} wrong of {len(documents)}", *wrong[:4])


def report_scores(cache: StateCache) -> None:
    models = {name: model.load(name) for name in ("ancor", "democrat")}
    for loaded in models.values():
        loaded.predictor = replace(loaded.predictor, cache=cache)
    speech, prose = read("ancor-tei/dev"), read("democrat-txm/dev")
    sets = {
        "ANCOR, a turn a line": (speech, [document.text for document in speech]),
        "ANCOR, with speakers": (speech, list(map(with_speakers, speech))),
        "Democrat, a sentence a line": (prose, [document.text for document in prose]),
        "Democrat, in paragraphs": (prose, [in_paragraphs(document).text for document in prose]),
    }
    for title, (gold, texts) in sets.items():
        own = models["ancor" if gold is speech else "democrat"]
        for margin, typed in (("not wrapped", texts), ("wrapped", list(map(wrapped, texts)))):
            scores, chosen = {}, Counter()
            for option, unwrap in (("default", None), ("--unwrap", True), ("--no-unwrap", False)):
                found = []
                for key, text in zip(gold, typed, strict=True):
                    document = segmented(key.id, text, utterances_of(text, unwrap=unwrap))
                    used = models[choose_model([document])] if unwrap is None else own
                    chosen[used.name] += unwrap is None
                    found.append(used.annotate(document))
                scores[option] = 100 * model.score(gold, found).scores.conll
            figures = ", ".join(f"{option} {score:.2f}" for option, score in scores.items())
            print(f"{title}, {margin}: CoNLL {figures}. Chosen: {dict(+chosen)}", flush=True)


if __name__ == "__main__":
    report_choices()
    if "scores" in sys.argv:
        with tempfile.TemporaryDirectory() as folder:
            report_scores(StateCache(Path(folder), megabytes=4000))
