"""Handing a corpus's changed documents to the assistant, in the background."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterable
from contextlib import suppress

from glozz_io import MaillonError
from maillon.batch.index import version_of
from maillon.corpus.corpus import Corpus, Entry
from recommender.assistant.reviewed_folder import ReviewedFolder

_SECONDS_BETWEEN_FEEDS = 2.0
_FED = "fed"
_log = logging.getLogger("maillon")


class Feeder:
    """A thread that looks for changes every few seconds, and once more when it is stopped."""

    def __init__(self, corpus: Corpus, folder: ReviewedFolder) -> None:
        self._corpus = corpus
        self._folder = folder
        self._fed: dict[str, tuple[int, ...]] = {}
        """By document, the stamp of the file that the store has."""
        self._opened: Entry | None = None
        self._feeding = threading.Lock()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="feeder", daemon=True)
        self._thread.start()

    def note_opened(self, entry: Entry) -> None:
        """The last gestures in the document before teach this one from its first suggestions."""
        left, self._opened = self._opened, entry
        if left and left is not entry and self._fed:
            with suppress(MaillonError, OSError):  # the thread will say what is wrong
                self._feed()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        while True:
            is_last = self._stopping.is_set()
            try:
                self._feed()
            except (MaillonError, OSError) as error:
                _log.error("Learning is held up: %s", error)
                self._stopping.wait(60)
            if is_last:
                return
            self._stopping.wait(_SECONDS_BETWEEN_FEEDS)

    def _feed(self) -> None:
        """Finished documents that are only being looked at are not stored."""
        entries = list(self._corpus.entries.values())
        if not any(entry.is_changed or entry.progress[0] < entry.progress[1] for entry in entries):
            return
        with self._feeding:
            stamps = {entry.id: stamp for entry in entries if (stamp := entry.file.stamp())}
            if stamps == self._fed:
                return
            changed = (e for e in entries if stamps.get(e.id) not in (None, self._fed.get(e.id)))
            self._store(changed)
            self._fed = stamps

    def _store(self, entries: Iterable[Entry]) -> None:
        """The index tells which of them an earlier run has stored, so that those are not read."""
        index = self._corpus.summaries.index
        stored = self._folder.stored_hashes()
        versions = ((e, version_of([e.file.path], self._folder.campaign.name)) for e in entries)
        unstored = [
            (entry, version)
            for entry, version in versions
            if self._fed
            or index.find(_FED, entry.file.path, str, version) != stored.get(entry.id, "")
        ]
        present = {path.stem for path in self._corpus.path.glob("*.json")}
        documents = ((entry.id, entry.file.peek().document) for entry, _ in unstored)
        hashes = self._folder.store_work(documents, present, stored)
        for entry, version in unstored:
            index.put(_FED, entry.file.path, hashes[entry.id], version)
