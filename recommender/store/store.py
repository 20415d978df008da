"""Every question that Maillon asks of the database, and every change that it makes there.

The folder keeps the latest XMI of each document, by project, layer and annotator. One that its
annotator's latest /train lacks is withdrawn: it stays on disk, and teaches nothing until it is sent
again.
"""

from __future__ import annotations

import json
import time
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import astuple, replace
from itertools import count
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import msgspec

from glozz_io.text.resemblance import Sketch
from recommender.errors import StoreError
from recommender.inception.protocol import SentDocument, Task
from recommender.store.blobs import pack, packed_sketch, unpack, unpacked_sketch
from recommender.store.data_folder import DataFolder, is_lack_of_room
from recommender.store.records import (
    Campaign,
    Copy,
    RoundRecord,
    RoundResult,
    Scope,
    ScopeRecord,
    ServerSetup,
    StoredDocument,
    Version,
    digest,
    document_name,
)

LAST_ROUND = -1
"""In place of a version's number: the latest round, whatever came of it."""
_OF_ANNOTATOR = "project = ? AND layer = ? AND feature = ? AND user = ?"
_OF_COPY = "project = ? AND user = ? AND document = ?"
_OF_SCOPE = "project = ? AND annotator = ?"
_OF_ROUND = f"{_OF_SCOPE} AND token = ?"
_IN_SCOPE = "project = ? AND ? IN ('', user)"
_DOCUMENT_TABLES = ("documents", "withdrawn")
_SCOPE_TABLES = ("scopes", "versions", "training_sets", "rounds")
_SWEEP = (
    "DELETE FROM summaries WHERE sha256 NOT IN (SELECT sha256 FROM documents)",
    "DELETE FROM sketches WHERE sha256 NOT IN (SELECT sha256 FROM copies)",
    "DELETE FROM type_systems WHERE sha256 NOT IN "
    "(SELECT type_system FROM documents UNION SELECT type_system FROM withdrawn)",
)
_Statement = tuple[str, tuple[object, ...]]


class Store(DataFolder):
    """Each method is one transaction."""

    def __init__(self, folder: Path, create: bool = True) -> None:
        super().__init__(folder, create)
        self._sound: set[int] = set()
        """The checksums of the blobs that have unpacked well, which is slower to find out."""
        self._sketches: dict[str, Sketch] = {}

    # The server, and its campaigns

    def setup(self) -> ServerSetup:
        for (recorded,) in self._run("SELECT setup FROM server"):
            with suppress(msgspec.DecodeError):
                return msgspec.json.decode(recorded, type=ServerSetup)
        return ServerSetup()

    def record_setup(self, setup: ServerSetup) -> None:
        self._run("INSERT OR REPLACE INTO server VALUES (1, ?)", msgspec.json.encode(setup))

    def campaigns(self) -> list[Campaign]:
        """From the one that was taken up last."""
        rows = self._run("SELECT * FROM campaigns ORDER BY used DESC")
        return [Campaign(row[0], row[1], row[2], row[3], bool(row[4])) for row in rows]

    def campaign(self, name: str) -> Campaign:
        return next((found for found in self.campaigns() if found.name == name), Campaign(name))

    def add_campaign(self, campaign: Campaign) -> Campaign:
        """It gets a number after its name, if that is taken."""
        taken = {other.name for other in self.campaigns()}
        names = (campaign.name + (f"-{n}" if n > 1 else "") for n in count(1))
        campaign = replace(campaign, name=next(name for name in names if name not in taken))
        self.take_up(campaign)
        return campaign

    def take_up(self, campaign: Campaign) -> None:
        statement = "INSERT OR REPLACE INTO campaigns VALUES (?, ?, ?, ?, ?, ?)"
        self._run(statement, *astuple(campaign), time.time())

    # Which texts each annotator has

    def copies(self, project: str) -> list[Copy]:
        query = "SELECT user, document, sha256, is_stored FROM copies WHERE project = ?"
        return [Copy(row[0], row[1], row[2], bool(row[3])) for row in self._run(query, project)]

    def note_opened(self, project: str, user: str, document: str, text: str) -> None:
        key = project, user, document, digest(text)
        # Asking first spares each later request a lock for writing.
        if not self._run(f"SELECT 1 FROM copies WHERE {_OF_COPY} AND sha256 = ?", *key):
            with self._transaction() as database:
                database.execute("INSERT OR IGNORE INTO copies VALUES (?, ?, ?, ?, 0)", key)
                _add_sketch(database, text)

    def drop_document_ids(self, project: str) -> None:
        """The hashes stay, since erasing the project finds its cached states by them."""
        self._run("UPDATE OR REPLACE copies SET document = '' WHERE project = ?", project)

    def sketch(self, text_sha256: str) -> Sketch:
        if text_sha256 not in self._sketches:
            for (blob,) in self._run("SELECT sketch FROM sketches WHERE sha256 = ?", text_sha256):
                self._sketches[text_sha256] = unpacked_sketch(blob)
        return self._sketches.get(text_sha256, frozenset())

    def forgotten(self, project: str) -> set[str]:
        """The hashes of the texts, and of the XMI, that are not to be stored again."""
        query = "SELECT sha256 FROM forgotten WHERE project = ?"
        return {sha256 for (sha256,) in self._run(query, project)}

    # Corrections

    def hashes(self, task: Task, user: str) -> dict[str, str | None]:
        """By document. A damaged row has None, so that sending it again mends it."""
        query = (
            "SELECT document, form, documents.sha256, xmi, xml FROM documents "
            f"LEFT JOIN type_systems ON type_systems.sha256 = type_system WHERE {_OF_ANNOTATOR}"
        )
        rows = self._run(query, task.project, task.layer, task.feature, user)
        return {
            document: sha256 if form == task.form and all(map(self._is_sound, blobs)) else None
            for document, form, sha256, *blobs in rows
        }

    def update(
        self,
        task: Task,
        type_system: str,
        changed: Collection[tuple[SentDocument, str]],
        withdrawn: Collection[tuple[str, str]] = (),
    ) -> None:
        """`changed` has each document with its text. `withdrawn` names users and documents."""
        types, layer = digest(type_system), (task.project, task.layer, task.feature)
        packed = [(sent, text, digest(sent.xmi), pack(sent.xmi)) for sent, text in changed]
        one = f"{_OF_ANNOTATOR} AND document = ?"
        with self._transaction() as database:
            database.execute("BEGIN IMMEDIATE")
            now = _next_arrival(database)
            if changed:
                row = types, pack(type_system)
                database.execute("INSERT OR REPLACE INTO type_systems VALUES (?, ?)", row)
            for sent, text, sha256, xmi in packed:
                key = *layer, sent.user, sent.document
                database.execute(f"DELETE FROM withdrawn WHERE {one}", key)
                database.execute(
                    "INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (*key, task.form, task.anchoring, types, sha256, now, xmi),
                )
                copy = task.project, sent.user, sent.document, digest(text)
                database.execute("INSERT OR REPLACE INTO copies VALUES (?, ?, ?, ?, 1)", copy)
                _add_sketch(database, text)
            for key in ((*layer, *names) for names in withdrawn):
                database.execute(f"UPDATE documents SET received = ? WHERE {one}", (now, *key))
                database.execute(
                    f"INSERT OR REPLACE INTO withdrawn SELECT * FROM documents WHERE {one}", key
                )
                database.execute(f"DELETE FROM documents WHERE {one}", key)

    def documents(
        self,
        scope: Scope,
        on_damage: Callable[[str], None] = lambda message: None,
        withdrawn: bool = False,
        hashes: Collection[str] | None = None,
    ) -> Iterator[StoredDocument]:
        """Those that teach, or else the withdrawn ones. `hashes` chooses among them."""
        query = (
            "SELECT form, layer, feature, anchoring, document, user, d.sha256, xmi, xml, received "
            f"FROM {_DOCUMENT_TABLES[withdrawn]} d "
            "LEFT JOIN type_systems ON type_systems.sha256 = type_system "
            f"WHERE {_IN_SCOPE} ORDER BY document, user, layer, feature"
        )
        for row in self._run(query, *scope.key):
            form, layer, feature, anchoring, document, user, sha256, *blobs, received = row
            if hashes is not None and sha256 not in hashes:
                continue
            xmi, type_system = map(unpack, blobs)
            if xmi is None or type_system is None:
                on_damage(
                    f"document {document_name(document, user)} is left out: its stored copy is "
                    "damaged. That annotator's next edit in INCEpTION sends it again"
                )
            else:
                task = Task(form, scope.project, layer, feature, anchoring)
                yield StoredDocument(task, type_system, SentDocument(document, user, xmi), received)

    def document_count(self, scope: Scope, withdrawn: bool = False) -> int:
        table = _DOCUMENT_TABLES[withdrawn]
        query = f"SELECT count(DISTINCT document) FROM {table} WHERE {_IN_SCOPE}"
        return int(self._run(query, *scope.key)[0][0])

    def last_changes(self, per_annotator: bool) -> dict[Scope, float]:
        """When each scope's documents last changed, from the one that has been quiet longest."""
        with self._transaction() as database:
            changes = sorted(_changes(database), key=lambda change: change[1])
        latest = {s if per_annotator else Scope(s.project): when for s, when in changes}
        return dict(sorted(latest.items(), key=lambda item: item[1]))

    def summaries(self, scope: Scope) -> list[tuple[str, bytes | None]]:
        """The hash of each document that teaches, with its summary if one has been made."""
        query = (
            "SELECT documents.sha256, summary FROM documents LEFT JOIN summaries "
            "ON summaries.sha256 = documents.sha256 "
            f"AND task = form || ' ' || layer || ' ' || feature WHERE {_IN_SCOPE}"
        )
        return self._run(query, *scope.key)

    def add_summaries(self, summaries: list[tuple[StoredDocument, bytes]]) -> None:
        with self._transaction() as database:
            _sweep(database)
            for item, summary in summaries:
                task = f"{item.task.form} {item.task.layer} {item.task.feature}"
                row = digest(item.sent.xmi), task, summary
                database.execute("INSERT OR REPLACE INTO summaries VALUES (?, ?, ?)", row)

    # Scopes, and their versions

    def scopes(self) -> list[Scope]:
        """Each project, and each annotator for whom a model has been tried."""
        query = "SELECT project, annotator FROM scopes UNION SELECT name, '' FROM campaigns"
        return [Scope(*row) for row in sorted(self._run(query))]

    def scope_records(self) -> dict[Scope, ScopeRecord]:
        rows = self._run("SELECT project, annotator, serving, learned_until, status FROM scopes")
        return {Scope(*row[:2]): ScopeRecord(*row[2:]) for row in rows}

    def scope_record(self, scope: Scope) -> ScopeRecord:
        return self.scope_records().get(scope, ScopeRecord())

    def choose(self, scope: Scope, number: int) -> None:
        with self._transaction() as database:
            _set_scope(database, scope, serving=number)

    def versions(self, scope: Scope) -> list[Version]:
        query = (
            "SELECT number, created, promoted, report FROM versions "
            f"WHERE {_OF_SCOPE} AND json_valid(report) ORDER BY number"
        )
        rows = self._run(query, *scope.key)
        return [Version(n, when, bool(good), json.loads(text)) for n, when, good, text in rows]

    def drop_failed_attempts(self, scope: Scope, kept: int) -> None:
        self._run(
            f"DELETE FROM versions WHERE rowid IN (SELECT rowid FROM versions WHERE {_OF_SCOPE} "
            "AND NOT promoted ORDER BY number DESC LIMIT -1 OFFSET ?)",
            *scope.key,
            kept,
        )

    def training_set(self, scope: Scope, number: int) -> bytes | None:
        query = f"SELECT training_set FROM training_sets WHERE {_OF_SCOPE} AND number = ?"
        return next((row[0] for row in self._run(query, *scope.key, number)), None)

    def set_learned(self, scope: Scope, until: float, training_set: bytes | None = None) -> None:
        """As if a round had dealt with all that arrived until then."""
        with self._transaction() as database:
            _set_scope(database, scope, learned_until=until)
            database.execute(f"DELETE FROM rounds WHERE {_OF_SCOPE}", scope.key)
            if training_set is not None:
                _record_training_set(database, scope, LAST_ROUND, training_set)

    # Rounds of learning. Erasing a project's data takes its rounds' tokens away.

    def round_record(self, scope: Scope) -> RoundRecord | None:
        rows = self._run(f"SELECT * FROM rounds WHERE {_OF_SCOPE}", *scope.key)
        return RoundRecord(*rows[0][2:]) if rows else None

    def begin_round(self, scope: Scope, token: str) -> None:
        statement = (
            "INSERT INTO rounds VALUES (?, ?, ?, ?, 0, 0, NULL, NULL) "
            "ON CONFLICT (project, annotator) "
            "DO UPDATE SET token = excluded.token, since = excluded.since, done = 0"
        )
        self._run(statement, *scope.key, token, time.time())

    def advance_round(self, scope: Scope, token: str, share: float) -> None:
        self._run(f"UPDATE rounds SET done = ? WHERE {_OF_ROUND}", share, *scope.key, token)

    def fail_round(self, scope: Scope, token: str, cause: str) -> None:
        statement = (
            "UPDATE rounds SET token = NULL, since = ?, failures = failures + 1, cause = ?, "
            f"failing_since = coalesce(failing_since, ?) WHERE {_OF_ROUND}"
        )
        self._run(statement, time.time(), cause, time.time(), *scope.key, token)

    def finish_round(self, scope: Scope, token: str, result: RoundResult, draft: Path) -> None:
        """Without its token, a round leaves nothing behind."""
        with self._transaction() as database:
            ending = database.execute(f"DELETE FROM rounds WHERE {_OF_ROUND}", (*scope.key, token))
            if not ending.rowcount:
                return
            _set_scope(database, scope, learned_until=result.learned_until, status=result.outcome)
            _record_training_set(database, scope, LAST_ROUND, result.training_set)
            if version := result.version:
                database.execute(*_version_row(scope, version))
            if version and version.promoted:
                _record_training_set(database, scope, version.number, result.training_set)
                draft.rename(self.model_folder(scope, version.number))
            database.execute(
                f"UPDATE scopes SET serving = ? WHERE {_OF_SCOPE} AND serving = ?",
                (result.serving, *scope.key, result.replaces),
            )

    # Erasing

    def erase_copies(self, project: str, copies: Collection[Copy], hashes: Collection[str]) -> None:
        """Whatever has one of these `hashes` is not stored again. The project learns anew."""
        statements: list[_Statement] = [
            (f"DELETE FROM {table} WHERE {_OF_COPY}", (project, copy.user, copy.document))
            for table in (*_DOCUMENT_TABLES, "copies")
            for copy in copies
        ]
        statements += [
            ("INSERT OR IGNORE INTO forgotten VALUES (?, ?)", (project, sha256))
            for sha256 in hashes
        ]
        statements += [
            ("DELETE FROM rounds WHERE project = ?", (project,)),
            ("DELETE FROM training_sets WHERE project = ? AND number = ?", (project, LAST_ROUND)),
            ("UPDATE scopes SET learned_until = 0, status = '' WHERE project = ?", (project,)),
        ]
        self._erase(statements)

    def erase_from_versions(self, scope: Scope, versions: list[Version], serving: int) -> None:
        """Replaces the records of these versions, whose folders are gone or never were."""
        statements = [_version_row(scope, version) for version in versions]
        statements += [
            (f"DELETE FROM training_sets WHERE {_OF_SCOPE} AND number = ?", (*scope.key, v.number))
            for v in versions
            if not self.model_folder(scope, v.number).exists()
        ]
        statements.append(
            (f"UPDATE scopes SET serving = ? WHERE {_OF_SCOPE}", (serving, *scope.key))
        )
        self._erase(statements)

    def erase_scope(self, scope: Scope) -> None:
        self._erase([(f"DELETE FROM {t} WHERE {_OF_SCOPE}", scope.key) for t in _SCOPE_TABLES])

    def erase_project(self, project: str) -> None:
        tables = (*_DOCUMENT_TABLES, *_SCOPE_TABLES, "copies", "forgotten")
        statements = [f"DELETE FROM {table} WHERE project = ?" for table in tables]
        statements.append("DELETE FROM campaigns WHERE name = ?")
        self._erase([(statement, (project,)) for statement in statements])

    def _erase(self, statements: list[_Statement]) -> None:
        """It gives the space back, on a full disk too."""

        def erase(journal: str) -> None:
            with self._transaction(journal) as database:
                for statement, values in statements:
                    database.execute(statement, values)
                _sweep(database)
                database.commit()
                database.execute("VACUUM")

        try:
            erase("DELETE")
        except StoreError as error:
            if not is_lack_of_room(error):
                raise
            erase("MEMORY")  # less safe against a power cut, but it needs no room

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._transaction() as database:
            return database.execute(statement, values).fetchall()

    def _is_sound(self, blob: object) -> bool:
        if not isinstance(blob, bytes):
            return False
        if (checksum := zlib.crc32(blob)) not in self._sound and unpack(blob) is not None:
            self._sound.add(checksum)
        return checksum in self._sound


def _add_sketch(database: Connection, text: str) -> None:
    sha256 = digest(text)
    if not database.execute("SELECT 1 FROM sketches WHERE sha256 = ?", (sha256,)).fetchone():
        database.execute("INSERT INTO sketches VALUES (?, ?)", (sha256, packed_sketch(text)))


def _changes(database: Connection) -> list[tuple[Scope, float]]:
    query = "SELECT project, user, max(received) FROM {} GROUP BY project, user"
    rows = (row for table in _DOCUMENT_TABLES for row in database.execute(query.format(table)))
    return [(Scope(project, user), when) for project, user, when in rows]


def _next_arrival(database: Connection) -> float:
    """Arrivals only go forward, even if the clock does not."""
    learned = database.execute("SELECT max(learned_until) FROM scopes").fetchone()[0] or 0
    latest: float = max([learned, *(when for _, when in _changes(database))])
    return max(time.time(), latest + 1e-3)


def _set_scope(database: Connection, scope: Scope, **values: float | str) -> None:
    database.execute("INSERT OR IGNORE INTO scopes (project, annotator) VALUES (?, ?)", scope.key)
    changes = ", ".join(f"{name} = ?" for name in values)
    database.execute(
        f"UPDATE scopes SET {changes} WHERE {_OF_SCOPE}", (*values.values(), *scope.key)
    )


def _record_training_set(database: Connection, scope: Scope, number: int, content: bytes) -> None:
    row = *scope.key, number, content
    database.execute("INSERT OR REPLACE INTO training_sets VALUES (?, ?, ?, ?)", row)


def _version_row(scope: Scope, version: Version) -> _Statement:
    row = version.number, version.created, version.promoted, json.dumps(version.report)
    return "INSERT OR REPLACE INTO versions VALUES (?, ?, ?, ?, ?, ?)", (*scope.key, *row)


def _sweep(database: Connection) -> None:
    for statement in _SWEEP:
        database.execute(statement)
