"""What /train does: storing the documents that changed, and withdrawing those that are gone."""

from __future__ import annotations

import logging
import threading
from dataclasses import dataclass

from cachetools import LRUCache

from glozz_io import FormatError, Limits
from glozz_io.formats.inception.cas.cas_xmi import parse_xmi
from glozz_io.formats.inception.cas.structures import Cas
from glozz_io.text.plurals import counted
from recommender.errors import RequestError
from recommender.inception.annotator_state import is_untouched
from recommender.inception.protocol import Request, SentDocument, Task
from recommender.inception.type_system import parse_types
from recommender.learning.corrections import corrected_documents
from recommender.server.campaigns import Campaigns, SentText
from recommender.server.traffic import Traffic
from recommender.store.records import Scope, StoredDocument, digest
from recommender.store.store import Store

_log = logging.getLogger("maillon")
_REMEMBERED_DOCUMENTS = 5000


def parse_sent(sent: SentDocument, limits: Limits) -> Cas:
    return parse_xmi(sent.xmi, f"document {sent.document}".strip(), limits)


@dataclass(frozen=True)
class _Arrival:
    """What one parsing of a document's XMI has shown."""

    xmi_sha256: str
    text: SentText
    has_work: bool
    """False if it holds only what Maillon put there, as it does once every edit is undone."""


class Intake:
    """Every edit sends all of an annotator's documents, so an unchanged one is parsed only once."""

    def __init__(
        self, store: Store, campaigns: Campaigns, limits: Limits, traffic: Traffic
    ) -> None:
        self.store = store
        self.traffic = traffic
        self.campaigns = campaigns
        self.limits = limits
        self._arrivals: LRUCache[tuple[str, str, str], _Arrival] = LRUCache(_REMEMBERED_DOCUMENTS)
        self._lock = threading.Lock()

    def take(self, request: Request) -> None:
        """What changed is on disk when this returns."""
        parse_types(request.type_system)
        arrivals, errors, texts = {}, {}, {}
        for sent in request.documents:
            try:
                arrivals[sent], texts[sent] = self._arrival(sent, request.task)
            except FormatError as error:
                errors[sent.user, sent.document] = str(error)
        recognisable = [arrival.text for arrival in arrivals.values()]
        campaign = self.campaigns.for_training(request.address, request.task.project, recognisable)
        project, task = campaign.name, request.task
        untouched = sum(not a.has_work and not a.text.is_example for a in arrivals.values())
        self.traffic.note_training(campaign.name, untouched)

        users = sorted({sent.user for sent in request.documents})
        known = {user: self.store.hashes(project, task, user) for user in users}
        gone = {(user, document) for user in users for document in known[user]} - errors.keys()
        forgotten = self.store.forgotten(campaign.name)
        changed = []
        for sent, arrival in arrivals.items():
            name = arrival.text.document
            if arrival.has_work and forgotten.isdisjoint([arrival.xmi_sha256, arrival.text.sha256]):
                gone.discard((sent.user, name))
                if known[sent.user].get(name) != arrival.xmi_sha256:
                    text = texts[sent] or parse_sent(sent, self.limits).text
                    stored = StoredDocument(sent.user, name, sent.xmi, task, request.type_system)
                    changed.append((stored, text))
        if changed or gone:
            self.store.update(project, task, changed, gone)
            counts = counted(len(changed), "document"), len(gone), ", ".join(users)
            _log.info("project %s: stored %s and withdrew %d, from %s", project, *counts)
        if changed and not campaign.model:
            documents = corrected_documents(self.store.documents(Scope(project)), _log.debug)
            self.campaigns.with_model(campaign, documents)
        if errors:
            causes = " ".join(list(errors.values())[:5])
            raise RequestError(f"{causes} The other documents were stored.")

    def _arrival(self, sent: SentDocument, task: Task) -> tuple[_Arrival, str | None]:
        """With its text, if it had to be parsed."""
        key = digest(sent.xmi), sent.document, task.layer
        with self._lock:
            if known := self._arrivals.get(key):
                return known, None
        cas = parse_sent(sent, self.limits)
        cas.select(task.layer)  # which checks its offsets
        arrival = _Arrival(key[0], SentText.of(sent.document, cas.text), not is_untouched(cas))
        with self._lock:
            self._arrivals[key] = arrival
        return arrival, cas.text
