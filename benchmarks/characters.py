"""The ten longest chains of each text, with the cast that is found and with a gold one.

It also counts the chains that hold a name and are labelled with it, over INCEpTION's protocol.
Give names to measure only those models' chains.
"""

from __future__ import annotations

import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from common import read, request, serving, suggestions, xmi

import model
from glozz_io import Document
from glozz_io.cast.rows import numbered
from glozz_io.cast.wordings import Wording, wording_of
from glozz_io.chains.relations import is_full_word, words_of
from glozz_io.document import CastRow, Span
from model.engines.state_cache import StateCache
from model.scoring.key import scored_chains
from model.scoring.metrics import LONGEST_CHAINS

WORDINGS = 20
ONE_CHARACTERS = 0.8
"""The share of a wording's uses that have to mean one character."""
CORPORA = {"characters": ["litbank-dev", "litbank"], "democrat": ["democrat-txm/dev"]}


def gold_cast(document: Document) -> list[CastRow]:
    """The commonest names and descriptions, as a reader who knows the story might list them."""
    chains: defaultdict[Wording, Counter[int]] = defaultdict(Counter)
    spelt: dict[Wording, str] = {}
    for number, chain in enumerate(scored_chains(document)):
        for words in (document.text[slice(*span)] for span in chain):
            if any(map(is_full_word, words_of(words))):
                chains[wording_of(words)][number] += 1
                spelt.setdefault(wording_of(words), words)
    rows = []
    for wording in sorted(chains, key=lambda wording: -chains[wording].total()):
        ((number, count),) = chains[wording].most_common(1)
        if count >= ONE_CHARACTERS * chains[wording].total():
            rows.append((spelt[wording], f"character {number}"))
    return numbered(rows[:WORDINGS])


def report_chains(name: str, corpus: str) -> None:
    documents = read(corpus)
    with_casts = [replace(document, cast=gold_cast(document)) for document in documents]
    with tempfile.TemporaryDirectory() as folder:
        shipped = model.load(name)
        shipped.predictor.cache = StateCache(Path(folder), 2_000)
        for title, texts in (("the cast that it finds", documents), ("a gold cast", with_casts)):
            scores = model.evaluate(texts, shipped).end_to_end
            longest = scores[LONGEST_CHAINS]
            print(
                f"{name} on {corpus}, with {title}: recall {longest.recall:.1%}, "
                f"precision {longest.precision:.1%}, CoNLL {scores.conll:.2%}",
                flush=True,
            )


def report_labels() -> None:
    shipped, labelled = model.load("characters"), Counter[bool]()
    with serving("--no-learning", "--reading-seconds", "1e9", "--model", "characters") as server:
        for document in read("litbank-dev"):
            found = suggestions(server.post("predict", request({document.id: xmi(document)})))
            labels: dict[Span, str] = {span: label for span, label, _ in reversed(found)}
            names: defaultdict[str, set[str]] = defaultdict(set)
            for mention in shipped.annotate(document).mentions:
                if mention.category == "name" and mention.spans[0] in labels:
                    names[labels[mention.spans[0]]].update(words_of(document.text_of(mention)))
            labelled.update(label.split()[0].rstrip("+") in own for label, own in names.items())
    print(f"Chains with a name that are labelled with it: {labelled[True]} of {labelled.total()}")


if __name__ == "__main__":
    for name in sys.argv[1:] or CORPORA:
        for corpus in CORPORA[name.removesuffix("-large")]:
            report_chains(name, corpus)
    if not sys.argv[1:]:
        report_labels()
