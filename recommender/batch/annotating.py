"""Annotating a stream of documents on every core."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from dataclasses import replace
from enum import Enum
from functools import cache, partial
from itertools import chain, islice
from multiprocessing import get_context
from pathlib import Path

from glozz_io import Document, MaillonError
from glozz_io.text.plurals import counted
from glozz_io.text.segmentation import split_lines
from model.api import load
from model.engines.threads import usable_cores
from model.inference.annotation import annotate, complete
from model.inference.loaded_model import Model
from recommender.batch.inputs import say

CORES_PER_PROCESS = 4
"""Beyond that, the share of the work that runs in Python leaves cores idle."""
FEW_DOCUMENTS = 16
WORDS_IN_FLIGHT = 100_000


class Keep(Enum):
    """What stays of the input's own annotations, by the option that asks for it."""

    NOTHING = ""
    MENTIONS = "--keep-mentions"
    CHAINS = "--keep-chains"


def annotate_all(
    documents: Iterable[Document],
    folder: Path | None,
    keep: Keep = Keep.NOTHING,
    jobs: int | None = None,
    chain_speakers: bool = False,
) -> Iterator[Document]:
    """In the order given, with only a few documents in memory at a time."""
    model, cores = load(folder), usable_cores()
    documents = (_announce(document, keep, chain_speakers) for document in documents)
    if jobs is None and cores >= 2 * CORES_PER_PROCESS:
        first = list(islice(documents, FEW_DOCUMENTS))
        documents = chain(first, documents)
        jobs = cores // CORES_PER_PROCESS if len(first) == FEW_DOCUMENTS else 1
    if jobs is None or jobs == 1:
        yield from annotate_here(documents, model, keep, chain_speakers)
        return
    work = partial(_annotate_in_worker, folder=folder, keep=keep, chain_speakers=chain_speakers)
    try:
        with ProcessPoolExecutor(jobs, get_context("spawn"), _use_cores, (cores // jobs,)) as pool:
            yield from _in_order(pool, work, documents, 4 * jobs, WORDS_IN_FLIGHT * jobs)
    except BrokenExecutor as error:
        raise MaillonError(
            "A worker was killed, perhaps for lack of memory. Lower --jobs."
        ) from error


def annotate_here(
    documents: Iterable[Document],
    model: Model,
    keep: Keep = Keep.NOTHING,
    chain_speakers: bool = False,
) -> Iterator[Document]:
    """While one document is decoded, the windows of the next ones keep the cores busy."""
    threads = model.predictor.engine.threads
    pool = ThreadPoolExecutor(threads + (threads > 1), "document")
    work = partial(_annotate, model, keep=keep, chain_speakers=chain_speakers)
    try:
        yield from _in_order(pool, work, documents, 4 * threads, WORDS_IN_FLIGHT)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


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


def note_lack_of_speakers(document: Document) -> None:
    if not any(turn.speaker for turn in document.utterances or split_lines(document.text)):
        say(f"note: {document.id}: names no speakers, so --chain-speakers changes nothing in it")


def _announce(document: Document, keep: Keep, chain_speakers: bool) -> Document:
    if chain_speakers:
        note_lack_of_speakers(document)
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


@cache
def _worker_model(folder: Path | None) -> Model:
    return load(folder)


def _annotate_in_worker(
    document: Document, folder: Path | None, keep: Keep, chain_speakers: bool
) -> Document:
    return _annotate(_worker_model(folder), document, keep, chain_speakers)


def _annotate(model: Model, document: Document, keep: Keep, chain_speakers: bool) -> Document:
    if keep is Keep.CHAINS:
        return complete(model.predictor, document)
    return annotate(
        replace(model.predictor, chains_speakers=chain_speakers),
        document,
        keep is Keep.MENTIONS,
        lambda share: say(f"{document.id}: {share:.0%}"),
    )
