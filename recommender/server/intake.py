"""What /train does: storing the documents that changed, and withdrawing those that are gone."""

from __future__ import annotations

import logging

from glozz_io import FormatError, Limits
from glozz_io.formats.inception.cas.cas_xmi import parse_xmi
from glozz_io.formats.inception.cas.structures import Cas
from glozz_io.text.plurals import counted
from recommender.errors import RequestError
from recommender.inception.annotator_state import is_untouched
from recommender.inception.layer_check import parse_types
from recommender.inception.protocol import Request, SentDocument, Task
from recommender.learning.data_folder import digest
from recommender.learning.store import Store

_log = logging.getLogger("maillon")


def parse_sent(sent: SentDocument, limits: Limits) -> Cas:
    return parse_xmi(sent.xmi, f"document {sent.document}".strip(), limits)


def document_id(sent: SentDocument, text: str) -> str:
    """Without an id, its text is what tells one document from another."""
    return sent.document or digest(text)[:12]


class Intake:
    """Every edit sends all of an annotator's documents, so an unchanged one is not even parsed."""

    def __init__(self, store: Store, limits: Limits) -> None:
        self.store, self.limits = store, limits
        self._untouched: set[str] = set()
        """The hashes of documents that hold no correction."""

    def take(self, request: Request) -> None:
        """What changed is on disk when this returns."""
        parse_types(request.type_system)
        task, changed, errors = request.task, [], []
        known = {
            user: self.store.hashes(task, user) for user in {s.user for s in request.documents}
        }
        gone = {(user, document) for user in known for document in known[user]}
        for sent in request.documents:
            sha256, stored = digest(sent.xmi), known[sent.user]
            name = sent.document or next((n for n in stored if stored[n] == sha256), "")
            try:
                if stored.get(name) != sha256 and (new := self._correction(task, sent, sha256)):
                    changed.append(new)
                    name = new.document
            except FormatError as error:
                errors.append(str(error))
            gone.discard((sent.user, name))
        if changed or gone:
            self.store.update(task, request.type_system, changed, gone)
            counts = counted(len(changed), "document"), len(gone), ", ".join(sorted(known))
            _log.info("project %s: stored %s and withdrew %d, from %s", task.project, *counts)
        if errors:
            raise RequestError(" ".join(errors[:5]) + " The other documents were stored.")

    def _correction(self, task: Task, sent: SentDocument, sha256: str) -> SentDocument | None:
        if sha256 in self._untouched:
            return None
        cas = parse_sent(sent, self.limits)
        cas.select(task.layer)  # which checks its offsets
        if is_untouched(cas):
            self._untouched.add(sha256)
            return None
        return SentDocument(document_id(sent, cas.text), sent.user, sent.xmi)
