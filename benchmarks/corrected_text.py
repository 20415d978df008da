"""How soon suggestions are back after a corrected word, against reading the interview whole.

Both go through the calls that the editor makes, in one process, and count the processor's time.
"""

from __future__ import annotations

import random
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from common import interviews
from werkzeug.test import Client

import glozz_io
from glozz_io import Document
from glozz_io.disk.source import Options
from glozz_io.document import Coverage, set_chains, without_annotations
from maillon.corpus.library import Library, Location
from maillon.web.routes import application
from maillon.web.served import Served
from recommender.server.running import collect_seldom
from recommender.settings import ServerSettings

INTERVIEWS = 4
CORRECTIONS = 9
CHANGES: list[Callable[[str], str]] = [
    lambda word: word + "s",
    lambda word: f"{word} toujours",
    lambda word: "",
]


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


@contextmanager
def reviewing(documents: list[Document]) -> Iterator[Client]:
    with tempfile.TemporaryDirectory() as folder:
        glozz_io.write(documents, Path(folder, "in"))
        location = Location(Path(folder, "out"), (Path(folder, "in"),), Options())
        settings = ServerSettings(data_dir=Path(folder, "data"), learn_after=10**9)
        served = Served(location, Library(Options()), settings, application)
        collect_seldom()  # as a review does before it answers
        yield Client(served)
        served.close()


class Page:
    """It asks what the editor asks."""

    def __init__(self, client: Client, name: str) -> None:
        self._client, self._route = client, f"/documents/{name}"
        self.opening = client.get(f"{self._route}/opening").json
        self._token = ""

    def ask(self, focus: int, read_on: bool) -> bool:
        """Whether it has all the suggestions."""
        question = {"focus": focus, "read_on": read_on, "since": self._token}
        answer = self._client.post(f"{self._route}/suggestions", json=question).json
        self._token = answer["token"]
        return answer["is_finished"] and not answer["is_near"]

    def read_whole(self, focus: int) -> None:
        while not self.ask(focus, read_on=True):
            pass

    def correct(self, rank: int, words: str) -> None:
        said = {"speaker": self.opening["turns"][rank][2], "words": words}
        sent = {"rewritings": [{"first": rank, "stop": rank + 1, "turns": [said]}]}
        reply = self._client.post(f"{self._route}/rewritings", json=sent).json
        self.opening, self._token = reply["opening"], reply["answer"]["token"]


def half_done(document: Document) -> Document:
    end = document.utterances[len(document.utterances) // 2].start - 1
    mentions = [mention for mention in document.mentions if mention.end <= end]
    half = replace(document, mentions=mentions, annotated=Coverage(ranges=[(0, end)]))
    set_chains(half, document.chains)
    return half


def shares(page: Page) -> Iterator[tuple[float, float, float]]:
    """Of the time of reading whole: saving, then the suggestions in sight, then all the others."""
    chance = random.Random(0)
    whole = seconds(partial(page.read_whole, 0))
    for number in range(CORRECTIONS):
        text, turns = page.opening["layout"]["text"], page.opening["turns"]
        long = [n for n, (start, end, _) in enumerate(turns) if len(text[start:end].split()) > 3]
        rank = chance.choice(long)
        start, end, _ = turns[rank]
        words = text[start:end].split()
        place = chance.randrange(len(words))
        words[place] = CHANGES[number % len(CHANGES)](words[place])
        saving = seconds(partial(page.correct, rank, " ".join(filter(None, words))))
        near = seconds(partial(page.ask, start, read_on=False))
        far = seconds(partial(page.read_whole, start))
        yield saving / whole, (saving + near) / whole, (saving + near + far) / whole


def main() -> None:
    documents = interviews(INTERVIEWS + 1)
    for title, prepared in (("Not begun", without_annotations), ("Half done", half_done)):
        found: list[tuple[float, float, float]] = []
        for document in documents[1:]:
            with reviewing([without_annotations(documents[0]), prepared(document)]) as client:
                Page(client, documents[0].id).ask(0, read_on=False)  # the model's first run is slow
                found += shares(Page(client, document.id))
        print(f"{title}, {len(found)} corrections, as shares of the time of reading whole:")
        steps = "saved", "suggestions back", "the far ones too, at the next pause"
        for step, own in zip(steps, zip(*found, strict=True), strict=True):
            print(f"  {step}: median {median(own):.1%}, longest {max(own):.1%}")


if __name__ == "__main__":
    main()
