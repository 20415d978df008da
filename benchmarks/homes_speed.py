"""What learning at once costs each home, in processor time, beside an assistant without memory."""

from __future__ import annotations

import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from statistics import mean, median

from common import edits, gold_labels, interviews, request, xmi
from corrections_speed import milliseconds

import glozz_io
import recommender
from glozz_io import Coverage, Document
from glozz_io.disk.source import Options
from glozz_io.document import set_chains
from glozz_io.files.writing import Output
from maillon.batch.inputs import Batch
from maillon.corpus.corpus import Corpus, Entry
from maillon.web.assistant import PageAssistant, Question
from recommender.assistant.assistant import Assistant
from recommender.server.running import collect_seldom
from recommender.settings import ServerSettings

MODEL = "democrat"
"""Its conventions are not the interviews', so the memory has much to hold."""
OTHERS = {"no memory": 0, "alone": 0, "4,000 words": 1, "200,000 words": 50}
"""How many finished documents each campaign has, beside the open one."""
Step = Callable[[int], float]


def settle(assistant: Assistant, name: str, ask: Callable[[], object]) -> None:
    """Until the lessons have been made in the background, and learned."""
    if name == "no memory":
        assistant.memories.of = lambda *_: None
    while ask() and OTHERS[name] and not assistant.memories._lessons.arrivals:
        time.sleep(3)
    print(f"  {name}: the next request takes {milliseconds(ask):.0f} ms", flush=True)


def server(stack: ExitStack, name: str, document: Document, others: list[Document]) -> Step:
    folder = stack.enter_context(tempfile.TemporaryDirectory())
    app = recommender.create_app(MODEL, folder, learn_after=1e9, reading_seconds=600)
    service, client = stack.enter_context(closing(app.extensions["maillon"])), app.test_client()
    versions = {str(n): xmi(other, gold_labels(other)) for n, other in enumerate(others)}
    if versions:
        client.post("/chains/train", data=request(versions))
    bodies = edits(document)

    def predict(number: int) -> object:
        return json.loads(client.post("/chains/predict", data=bodies[number]).data)

    settle(service.assistant, name, lambda: predict(0))
    return lambda number: milliseconds(lambda: predict(number))


def review(stack: ExitStack, name: str, document: Document, others: list[Document]) -> Step:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    inputs = [replace(other, id=str(n)) for n, other in enumerate(others)]
    bare = Document("open", document.text, document.utterances, document.tokens)
    glozz_io.write([*inputs, bare], folder / "in", "json")
    corpus = Corpus(Batch([folder / "in"], Options()), Output(folder / "out", "json"))
    stack.enter_context(closing(corpus))
    corpus.open()
    settings = ServerSettings(MODEL, folder / "data", learn_after=1e9)
    assistant = stack.enter_context(closing(PageAssistant(corpus, settings)))
    entry = corpus.entries["open"]
    gestures = list(gestures_on(entry, document))

    def follow(number: int) -> float:
        """Saving the gesture, and the suggestions near it."""
        work, focus = gestures[number]
        saving = milliseconds(lambda: entry.change(lambda _: work))
        return saving + milliseconds(lambda: assistant.suggest(entry, Question(focus)))

    def read() -> bool:
        while assistant.suggest(entry, Question(0, read_on=True)).read != [(0, len(bare.text))]:
            pass
        return True

    entry.change(lambda _: gestures[0][0])
    settle(assistant.folder.assistant, name, read)
    return follow


def gestures_on(entry: Entry, gold: Document) -> Iterator[tuple[Document, int]]:
    """From a quarter of the way in: two mentions are settled, and then their passage."""
    state = entry.file.state()
    ends = [end for _, end in state.passages.spans]
    for start, end in zip(ends[len(ends) // 4 :], ends[len(ends) // 4 + 1 :], strict=False):
        done = [mention for mention in gold.mentions if mention.start < start]
        own = [mention for mention in gold.mentions if start <= mention.start < end]
        for mentions, confirmed in ((own[:1], start), (own[:2], start), (own, end)):
            ranges = Coverage(ranges=[(0, confirmed)])
            work = replace(state.document, mentions=done + mentions, annotated=ranges)
            set_chains(work, gold.chains)
            yield work, confirmed


def main() -> None:
    document, *finished = interviews(8)
    collect_seldom()  # as the server does
    for home in (server, review):
        if sys.argv[1:] not in ([], [home.__name__]):
            continue
        print(f"{home.__name__}:")
        with ExitStack() as stack:
            steps = {
                name: home(stack, name, document, [finished[n % 7] for n in range(count)])
                for name, count in OTHERS.items()
            }
            times = [
                {name: step(number) for name, step in steps.items()} for number in range(1, 41)
            ]
        for name in steps:
            own = [each[name] for each in times]
            print(f"  {name}: median {median(own):.0f} ms, mean {mean(own):.0f} ms")


if __name__ == "__main__":
    main()
