"""Annotating a stream of documents on every core."""

from __future__ import annotations

import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice
from multiprocessing import get_context

from glozz_io import Document, MaillonError
from glozz_io.text.plurals import counted
from glozz_io.text.segmentation import utterances_of
from maillon.batch.inputs import say
from model.annotator import Annotator
from model.choice import tally
from model.engines.threads import usable_cores
from model.inference.annotation import Progress
from model.inference.settings import Keep, Settings
from model.shipped import BRIDGING, FOLDERS, PARSER, locate
from model.storage import weights_sha256

CORES_PER_PROCESS = 4
"""Beyond that, the share of the work that runs in Python leaves cores idle."""
FEW_DOCUMENTS = 16
WORDS_IN_FLIGHT = 100_000


def annotate_all(
    documents: Iterable[Document], settings: Settings, jobs: int | None = None
) -> Iterator[Document]:
    """In the order given, with only a few documents in memory at a time."""
    annotator, cores = Annotator(settings), usable_cores()
    documents = (_announce(document, settings) for document in documents)
    if jobs is None and cores >= 2 * CORES_PER_PROCESS:
        first = list(islice(documents, FEW_DOCUMENTS))
        documents = chain(first, documents)
        jobs = cores // CORES_PER_PROCESS if len(first) == FEW_DOCUMENTS else 1
    if jobs is None or jobs == 1:
        annotated = on_threads(documents, partial(_annotate, annotator))
    else:
        annotated = _in_processes(documents, settings, jobs)
    models: Counter[str] = Counter()
    for document in annotated:
        models[str(document.model)] += 1
        yield document
    if models and not settings.model:
        say(tally(models))


def method_of(settings: Settings) -> str:
    """All that a prediction depends on, apart from its document."""
    folders = [locate(settings.model)] if settings.model else FOLDERS.values()
    return (
        f"{list(map(weights_sha256, [*folders, PARSER, BRIDGING]))} {replace(settings, model=None)}"
    )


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
    documents: Iterable[Document], settings: Settings, jobs: int
) -> Iterator[Document]:
    work, cores = partial(_annotate_in_worker, settings), usable_cores() // jobs
    try:
        with ProcessPoolExecutor(jobs, get_context("spawn"), _use_cores, (cores,)) as pool:
            yield from _in_order(pool, work, documents, 4 * jobs, WORDS_IN_FLIGHT * jobs)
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


def _announce(document: Document, settings: Settings) -> Document:
    keep = settings.keep
    if settings.chain_speakers:
        turns = document.utterances or utterances_of(document.text)
        if not any(turn.speaker for turn in turns):
            say(f"note: {document.id}: names no speakers, so --chain-speakers changes nothing")
    if keep is not Keep.NOTHING and not document.mentions:
        say(f"warning: {document.id}: has no mentions. Leave out {keep.value} to find some.")
    elif keep is Keep.CHAINS and (unknown := sum(m.chain_unknown for m in document.mentions)):
        say(f"note: {document.id}: no chain was chosen for {counted(unknown, 'mention')}; left so")
    elif document.mentions and keep is Keep.NOTHING:
        own = counted(len(document.mentions), "mention")
        say(f"note: {document.id}: predictions replace its {own}")
    return document


def _use_cores(count: int) -> None:
    os.environ["OMP_NUM_THREADS"] = str(max(1, count))


_worker_annotator = cache(Annotator)


def _annotate_in_worker(settings: Settings, document: Document) -> Document:
    return _annotate(_worker_annotator(settings), document)


def _annotate(annotator: Annotator, document: Document) -> Document:
    return annotator.annotate(document, Progress(lambda share: say(f"{document.id}: {share:.0%}")))
