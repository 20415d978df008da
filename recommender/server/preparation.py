"""`serve --prepare`: reading documents ahead of the annotators, while no request is waiting."""

from __future__ import annotations

import logging
import threading
from pathlib import Path

from glozz_io import Document, Limits
from glozz_io.files.source import Options
from glozz_io.text.plurals import counted
from glozz_io.text.segmentation import split_lines
from model.inference.prediction import Predictor
from recommender.batch.inputs import Batch
from recommender.server.work_queue import WORDS_AT_A_TIME, WorkQueue

_log = logging.getLogger("maillon")


class Preparation:
    """A thread that fills the cache of states, and then ends."""

    def __init__(
        self, paths: list[Path], limits: Limits, predictor: Predictor, queue: WorkQueue
    ) -> None:
        self._batch = Batch(paths, Options(limits=limits), _log.debug, _log.error)
        self._predictor, self._queue = predictor, queue
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="prepare", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        count = 0
        for document in self._batch.documents():
            span_scores = self._predictor.read(_as_requested(document)).span_scores
            for start in range(0, len(span_scores.view), WORDS_AT_A_TIME):
                self._queue.give_way()
                if self._stopping.is_set():
                    return
                span_scores.encode(range(start, start + WORDS_AT_A_TIME))
            count += 1
        _log.info("prepared %s", counted(count, "document"))


def _as_requested(document: Document) -> Document:
    """The server uses its own tokens, and knows only the utterances that have a speaker."""
    has_speakers = any(utterance.speaker for utterance in document.utterances)
    utterances = document.utterances if has_speakers else split_lines(document.text)
    return Document(document.id, document.text, utterances)
