"""A folder under review, as a campaign: its model, and the work that it learns from."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from glozz_io import Document
from glozz_io.formats.maillon_json.serialisation import to_json
from model.inference.loaded_model import Model
from model.shipped import locate
from recommender.assistant.assistant import Assistant
from recommender.errors import StoreError
from recommender.inception.address import CHOSEN_BY_MAILLON, project_name
from recommender.learning.base_models import base_models, deposit
from recommender.learning.corrections import confirmed_work
from recommender.learning.installation import Installation
from recommender.learning.rounds import has_worker
from recommender.learning.serving import serving
from recommender.settings import ServerSettings
from recommender.store.records import (
    FROM_REVIEW,
    Campaign,
    Person,
    Scope,
    ServerSetup,
    StoredDocument,
    digest,
)
from recommender.store.store import Store

USER = "reviewer"
"""A folder is one person's work, whatever --annotator says from one run to the next."""
_STORED_AT_ONCE = 32


class ReviewedFolder:
    """One model for all of it, since conventions must not vary inside it."""

    def __init__(self, settings: ServerSettings, name: str, identity: str, fitting: str) -> None:
        """It keeps its model from one run to the next, unless the settings give another."""
        self._store = store = Store(settings.data_folder)
        given = locate(settings.model) if isinstance(settings.model, str | Path) else None
        model = deposit(given, store.folder) if given else CHOSEN_BY_MAILLON + fitting
        identity = f"{FROM_REVIEW}-{identity}"
        campaign = next((found for found in store.campaigns() if found.identity == identity), None)
        if campaign is None:
            campaign = store.add_campaign(Campaign(project_name(name), identity, model=model))
        elif given:
            store.take_up(campaign := replace(campaign, model=model))
        self.campaign = campaign
        is_learning = settings.learning and Installation().is_possible
        setup = ServerSetup("", False, is_learning, settings.cache_megabytes)
        base = Model(base_models(campaign, setup, store.folder)[0], lazily=True)
        self.assistant = Assistant(settings, setup, store, base, only=campaign.name)

    def status(self, document: str) -> dict[str, object]:
        """`version` and `lessons` tell when its suggestions change without any gesture."""
        scope = Scope(self.campaign.name)
        version, activity = 0, "off"
        with suppress(StoreError):  # the work is in its own files, whatever ails the data folder
            version = serving(self._store, scope, self.assistant.setup).number
            activity = self._activity(scope)
        lessons = self.assistant.memories.revision(Person(scope.project, USER), document)
        return {
            "base": self.assistant.answering(scope.project, USER, document),
            "version": version,
            "learning": activity,
            "lessons": f"{lessons}{self.assistant.ahead.arrivals or ''}",
        }

    def note_correction(self, old_text: str, new_text: str) -> None:
        with suppress(StoreError):
            self._store.note_correction(self.campaign.name, old_text, new_text)

    def store_work(
        self,
        documents: Iterable[tuple[str, Document]],
        present: Collection[str],
        known: dict[str, str | None],
    ) -> dict[str, str]:
        """Of each named document, what is confirmed. One that is not `present` is withdrawn.

        `known` has the `stored_hashes`. Returns the new ones, which are empty for no work.
        """
        project = self.campaign.name
        forgotten = self._store.forgotten(project)
        gone = known.keys() - present
        changed, hashes = [], dict[str, str]()
        for name, document in documents:
            work = confirmed_work(document)
            stored = StoredDocument(USER, name, to_json(work))
            if not work.mentions or forgotten & {stored.sha256, digest(document.text)}:
                gone.add(name)
            elif known.get(name) != stored.sha256:
                changed.append((stored, document.text))
            hashes[name] = "" if name in gone else stored.sha256
            if len(changed) == _STORED_AT_ONCE:
                self._store.update(project, None, changed)
                changed = []
        withdrawn = [(USER, name) for name in gone if name in known]
        if changed or withdrawn:
            self._store.update(project, None, changed, withdrawn)
        return hashes

    def stored_hashes(self) -> dict[str, str | None]:
        return self._store.hashes(self.campaign.name, None, USER)

    def _activity(self, scope: Scope) -> str:
        """Of the rounds of training, in one word, which the page translates."""
        if (learner := self.assistant.learner) is None:
            return "impossible" if self.assistant.settings.learning else "off"
        if learner.installation.status and self._store.document_count(scope):
            return "installing"
        record = self._store.round_record(scope)
        if record and record.token and has_worker(self._store):
            return "learning"
        return "failing" if record and record.failures else "waiting"
