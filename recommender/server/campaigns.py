"""Telling which campaign a request belongs to.

A campaign is one project of one INCEpTION. Its URL and its project id nearly always tell it.
But a new INCEpTION counts from the start again, so a plain URL can get two projects with one id.
Their documents tell them apart: within a campaign, a document's id never has quite another text.
"""

from __future__ import annotations

import logging
import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from glozz_io import Document
from glozz_io.formats.inception import example
from glozz_io.text.resemblance import Sketch, are_alike, sketch_of
from model.choice import choose_model
from recommender.errors import StoreError
from recommender.inception.address import CHOSEN_BY_MAILLON, Address
from recommender.store.records import Campaign, digest
from recommender.store.store import Store

_log = logging.getLogger("maillon")
_EXAMPLE = digest(example.TEXT)


@dataclass(frozen=True)
class SentText:
    """What is needed of a request's document to recognise it."""

    document: str
    sha256: str
    sketch: Sketch

    @classmethod
    def of(cls, document: str, text: str) -> SentText:
        """Without an id, its text is what tells one document from another."""
        return cls(document or digest(text)[:12], digest(text), sketch_of(text))

    @property
    def is_example(self) -> bool:
        return self.sha256 == _EXAMPLE

    def is_like(self, sha256: str, sketch: Sketch) -> bool:
        return sha256 == self.sha256 or are_alike(sketch, self.sketch)


@dataclass
class _Evidence:
    """What a request's documents say of a campaign. Those with corrections weigh more."""

    has_corrections: bool
    same: Counter[bool] = field(default_factory=Counter)
    other: Counter[bool] = field(default_factory=Counter)
    """Known ids with another text, by whether corrections were stored under that id."""

    def rules_it_out(self, is_training: bool) -> bool:
        """A document that was only opened protects nothing, until /train would store over it."""
        is_weak_enough = is_training or not self.has_corrections
        return bool(
            self.other[True] or (self.other[False] and is_weak_enough and not self.same[True])
        )


class Campaigns:
    """The campaigns of one server. Where nothing may be written, they last as long as it runs."""

    def __init__(self, store: Store | None, may_write: bool) -> None:
        self._store = store
        self._may_write = may_write
        self._lock = threading.Lock()
        self._unsaved: dict[tuple[str, str], tuple[Campaign, dict[str, SentText]]] = {}

    def for_training(self, address: Address, project: str, sent: Sequence[SentText]) -> Campaign:
        with self._lock:
            campaign = self._stored(address, project, sent, is_training=True)
        assert campaign is not None
        return campaign

    def for_predicting(self, address: Address, project: str, sent: SentText) -> Campaign:
        """One that is not in the data folder has no name."""
        with self._lock:
            with suppress(StoreError):  # a full disk must not stop suggestions
                if campaign := self._stored(address, project, [sent], is_training=False):
                    return campaign
            return self._in_memory(address, project, sent)

    def with_model(self, campaign: Campaign, documents: Sequence[Document]) -> Campaign:
        """Behind a plain URL, the first documents choose the model, and the campaign keeps it."""
        documents = [document for document in documents if document.text != example.TEXT]
        if not documents:
            return campaign
        campaign = replace(campaign, model=CHOSEN_BY_MAILLON + (name := choose_model(documents)))
        _log.info("project %s: its documents fit %s", campaign.name or campaign.inception_id, name)
        with self._lock, suppress(StoreError):
            if not campaign.name:
                key = campaign.identity, campaign.inception_id
                self._unsaved[key] = campaign, self._unsaved[key][1]
            elif self._store and self._may_write:
                self._store.take_up(campaign)
        return campaign

    def _stored(
        self, address: Address, project: str, sent: Sequence[SentText], is_training: bool
    ) -> Campaign | None:
        if (store := self._store) is None:
            return None
        key = address.identity, project
        known = [c for c in store.campaigns() if (c.identity, c.inception_id) == key]
        evidence = {campaign: _evidence(store, campaign, sent) for campaign in known}
        possible = [
            campaign for campaign in known if not evidence[campaign].rules_it_out(is_training)
        ]
        if possible:
            best = max(possible, key=lambda campaign: evidence[campaign].same.total())
            current = _following(best, address) if address.identity else best
            if self._may_write and current != known[0]:
                store.take_up(current)
            return current
        if not self._may_write:
            return None
        for unused in (campaign for campaign in known if not evidence[campaign].has_corrections):
            store.drop_document_ids(unused.name)
            store.take_up(again := _following(unused, address))
            return again
        new = store.add_campaign(
            _following(Campaign(address.name or project or "unnamed", *key), address)
        )
        if known:
            _log.info("project %s begins: its texts are not those of %s", new.name, known[0].name)
        return new

    def _in_memory(self, address: Address, project: str, sent: SentText) -> Campaign:
        key = address.identity, project
        campaign, opened = self._unsaved.get(key, (None, {}))
        earlier = opened.get(sent.document, sent)
        if campaign is None or address.identity or not sent.is_like(earlier.sha256, earlier.sketch):
            campaign, opened = _following(Campaign("", *key), address), {}
        opened[sent.document] = sent
        self._unsaved[key] = campaign, opened
        return campaign


def _following(campaign: Campaign, address: Address) -> Campaign:
    return replace(campaign, model=address.model, chain_speakers=address.chain_speakers)


def _evidence(store: Store, campaign: Campaign, sent: Sequence[SentText]) -> _Evidence:
    copies = store.copies(campaign.name)
    by_id = defaultdict(list)
    for copy in copies:
        by_id[copy.document].append(copy)
    evidence = _Evidence(any(copy.is_stored for copy in copies))
    for text in sent:
        known = by_id[text.document]
        known = [copy for copy in known if copy.is_stored] or known
        if not any(text.is_like(c.text_sha256, store.sketch(c.text_sha256)) for c in known):
            evidence.other.update(copy.is_stored for copy in known[:1])
        elif not text.is_example:  # which many projects have
            evidence.same[known[0].is_stored] += 1
    return evidence
