"""Two stories by Balzac stand in for a new campaign: one is corrected, and the other scored.

Give the names of parts to run only those.
"""

from __future__ import annotations

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from common import (
    gold_labels,
    read,
    report,
    request,
    serving,
    suggested_chains,
    xmi,
)
from prose import in_parts

import model
from glozz_io import Document
from glozz_io.document import set_chains
from model.engines.state_cache import StateCache
from model.scoring.evaluation import run_evaluation
from model.scoring.key import scored_chains
from model.scoring.metrics import Scores
from recommender.store.records import Scope
from recommender.store.store import Store

SIZES = (2_000, 5_000, 20_000)
PART_WORDS = 2_000
STARTS = ("ancor", "democrat")
"""Not `characters`, which has learned this corpus."""


@dataclass
class Campaign:
    story: Document
    judge: Document
    cache: StateCache
    """Or each model would run the same trunk over the judge again."""

    def corrected(self, words: int) -> list[Document]:
        return in_parts(self.story, words)[:1]

    def chapters(self, count: int) -> list[Document]:
        return in_parts(self.story, 1_000)[:count]

    def score(self, title: str, folder: Path | str) -> None:
        predictor = replace(model.load(folder).predictor, cache=self.cache)
        for name, documents in (
            ("whole", [self.judge]),
            ("parts", in_parts(self.judge, PART_WORDS)),
        ):
            result = run_evaluation(predictor, documents)
            gold = f"With gold mentions {100 * result.gold_mentions.conll:.1f}"
            report(f"{title}, {name}", result.end_to_end, gold)


@contextmanager
def retrained(documents: list[Document], **options) -> Iterator[tuple[str, str]]:
    """The model's folder, and how it was made. It is forced, so that every size gives one."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        options.setdefault("model", "democrat")
        result = model.retrain(documents, folder, force=True, quiet=True, **options)
        taken = time.perf_counter() - start
        yield folder, f"{result.learned_words} words, from {result.start}, in {taken:.0f} s"


def shipped(campaign: Campaign) -> None:
    for name in STARTS:
        campaign.score(name, name)


def curve(campaign: Campaign, words: str = "") -> None:
    for size in [int(words)] if words else SIZES:
        with retrained(campaign.corrected(size)) as (folder, title):
            campaign.score(title, folder)


def start(campaign: Campaign, name: str = "ancor") -> None:
    with retrained(campaign.corrected(SIZES[1]), model=name) as (folder, title):
        campaign.score(title, folder)


def full(campaign: Campaign) -> None:
    with retrained(campaign.corrected(SIZES[1]), full=True) as (folder, title):
        campaign.score(f"--full, {title}", folder)


def live(campaign: Campaign) -> None:
    with serving("--model", "democrat", "--learn-after", "1", "--reading-seconds", "1e9") as server:

        def over_http(title: str, remark: str = "") -> None:
            scores = Scores()
            for document in in_parts(campaign.judge, PART_WORDS):
                reply = server.post("predict", request({document.id: xmi(document)}))
                scores.add(scored_chains(document), suggested_chains(reply))
            report(title, scores, remark)

        over_http("Over HTTP, before")
        server.post("train", request({d.id: xmi(d, gold_labels(d)) for d in campaign.chapters(5)}))
        while not (status := Store(server.data).scope_record(Scope("1")).outcome):
            time.sleep(1)
        over_http("Over HTTP, after /train", status)


def nonsense(campaign: Campaign) -> None:
    shuffled = campaign.chapters(5)
    for document in shuffled:
        names = [name for chain in document.chains for name in chain]
        Random(0).shuffle(names)
        set_chains(document, [[names.pop() for _ in chain] for chain in document.chains])
    empty = [replace(document, mentions=[], chains=[]) for document in shuffled]
    for title, documents in (("Shuffled chains", shuffled), ("Empty documents", empty)):
        with tempfile.TemporaryDirectory() as folder:
            result = model.retrain(documents, Path(folder), model="democrat", quiet=True)
        outcome = "PROMOTED" if result.saved else f"not promoted, as {result.reason}"
        print(f"{title}: {outcome}", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (shipped, curve, start, full, live, nonsense)}
    chosen = [argument for argument in sys.argv[1:] if argument != "--swap"]
    judge, story = read("litbank")[:: -1 if "--swap" in sys.argv else 1]
    print(f"Correcting {story.id}, scoring {judge.id}")
    with tempfile.TemporaryDirectory() as folder:
        campaign = Campaign(story, judge, StateCache(Path(folder), 2_000))
        for name, *arguments in (argument.split("=") for argument in chosen or parts):
            parts[name](campaign, *arguments)


if __name__ == "__main__":
    main()
