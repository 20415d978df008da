"""Handing a corpus's changed documents to the assistant, in the background."""

from __future__ import annotations

import logging
import threading

from glozz_io import MaillonError
from maillon.corpus.corpus import Corpus
from recommender.assistant.reviewed_folder import ReviewedFolder

_SECONDS_BETWEEN_FEEDS = 2.0
_log = logging.getLogger("maillon")


class Feeder:
    """A thread that looks for changes every few seconds, and once more when it is stopped."""

    def __init__(self, corpus: Corpus, folder: ReviewedFolder) -> None:
        self._corpus = corpus
        self._folder = folder
        self._fed: dict[str, str] = {}
        """By document, the revision that the store has."""
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="feeder", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        while True:
            is_last = self._stopping.wait(_SECONDS_BETWEEN_FEEDS)
            try:
                self._feed()
            except (MaillonError, OSError) as error:
                _log.error("Learning is held up: %s", error)
                self._stopping.wait(60)
            if is_last:
                return

    def _feed(self) -> None:
        """As in INCEpTION, nothing is sent before a first edit, and then all that is annotated."""
        entries = list(self._corpus.entries.values())
        revisions = {entry.id: entry.revision for entry in entries}
        if revisions == self._fed or not any(entry.is_changed for entry in entries):
            return
        changed = (entry for entry in entries if revisions[entry.id] != self._fed.get(entry.id))
        present = {path.stem for path in self._corpus.path.glob("*.json")} | revisions.keys()
        self._folder.store_work(((e.id, e.file.peek().document) for e in changed), present)
        self._fed = revisions
