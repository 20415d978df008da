"""The review as a project of the data folder: its model, and the learning that improves it."""

from __future__ import annotations

import logging
import threading
from dataclasses import replace

from glozz_io import Coverage, Document, MaillonError
from glozz_io.document import is_within, set_chains, without_annotations
from glozz_io.editing.authorship import persons_work
from glozz_io.formats.maillon_json.serialisation import to_json
from maillon.corpus.corpus import Corpus
from recommender.inception.address import project_name
from recommender.inception.protocol import SentDocument, Task
from recommender.learning.installation import Installation
from recommender.learning.learner import Learner
from recommender.learning.rounds import has_worker
from recommender.settings import ServerSettings
from recommender.store.records import FROM_REVIEW, Campaign, Scope, ServerSetup, digest
from recommender.store.store import Store

USER = "reviewer"
"""A folder is one person's work, whatever --annotator says from one run to the next."""
_SECONDS_BETWEEN_FEEDS = 2.0
_log = logging.getLogger("maillon")


def campaign_of(corpus: Corpus, store: Store, model: str, is_given: bool) -> Campaign:
    """It keeps its model from one run to the next, unless another is given."""
    identity = f"{FROM_REVIEW}-{corpus.identity()}"
    known = next((found for found in store.campaigns() if found.identity == identity), None)
    if known is None:
        name = project_name(corpus.path.resolve().name)
        return store.add_campaign(Campaign(name, identity, model=model))
    if is_given:
        store.take_up(known := replace(known, model=model))
    return known


class Learning:
    """Hands confirmed stretches to the store, in the background."""

    def __init__(
        self, corpus: Corpus, store: Store, campaign: Campaign, settings: ServerSettings
    ) -> None:
        self._corpus = corpus
        self._store = store
        self._task = Task(FROM_REVIEW, campaign.name, FROM_REVIEW, FROM_REVIEW)
        self._installation = installation = Installation()
        self._learner = None
        if installation.is_possible:
            setup = ServerSetup(per_annotator=False, cache_megabytes=settings.cache_megabytes)
            self._learner = Learner(store, setup, settings.learn_after, installation, campaign.name)
        self._fed: dict[str, str] = {}
        """By document, the revision that the store has."""
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="feeder", daemon=True)
        self._thread.start()

    def activity(self) -> str:
        """One word, which the page translates."""
        if not self._learner:
            return "impossible"
        if self._installation.status and self._store.document_count(Scope(self._task.project)):
            return "installing"
        record = self._store.round_record(Scope(self._task.project))
        if record and record.token and has_worker(self._store):
            return "learning"
        return "failing" if record and record.failures else "waiting"

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()
        if self._learner:
            self._learner.stop()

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
        if not any(entry.is_changed for entry in entries):
            return
        is_first = not self._fed
        for entry in entries:
            if self._fed.get(entry.id) != (revision := entry.revision):
                self._store_document(entry.id, entry.file.peek().document)
                self._fed[entry.id] = revision
        if is_first:
            present = {path.stem for path in self._corpus.path.glob("*.json")}
            gone = self._store.hashes(self._task, USER).keys() - present
            self._store.update(self._task, "", [], [(USER, name) for name in gone])

    def _store_document(self, name: str, document: Document) -> None:
        work = persons_work(document)
        ranges = work.annotated.ranges
        confirmed = replace(
            without_annotations(work),
            mentions=[m for m in work.mentions if is_within((m.start, m.start + 1), ranges)],
            source={},
            annotated=Coverage(ranges=[(0, len(document.text))] if ranges is None else ranges),
        )
        set_chains(confirmed, work.chains)
        sent = SentDocument(name, USER, to_json(confirmed))
        forgotten = self._store.forgotten(self._task.project)
        known = self._store.hashes(self._task, USER)
        if confirmed.mentions and forgotten.isdisjoint([digest(sent.xmi), digest(document.text)]):
            if known.get(name) != digest(sent.xmi):
                self._store.update(self._task, "", [(sent, document.text)])
        elif name in known:
            self._store.update(self._task, "", [], [(USER, name)])
