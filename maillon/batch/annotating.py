"""Annotating a stream of documents on every core."""

from __future__ import annotations

import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from multiprocessing import get_context

from glozz_io import Document, MaillonError
from glozz_io.editing.authorship import holds_work, worked_stretches
from glozz_io.privacy.blind import is_blind
from glozz_io.text.coverage import stopping_point
from glozz_io.text.plurals import counted
from glozz_io.text.segmentation import utterances_of
from maillon.batch.inputs import say
from model.annotator import Annotator
from model.assisting.completing import has_nothing_to_add
from model.assisting.examples import ExampleDocument
from model.choice import tally
from model.completer import Completer
from model.engines.threads import usable_cores
from model.inference.annotation import Progress
from model.inference.settings import Keep, Settings
from model.shipped import BRIDGING, FOLDERS, PARSER, is_large, locate
from model.storage import weights_sha256

CORES_PER_PROCESS = 4
"""Beyond that, the share of the work that runs in Python leaves cores idle."""
FEW_DOCUMENTS = 16
WORDS_IN_FLIGHT = 100_000


Examples = Sequence[ExampleDocument] | None
"""With a list, even an empty one, the documents are completed. With None, they are annotated."""


def annotate_all(
    documents: Iterable[Document],
    settings: Settings,
    jobs: int | None = None,
    examples: Examples = None,
) -> Iterator[Document]:
    """In the order given, with only a few documents in memory at a time."""
    annotator, cores = _annotator_for(settings, examples), usable_cores()
    documents = (_announce(document, settings, examples is not None) for document in documents)
    if jobs is None and settings.model and is_large(locate(settings.model)):
        jobs = 1  # each process would hold the encoder
    if jobs is None and cores >= 2 * CORES_PER_PROCESS:
        first = list(islice(documents, FEW_DOCUMENTS))
        documents = chain(first, documents)
        jobs = cores // CORES_PER_PROCESS if len(first) == FEW_DOCUMENTS else 1
    if jobs is None or jobs == 1:
        annotated = on_threads(documents, partial(_annotate, annotator))
    else:
        annotated = _in_processes(documents, settings, jobs, examples)
    models: Counter[str] = Counter()
    unchanged = 0
    for document in annotated:
        if examples is not None and has_nothing_to_add(document):
            unchanged += 1
        else:
            models[str(document.model)] += 1
        yield document
    if unchanged:
        say(f"note: nothing was added to {counted(unchanged, 'document')}, finished or blind")
    if models and not settings.model:
        say(tally(models))


def method_of(settings: Settings) -> str:
    """All that a prediction depends on, apart from its document."""
    folders = [locate(settings.model)] if settings.model else FOLDERS.values()
    weights = list(map(weights_sha256, [*folders, PARSER, BRIDGING]))
    return f"{weights} {replace(settings, model=None)}"


def on_threads(
    documents: Iterable[Document], work: Callable[[Document], Document]
) -> Iterator[Document]:
    """While one document is decoded, the windows of the next ones keep the cores busy."""
    threads = usable_cores()
    pool = ThreadPoolExecutor(threads + (threads > 1), "document")
    try:
        yield from _in_order(pool, work, documents, 4 * threads, WORDS_IN_FLIGHT)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _in_processes(
    documents: Iterable[Document], settings: Settings, jobs: int, examples: Examples
) -> Iterator[Document]:
    start = usable_cores() // jobs, settings, examples
    try:
        with ProcessPoolExecutor(jobs, get_context("spawn"), _start_worker, start) as pool:
            yield from _in_order(pool, _in_worker, documents, 4 * jobs, WORDS_IN_FLIGHT * jobs)
    except BrokenExecutor as error:
        raise MaillonError(
            "A worker was killed, perhaps for lack of memory. Lower --jobs."
        ) from error


def _in_order(
    pool: Executor,
    work: Callable[[Document], Document],
    documents: Iterable[Document],
    most_documents: int,
    most_words: int,
) -> Iterator[Document]:
    pending: deque[tuple[Future[Document], int]] = deque()
    for document in documents:
        pending.append((pool.submit(work, document), len(document.text.split())))
        while pending and (
            pending[0][0].done()
            or len(pending) > most_documents
            or sum(words for _, words in pending) > most_words
        ):
            yield pending.popleft()[0].result()
    while pending:
        yield pending.popleft()[0].result()


def _announce(document: Document, settings: Settings, completes: bool) -> Document:
    keep = settings.keep
    if settings.chain_speakers:
        turns = document.utterances or utterances_of(document.text)
        if not any(turn.speaker for turn in turns):
            say(f"note: {document.id}: names no speakers, so --chain-speakers changes nothing")
    if completes:
        _say_where_it_stops(document)
    elif keep is not Keep.NOTHING and not document.mentions:
        say(f"warning: {document.id}: has no mentions. Leave out {keep.value} to find some.")
    elif keep is Keep.CHAINS and (unknown := sum(m.chain_unknown for m in document.mentions)):
        say(f"note: {document.id}: no chain was chosen for {counted(unknown, 'mention')}; left so")
    elif keep is Keep.NOTHING and holds_work(document):
        say(
            f"warning: {document.id}: holds a person's work, which is ignored and left out of the "
            "output. --complete keeps it, learns from it, and suggests the rest."
        )
    elif keep is Keep.NOTHING and document.mentions:
        own = counted(len(document.mentions), "mention")
        say(f"note: {document.id}: predictions replace its {own}")
    return document


def _say_where_it_stops(document: Document) -> None:
    is_guessed = worked_stretches(document) is None and not is_blind(document)
    if is_guessed and (stop := stopping_point(document)):
        share = stop / len(document.text)
        say(f"note: {document.id}: its mentions stop {share:.0%} of the way in; the rest is open")


def _annotator_for(settings: Settings, examples: Examples) -> Annotator | Completer:
    annotator = Annotator(settings)
    return annotator if examples is None else Completer(annotator, examples)


_of_this_worker: list[Annotator | Completer] = []


def _start_worker(cores: int, settings: Settings, examples: Examples) -> None:
    os.environ["OMP_NUM_THREADS"] = str(max(1, cores))
    _of_this_worker.append(_annotator_for(settings, examples))


def _in_worker(document: Document) -> Document:
    return _annotate(_of_this_worker[0], document)


def _annotate(annotator: Annotator | Completer, document: Document) -> Document:
    return annotator.annotate(document, Progress(lambda share: say(f"{document.id}: {share:.0%}")))
