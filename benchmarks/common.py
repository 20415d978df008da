"""What the benchmarks share: the corpora, a real server, and a client that speaks the protocol."""

from __future__ import annotations

import http.client
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from pathlib import Path

import psutil

import glozz_io
from glozz_io import Document
from glozz_io.document import Span, Utterance, set_chains
from glozz_io.formats.inception import layers
from glozz_io.formats.inception.cas.cas_xmi import CasWriter, parse_xmi
from glozz_io.formats.inception.sentences import write_text
from glozz_io.limits import Limits
from glozz_io.text.segmentation import segmented
from model.scoring.metrics import Scores

MAILLON = str(Path(sys.executable).with_name("maillon"))
TIME_OUT = 30
LONGEST = 200_000
# The limit also counts some punctuation as words, so it finds more in the longest text.
MAX_WORDS = 2 * LONGEST
Labelled = Sequence[tuple[Span, str]]


def corpus(name: str) -> Path:
    if not os.environ.get("MAILLON_CORPORA"):
        sys.exit("Set MAILLON_CORPORA to the folder of corpora: see docs/benchmarks.md.")
    return Path(os.environ["MAILLON_CORPORA"], name)


def read(name: str) -> list[Document]:
    return glozz_io.read(corpus(name), on_diagnostic=lambda _: None)


def first_words(document: Document, count: int) -> Document:
    """The document cut short, at the end of the utterance that holds its `count`th word."""
    word = document.tokens[min(count, len(document.tokens)) - 1]
    end = next(utterance.end for utterance in document.utterances if utterance.end >= word[1])
    cut = Document(
        document.id,
        document.text[:end],
        [utterance for utterance in document.utterances if utterance.end <= end],
        [token for token in document.tokens if token[1] <= end],
        [replace(mention) for mention in document.mentions if mention.end <= end],
    )
    set_chains(cut, document.chains)
    return cut


def interviews(count: int, words: int = 4000) -> list[Document]:
    long = [d for d in read("ancor-tei/train") if len(d.tokens) >= words]
    return [first_words(document, words) for document in long[:count]]


def joined(documents: Iterable[Document], words: int) -> Iterator[Document]:
    """Texts of `words` words each, with their speakers, from documents laid end to end."""
    lines, count = [], 0
    for document in documents:
        for turn in document.utterances:
            said = document.text[turn.start : turn.end].split()[: words - count]
            lines.append((" ".join(said), turn.speaker))
            count += len(said)
            if count == words:
                starts = accumulate((len(line) + 1 for line, _ in lines), initial=0)
                turns = [
                    Utterance(start, start + len(line), speaker)
                    for start, (line, speaker) in zip(starts, lines, strict=False)
                    if line
                ]
                yield segmented(document.id, "\n".join(line for line, _ in lines), turns)
                lines, count = [], 0


def end_to_end(documents: list[Document]) -> Document:
    """One document, with the mentions and chains of all."""
    long = Document(documents[0].id, "\n".join(document.text for document in documents))
    starts = accumulate((len(document.text) + 1 for document in documents), initial=0)
    for rank, (document, by) in enumerate(zip(documents, starts, strict=False)):
        long.utterances += [
            replace(u, start=u.start + by, end=u.end + by) for u in document.utterances
        ]
        long.tokens += [(start + by, end + by) for start, end in document.tokens]
        long.mentions += [
            replace(m, id=f"{m.id}{rank:02}", spans=[(a + by, b + by) for a, b in m.spans])
            for m in document.mentions
        ]
        long.chains += [[f"{name}{rank:02}" for name in chain] for chain in document.chains]
    return long


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def headline(scores: Scores) -> str:
    return f"mention F1 {100 * scores['mentions'].f1:.2f}, CoNLL {100 * scores.conll:.2f}"


def report(title: str, scores: Scores, remark: str = "") -> None:
    print(f"{title}: {headline(scores)}. {remark}", flush=True)


def gold_labels(document: Document) -> list[tuple[Span, str]]:
    chain_of = {name: f"e{n}" for n, chain in enumerate(document.chains) for name in chain}
    first_on: dict[Span, str] = {}
    for mention in document.mentions:
        if mention.referring and len(mention.spans) == 1:
            first_on.setdefault(mention.spans[0], chain_of[mention.id])
    return list(first_on.items())


@cache
def type_system() -> str:
    """INCEpTION's real one, with the mention layer of a Maillon project added."""
    features = {
        layers.ENTITY: "String",
        f"{layers.ENTITY}_score": "Double",
        f"{layers.ENTITY}_score_explanation": "String",
        layers.PREDICTED: "Boolean",
    }
    described = "".join(
        f"<featureDescription><name>{name}</name><rangeTypeName>uima.cas.{kind}</rangeTypeName>"
        "</featureDescription>"
        for name, kind in features.items()
    )
    layer = (
        f"<typeDescription><name>{layers.MENTION}</name><supertypeName>uima.tcas.Annotation"
        f"</supertypeName><features>{described}</features></typeDescription>"
    )
    real = corpus("samples/inception/INCEpTION_TypeSystem.xml").read_text("utf-8")
    return real.replace("</types>", f"{layer}</types>")


def xmi(
    document: Document, labelled: Labelled = (), tokens: bool = True, speakers: bool = True
) -> str:
    cas = CasWriter(document.text)
    if tokens:
        write_text(cas, document)
    for turn in document.utterances if speakers else ():
        if turn.speaker:
            cas.add(layers.UTTERANCE, (turn.start, turn.end), {"speaker": turn.speaker})
    for span, label in labelled:
        cas.add(layers.MENTION, span, {layers.ENTITY: label})
    return cas.to_bytes().decode()


def request(versions: dict[str, str], user: str = "simulated", span: Span | None = None) -> bytes:
    """A body that serves for /train, and for /predict on its first document."""
    documents = [
        {"xmi": text, "documentId": name, "userId": user} for name, text in versions.items()
    ]
    metadata = {
        "layer": layers.MENTION,
        "feature": layers.ENTITY,
        "projectId": 1,
        "range": span and {"begin": span[0], "end": span[1]},
    }
    body = {"metadata": metadata, "typeSystem": type_system(), "documents": documents}
    return json.dumps(body | ({"document": documents[0]} if len(documents) == 1 else {})).encode()


def edits(document: Document) -> list[bytes]:
    """The requests as forty mentions are labelled in turn, a quarter of the way in."""
    gold = gold_labels(document)
    counts = range(len(gold) // 4, len(gold) // 4 + 41)
    return [request({document.id: xmi(document, gold[:count])}) for count in counts]


def suggestions(reply: bytes) -> list[tuple[Span, str, float]]:
    """Best first on each span."""
    cas = parse_xmi(json.loads(reply)["document"], "reply", Limits(words=MAX_WORDS))
    found = cas.select(layers.MENTION)
    scored = [(s.span, s.features["entity"], float(s.features["entity_score"])) for s in found]
    return sorted(scored, key=lambda item: (item[0][0], -item[0][1], -item[2]))


def suggested_chains(reply: bytes) -> list[list[Span]]:
    chains: dict[str, list[Span]] = {}
    for span, label in {span: label for span, label, _ in reversed(suggestions(reply))}.items():
        chains.setdefault(label, []).append(span)
    return list(chains.values())


@dataclass
class Server:
    port: int
    process: psutil.Process
    data: Path

    def post(self, route: str, body: bytes) -> bytes:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIME_OUT)
        try:
            connection.request("POST", f"/chains/{route}", body)
            reply = connection.getresponse()
            content = reply.read()
        finally:
            connection.close()
        if reply.status >= 300:
            raise OSError(f"{reply.status}: {content.decode()}")
        return content

    def timed(self, route: str, body: bytes) -> float:
        return seconds(lambda: self.post(route, body))

    def after_edits(self, document: Document) -> list[float]:
        return [self.timed("predict", body) for body in edits(document)][1:]

    @property
    def megabytes(self) -> float:
        return self.process.memory_info().rss / 1e6


@contextmanager
def serving(*options: str, name: str = "serve") -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        data = Path(folder, "data")
        with log.open("w") as file:
            command = [MAILLON, name, "--port", "0", "--data-dir", str(data), *options]
            process = subprocess.Popen(command, stderr=file)
        try:
            while not (ready := re.search(r"ready at http://[\d.]+:(\d+)", log.read_text())):
                if process.poll() is not None:
                    sys.exit(log.read_text())
                time.sleep(0.1)
            yield Server(int(ready[1]), psutil.Process(process.pid), data)
        finally:
            process.terminate()
            process.wait()
