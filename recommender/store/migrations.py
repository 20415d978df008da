"""The database's layout, as numbered steps. SQLite's `user_version` says how many have been taken.

A new folder takes them all. A step that has been released is never edited: add another.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from sqlite3 import Connection

from glozz_io import FormatError
from glozz_io.formats.inception.cas.cas_xmi import parse_xmi
from glozz_io.limits import CHECKED_ON_ARRIVAL
from recommender.store.blobs import packed_sketch, unpack
from recommender.store.records import digest

_DOCUMENT = """project TEXT, layer TEXT, feature TEXT, user TEXT, document TEXT,
    form TEXT, anchoring TEXT, type_system TEXT, sha256 TEXT, received REAL, xmi BLOB,
    PRIMARY KEY (project, layer, feature, user, document)"""
_FIRST_TABLES = {
    "documents": _DOCUMENT,
    "withdrawn": _DOCUMENT,
    "type_systems": "sha256 TEXT PRIMARY KEY, xml BLOB",
    "scopes": """project TEXT, annotator TEXT, serving INTEGER DEFAULT 0,
        learned_until REAL DEFAULT 0, status TEXT DEFAULT '', PRIMARY KEY (project, annotator)""",
    "versions": """project TEXT, annotator TEXT, number INTEGER, created REAL, promoted INTEGER,
        report TEXT, PRIMARY KEY (project, annotator, number)""",
    "lessons": "sha256 TEXT, task TEXT, lesson BLOB, PRIMARY KEY (sha256, task)",
    "syllabi": """project TEXT, annotator TEXT, number INTEGER, syllabus BLOB,
        PRIMARY KEY (project, annotator, number)""",
    "rounds": """project TEXT, annotator TEXT, token TEXT, since REAL, done REAL,
        failures INTEGER, failing_since REAL, cause TEXT, PRIMARY KEY (project, annotator)""",
    "texts": """project TEXT, user TEXT, document TEXT, sha256 TEXT,
        PRIMARY KEY (project, user, document, sha256)""",
    "server": "id INTEGER PRIMARY KEY, setup BLOB",
}
_CAMPAIGNS = """
    CREATE TABLE campaigns (name TEXT PRIMARY KEY, identity TEXT, inception_id TEXT, model TEXT,
        chain_speakers INTEGER, used REAL);
    CREATE TABLE sketches (sha256 TEXT PRIMARY KEY, sketch BLOB);
    CREATE TABLE forgotten (project TEXT, sha256 TEXT, PRIMARY KEY (project, sha256));
    ALTER TABLE texts RENAME TO copies;
    ALTER TABLE copies ADD COLUMN is_stored INTEGER DEFAULT 0;
    ALTER TABLE lessons RENAME TO summaries;
    ALTER TABLE summaries RENAME COLUMN lesson TO summary;
    ALTER TABLE syllabi RENAME TO training_sets;
    ALTER TABLE training_sets RENAME COLUMN syllabus TO training_set;
    INSERT INTO campaigns SELECT project, '', project, 'auto-ancor', 0, 0 FROM (
        SELECT project FROM documents UNION SELECT project FROM withdrawn
        UNION SELECT project FROM scopes);
    INSERT OR IGNORE INTO campaigns SELECT DISTINCT project, '', project, '', 0, 0 FROM copies
"""


def _documents_and_versions(database: Connection) -> None:
    for name, columns in _FIRST_TABLES.items():
        database.execute(f"CREATE TABLE IF NOT EXISTS {name} ({columns})")
    database.execute("CREATE INDEX IF NOT EXISTS arrivals ON documents (project, user, received)")


def _campaigns(database: Connection) -> None:
    """Each project id becomes a campaign of that name, which keeps the model that it had."""
    _documents_and_versions(database)  # not every folder of version 1 has all its tables
    for statement in _CAMPAIGNS.split(";"):
        database.execute(statement)
    _note_stored_copies(database)
    _note_inheritance(database)
    for (recorded,) in database.execute("SELECT setup FROM server").fetchall():
        with suppress(ValueError):
            setup = json.loads(recorded)
            setup["model"] = "" if setup.get("other_starts") else setup.get("base", "")
            database.execute("UPDATE server SET setup = ?", (json.dumps(setup).encode(),))


def _note_stored_copies(database: Connection) -> None:
    columns = "project, user, document, xmi"
    query = f"SELECT {columns} FROM documents UNION ALL SELECT {columns} FROM withdrawn"
    for *names, xmi in database.execute(query):
        with suppress(FormatError):  # a damaged copy is noted when it is sent again
            text = parse_xmi(unpack(xmi) or "", "", CHECKED_ON_ARRIVAL).text
            sha256 = digest(text)
            database.execute(
                "INSERT OR REPLACE INTO copies VALUES (?, ?, ?, ?, 1)", (*names, sha256)
            )
            database.execute(
                "INSERT OR IGNORE INTO sketches VALUES (?, ?)", (sha256, packed_sketch(text))
            )


def _note_inheritance(database: Connection) -> None:
    """Nothing says which version went on from which, so each may have what earlier ones learned."""
    query = "SELECT rowid, project, annotator, report FROM versions WHERE promoted ORDER BY number"
    learned: dict[tuple[str, str], list[str]] = {}
    for row, project, annotator, recorded in database.execute(query).fetchall():
        with suppress(ValueError):
            report = json.loads(recorded)
            report["inherited"] = earlier = learned.get((project, annotator), [])
            learned[project, annotator] = sorted({*earlier, *report.get("learned", ())})
            database.execute(
                "UPDATE versions SET report = ? WHERE rowid = ?", (json.dumps(report), row)
            )


def _documents_without_layers(database: Connection) -> None:
    """A review's documents are Maillon's JSON, which needs no layer and no type system."""
    for table in ("documents", "withdrawn"):
        database.execute(f"ALTER TABLE {table} RENAME COLUMN xmi TO content")
        database.execute(
            f"UPDATE {table} SET form = '', layer = '', feature = '', anchoring = '', "
            "type_system = '' WHERE form = 'review'"
        )
    database.execute("DELETE FROM summaries WHERE task = 'review review review'")


def _lessons(database: Connection) -> None:
    database.execute(
        "CREATE TABLE lessons (project TEXT, user TEXT, document TEXT, work TEXT, model TEXT, "
        "lesson BLOB, PRIMARY KEY (project, user, document, model))"
    )


_STEPS: list[Callable[[Connection], None]] = [
    _documents_and_versions,
    _campaigns,
    _documents_without_layers,
    _lessons,
]
LATEST = len(_STEPS)


def version_of(database: Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def migrate(database: Connection) -> None:
    """All the missing steps, or none."""
    with database:
        database.execute("BEGIN IMMEDIATE")
        for step in _STEPS[version_of(database) :]:
            step(database)
        database.execute(f"PRAGMA user_version = {LATEST}")
