"""The server's setup, its campaigns, and which texts each annotator has."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import astuple, replace
from itertools import count
from pathlib import Path
from sqlite3 import Connection

import msgspec

from glozz_io.text.resemblance import Sketch
from recommender.store.blobs import packed_sketch, unpacked_sketch
from recommender.store.data_folder import DataFolder
from recommender.store.records import Campaign, Copy, ServerSetup, digest

OF_COPY = "project = ? AND user = ? AND document = ?"


class CampaignTables(DataFolder):
    """They hold hashes and sketches, and no text."""

    def __init__(self, folder: Path, create: bool = True) -> None:
        super().__init__(folder, create)
        self._sketches: dict[str, Sketch] = {}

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

    def copies(self, project: str) -> list[Copy]:
        query = "SELECT user, document, sha256, is_stored FROM copies WHERE project = ?"
        return [Copy(row[0], row[1], row[2], bool(row[3])) for row in self._run(query, project)]

    def note_opened(self, project: str, user: str, document: str, text: str) -> None:
        key = project, user, document, digest(text)
        # Asking first spares each later request a lock for writing.
        if not self._run(f"SELECT 1 FROM copies WHERE {OF_COPY} AND sha256 = ?", *key):
            with self._transaction() as database:
                database.execute("INSERT OR IGNORE INTO copies VALUES (?, ?, ?, ?, 0)", key)
                add_sketch(database, text)

    def drop_document_ids(self, project: str) -> None:
        """The hashes stay, since erasing the project finds its cached states by them."""
        self._run("UPDATE OR REPLACE copies SET document = '' WHERE project = ?", project)

    def sketch(self, text_sha256: str) -> Sketch:
        if text_sha256 not in self._sketches:
            for (blob,) in self._run("SELECT sketch FROM sketches WHERE sha256 = ?", text_sha256):
                self._sketches[text_sha256] = unpacked_sketch(blob)
        return self._sketches.get(text_sha256, frozenset())

    def note_correction(self, project: str, old_text: str, new_text: str) -> None:
        """A text that was forgotten stays so, whatever words are changed in it."""
        if digest(old_text) in self.forgotten(project):
            self._run("INSERT OR IGNORE INTO forgotten VALUES (?, ?)", project, digest(new_text))

    def forgotten(self, project: str) -> set[str]:
        """The hashes of the texts, and of the documents, that are not to be stored again."""
        query = "SELECT sha256 FROM forgotten WHERE project = ?"
        return {sha256 for (sha256,) in self._run(query, project)}


def add_sketch(database: Connection, text: str) -> None:
    sha256 = digest(text)
    if not database.execute("SELECT 1 FROM sketches WHERE sha256 = ?", (sha256,)).fetchone():
        database.execute("INSERT INTO sketches VALUES (?, ?)", (sha256, packed_sketch(text)))
