"""The model that answers one request."""

from __future__ import annotations

import logging
from pathlib import Path

from glozz_io import Document, MaillonError
from glozz_io.text.resemblance import sketch_of
from model.choice import choose_model
from model.inference.loaded_model import Model
from model.shipped import FOLDERS, NAMED
from recommender.assistant.model_cache import ModelCache
from recommender.learning.base_models import base_models
from recommender.learning.serving import Serving, serving, unswayed
from recommender.store.records import Campaign, Scope, ServerSetup
from recommender.store.store import Store

_log = logging.getLogger("maillon")


class ServingModels:
    """If a learned version cannot be had, its campaign's base model answers."""

    def __init__(
        self, cache: ModelCache, store: Store | None, setup: ServerSetup, data_folder: Path
    ) -> None:
        self._cache = cache
        self._store = store
        self._setup = setup
        self._data_folder = data_folder
        self._logged: dict[Scope, Serving] = {}

    def for_annotator(self, campaign: Campaign, user: str, document: Document) -> Model:
        """Never one that has learned somebody else's version of this text."""
        base = self._base(campaign)
        if base.has_learned(document):  # from files, which do not say whose work they were
            start = base.provenance.get("start")
            return self._cache.model(
                FOLDERS[start if start in FOLDERS else choose_model([document])]
            )
        scope = self._setup.scope_of(campaign.name, user)
        return self._learned(scope, user, document) or base

    def for_trial(self, choice: Scope | str, document: Document) -> Model:
        """A project's model, a shipped one by its name, or else the one that fits the text."""
        if isinstance(choice, Scope):
            campaign = self._store.campaign(choice.project) if self._store else Campaign("")
            return self._learned(choice) or self._base(campaign)
        if not choice and self._setup.model:
            return self._cache.first
        return self._cache.model(NAMED[choice or choose_model([document])])

    def _base(self, campaign: Campaign) -> Model:
        return self._cache.model(base_models(campaign, self._setup, self._data_folder)[0])

    def _learned(
        self, scope: Scope, user: str = "", document: Document | None = None
    ) -> Model | None:
        if (store := self._store) is None or not scope.project:
            return None
        try:
            version = serving(store, scope, self._setup)
            if self._logged.get(scope, Serving()) != version:
                self._logged[scope] = version
                level = logging.WARNING if version.remark else logging.INFO
                _log.log(level, "%s: serving %s", scope, version)
            if version.number and document:
                version = unswayed(store, scope, self._setup, user, sketch_of(document.text))
            if version.number:
                return self._cache.model(store.model_folder(scope, version.number), version.stamp)
        except MaillonError as error:
            _log.error("%s: the base model answers: %s", scope, error)
        return None
