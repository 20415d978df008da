"""Erasing a project, an annotator's work or a document, with all that was made from it.

Files go first, to make room on a full disk, and again once a round has had time to stop.
"""

from __future__ import annotations

import shutil
from contextlib import suppress
from dataclasses import dataclass, field, replace

from filelock import Timeout

from glozz_io import MaillonError
from glozz_io.disk.data_home import INDEX
from glozz_io.formats.inception.withheld import Safe
from glozz_io.text.resemblance import fingerprint
from recommender.learning.corrections import stored_document
from recommender.learning.versions import available, drop_unused_trunks, manifest_of, remove_model
from recommender.store.records import Copy, Scope, StoredDocument, Version
from recommender.store.store import Store

_WORKER_SECONDS = 5
_NAME_LISTS = ("learned", "inherited", "held_out")


@dataclass
class Erased:
    """The annotators' copies that went, and the versions that had learned from any of them."""

    copies: list[Copy]
    versions: list[tuple[Scope, int]] = field(default_factory=list)


def forget(store: Store, project: str, annotator: str | None, document: str | None) -> Erased:
    """INCEpTION goes on sending what it has, so the folder keeps a hash by which to refuse it."""
    copies = _chosen_copies(store.copies(project), annotator, document)
    erased = Erased(copies)
    if not copies:
        return erased
    names = {copy.name for copy in copies}
    texts = {copy.text_sha256 for copy in copies}
    stored = [item for item in _all_documents(store, project) if item.name in names]
    fingerprints = _fingerprints(stored)
    scopes = _scopes_of(store, project)

    def remove_files() -> None:
        _erase_states(store, texts)
        for scope in scopes:
            numbers = _remove_models(store, scope, names, fingerprints, annotator is None)
            erased.versions += [(scope, number) for number in numbers]

    remove_files()
    store.erase_copies(project, copies, {item.sha256 for item in stored} if annotator else texts)
    _wait_for_worker(store)
    remove_files()
    for scope in scopes:
        if scope.annotator == annotator and document is None:
            shutil.rmtree(store.models_of(scope), ignore_errors=True)
            store.erase_scope(scope)
        else:
            _erase_names(store, scope, names)
    if annotator is None and (identity := store.campaign(project).identity):
        for text in texts:
            Safe(store.folder).erase_text(identity, text)
    return erased


def delete_project(store: Store, project: str) -> None:
    texts = {copy.text_sha256 for copy in store.copies(project)}
    identity = store.campaign(project).identity

    def remove_files() -> None:
        _erase_states(store, texts)
        shutil.rmtree(store.models_of(Scope(project)).parent, ignore_errors=True)

    remove_files()
    store.erase_project(project)
    _wait_for_worker(store)
    remove_files()
    if all(other.identity != identity for other in store.campaigns()):
        Safe(store.folder).erase_project(identity)


def _chosen_copies(copies: list[Copy], annotator: str | None, document: str | None) -> list[Copy]:
    """A text that was deleted and uploaded again is there under two ids."""
    texts = {copy.text_sha256 for copy in copies if document in (None, copy.document)}
    return [c for c in copies if c.text_sha256 in texts and annotator in (None, c.user)]


def _all_documents(store: Store, project: str) -> list[StoredDocument]:
    return [*store.documents(Scope(project)), *store.documents(Scope(project), withdrawn=True)]


def _scopes_of(store: Store, project: str) -> list[Scope]:
    """Those in which a first round is under way too."""
    with_documents = store.last_changes(per_annotator=True)
    return [
        scope
        for scope in dict.fromkeys([*store.scopes(), *with_documents])
        if scope.project == project
    ]


def _fingerprints(stored: list[StoredDocument]) -> set[str]:
    found = set()
    for item in stored:
        with suppress(MaillonError):
            found.add(fingerprint(stored_document(item).text))
    return found


def _remove_models(
    store: Store, scope: Scope, names: set[str], fingerprints: set[str], is_whole_text: bool
) -> list[int]:
    """A model's own manifest tells which texts it learned, and only the database tells whose."""
    known = {str(version.number): version for version in store.versions(scope)}
    removed = []
    for folder in sorted(store.models_of(scope).glob("*")):
        learned = ((manifest_of(folder) or {}).get("provenance") or {}).get("learned", ())
        has_text = not fingerprints.isdisjoint(learned)
        if (version := known.get(folder.name)) is None:
            if has_text or not folder.name.isdecimal():
                remove_model(folder)
        elif names & version.learned or (has_text and is_whole_text):
            remove_model(folder)
            removed.append(version.number)
    return removed


def _erase_names(store: Store, scope: Scope, names: set[str]) -> None:
    """The latest version that is left takes over from one that is gone."""

    def without_names(version: Version) -> Version:
        lists = {k: [n for n in version.report.get(k, ()) if n not in names] for k in _NAME_LISTS}
        return replace(version, report=version.report | lists)

    chosen = store.scope_record(scope).chosen
    serving = max(number for number in available(store, scope) if number <= chosen)
    if versions := store.versions(scope):
        store.erase_from_versions(scope, list(map(without_names, versions)), serving)


def _erase_states(store: Store, texts: set[str]) -> None:
    for folder in store.states.glob("*"):
        if folder.name in texts:
            shutil.rmtree(folder, ignore_errors=True)
    shutil.rmtree(store.folder / INDEX, ignore_errors=True)  # it quotes texts, and is made again


def _wait_for_worker(store: Store) -> None:
    """A worker stops soon after its token is taken. One that goes on is another project's."""
    with suppress(Timeout, OSError), store.learning_lock().acquire(timeout=_WORKER_SECONDS):
        drop_unused_trunks(store)
