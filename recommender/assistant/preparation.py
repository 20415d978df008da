"""`serve --prepare`: reading documents ahead of the annotators, while no request is waiting."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from glozz_io import Document, Limits
from glozz_io.disk.source import Options
from glozz_io.files.discovery import discover
from glozz_io.files.reading import load_all
from glozz_io.text.plurals import counted
from model.engines.state_cache import StateCache
from recommender.assistant.reading_ahead import reading
from recommender.assistant.serving_models import ServingModels
from recommender.assistant.work_queue import WorkQueue

_log = logging.getLogger("maillon")


class Preparation:
    """A thread that fills the cache of states, and then ends."""

    def __init__(
        self,
        paths: list[Path],
        limits: Limits,
        models: ServingModels,
        states: StateCache | None,
        queue: WorkQueue,
    ) -> None:
        self._files = load_all(discover(paths).files, Options(limits=limits))
        self._models = models
        self._states = states
        self._queue = queue
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="prepare", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _documents(self) -> Iterator[Document]:
        for file in self._files:
            if file.error:
                _log.error("%s", file.error)
            yield from file.documents

    def _run(self) -> None:
        count = 0
        for document in self._documents():
            model = self._models.for_trial("", document)
            # The server uses its own tokens.
            text = replace(model.predictor, cache=self._states).read(replace(document, tokens=[]))
            for _ in reading(model, text):
                self._queue.give_way()
                if self._stopping.is_set():
                    return
            count += 1
        _log.info("prepared %s", counted(count, "document"))
