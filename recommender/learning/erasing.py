"""Erasing a project, an annotator's work or a document, and giving the space back.

Cached states are kept by text, so the table `texts` notes which texts each annotator has opened.
"""

from __future__ import annotations

import shutil
from contextlib import suppress
from dataclasses import dataclass

from filelock import Timeout

from glozz_io import FormatError
from glozz_io.formats.inception.cas.cas_xmi import parse_xmi
from recommender.errors import StoreError
from recommender.learning.corrections import CHECKED_ON_ARRIVAL
from recommender.learning.data_folder import Scope, digest
from recommender.learning.rounds import learning_lock
from recommender.learning.store import Store, document_name
from recommender.learning.versions import FORGET_TYPE_SYSTEMS, versions_of

_DOCUMENT_TABLES = ("documents", "withdrawn")
_CHOSEN = "project = ?1 AND user = coalesce(?2, user) AND document = coalesce(?3, document)"
_WORKER_SECONDS = 5
_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")


@dataclass
class Erased:
    """How many annotators' copies went, and the versions that had learned from any of them."""

    copies: int
    versions: list[tuple[Scope, int]]


def note_text(store: Store, project: str, user: str, document: str, text: str) -> None:
    with store.connect() as database:
        row = project, user, document, digest(text)
        # Asking first spares each later request a lock for writing.
        if not database.execute(
            f"SELECT 1 FROM texts WHERE {_CHOSEN} AND sha256 = ?4", row
        ).fetchone():
            database.execute("INSERT OR IGNORE INTO texts VALUES (?, ?, ?, ?)", row)


def forget(store: Store, project: str, annotator: str | None, document: str | None) -> Erased:
    """The models stay: the caller says which of them learned from what is gone."""
    chosen, texts = (project, annotator, document), _texts(store, project, annotator, document)
    with store.connect() as database:
        query = f"SELECT document, user FROM {{}} WHERE {_CHOSEN}"
        rows = (
            row
            for table in _DOCUMENT_TABLES
            for row in database.execute(query.format(table), chosen)
        )
        names = {document_name(*row) for row in rows}
    learned = [
        (scope, version.number)
        for scope in store.scopes()
        if scope.project == project
        for version in versions_of(store, scope)
        if version.promoted and names & set(version.report.get("learned", ()))
    ]
    if names or texts:
        _erase_states(store, texts)
        statements = [
            f"DELETE FROM {table} WHERE {_CHOSEN}" for table in (*_DOCUMENT_TABLES, "texts")
        ]
        _erase_rows(
            store,
            [(statement, chosen) for statement in statements]
            + [
                ("DELETE FROM rounds WHERE project = ?", (project,)),
                ("UPDATE scopes SET learned_until = 0 WHERE project = ?", (project,)),
            ],
        )
        _wait_for_worker(store)
        _erase_states(store, texts)
    return Erased(len(names), learned)


def delete_project(store: Store, project: str) -> None:
    """Files go first, to make room on a full disk, and again once a round has had time to stop."""
    texts, models = _texts(store, project, None, None), store.models_of(Scope(project)).parent
    _erase_states(store, texts)
    shutil.rmtree(models, ignore_errors=True)
    tables = (*_DOCUMENT_TABLES, "texts", "scopes", "versions", "syllabi", "rounds")
    _erase_rows(store, [(f"DELETE FROM {table} WHERE project = ?", (project,)) for table in tables])
    _wait_for_worker(store)
    _erase_states(store, texts)
    shutil.rmtree(models, ignore_errors=True)


def _texts(store: Store, project: str, annotator: str | None, document: str | None) -> set[str]:
    with store.connect() as database:
        rows = database.execute(
            f"SELECT sha256 FROM texts WHERE {_CHOSEN}", (project, annotator, document)
        )
        texts = {row[0] for row in rows}
    for table in _DOCUMENT_TABLES:
        for item in store.documents(Scope(project, annotator or ""), table=table):
            if document in (None, item.sent.document):
                with suppress(FormatError):
                    texts.add(digest(parse_xmi(item.sent.xmi, item.name, CHECKED_ON_ARRIVAL).text))
    return texts


def _erase_states(store: Store, texts: set[str]) -> None:
    for folder in store.states.glob("*"):
        if folder.name in texts:
            shutil.rmtree(folder, ignore_errors=True)


def _erase_rows(store: Store, statements: list[tuple[str, tuple[str | None, ...]]]) -> None:
    def erase(journal: str) -> None:
        with store.connect(journal) as database:
            database.execute("PRAGMA secure_delete = ON")
            for statement, values in statements:
                database.execute(statement, values)
            database.execute(
                "DELETE FROM lessons WHERE sha256 NOT IN (SELECT sha256 FROM documents)"
            )
            database.execute(FORGET_TYPE_SYSTEMS)
            database.commit()
            database.execute("VACUUM")

    try:
        erase("DELETE")
    except StoreError as error:
        if not getattr(error.__cause__, "sqlite_errorname", "").startswith(_NO_ROOM):
            raise
        erase("MEMORY")  # less safe against a power cut, but it needs no room


def _wait_for_worker(store: Store) -> None:
    """A worker stops soon after its token is taken. One that goes on is another project's."""
    with suppress(Timeout, OSError), learning_lock(store).acquire(timeout=_WORKER_SECONDS):
        pass
