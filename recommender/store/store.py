"""The data folder's database as a whole, and erasing, which reaches all of its tables."""

from __future__ import annotations

from collections.abc import Collection

from recommender.errors import StoreError
from recommender.store.campaigns import OF_COPY, CampaignTables
from recommender.store.data_folder import is_lack_of_room
from recommender.store.documents import DOCUMENT_TABLES, DocumentTables, sweep
from recommender.store.lessons import LessonTables
from recommender.store.records import Copy, Scope, Version
from recommender.store.versions import LAST_ROUND, OF_SCOPE, Statement, VersionTables, version_row

_SCOPE_TABLES = ("scopes", "versions", "training_sets", "rounds")


class Store(CampaignTables, DocumentTables, LessonTables, VersionTables):
    """Each method is one transaction."""

    def erase_copies(self, project: str, copies: Collection[Copy], hashes: Collection[str]) -> None:
        """Whatever has one of these `hashes` is not stored again. The project learns anew."""
        statements: list[Statement] = [
            (f"DELETE FROM {table} WHERE {OF_COPY}", (project, copy.user, copy.document))
            for table in (*DOCUMENT_TABLES, "copies", "lessons")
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
        statements = [version_row(scope, version) for version in versions]
        statements += [
            (f"DELETE FROM training_sets WHERE {OF_SCOPE} AND number = ?", (*scope.key, v.number))
            for v in versions
            if not self.model_folder(scope, v.number).exists()
        ]
        statements.append(
            (f"UPDATE scopes SET serving = ? WHERE {OF_SCOPE}", (serving, *scope.key))
        )
        self._erase(statements)

    def erase_scope(self, scope: Scope) -> None:
        self._erase([(f"DELETE FROM {t} WHERE {OF_SCOPE}", scope.key) for t in _SCOPE_TABLES])

    def erase_project(self, project: str) -> None:
        tables = (*DOCUMENT_TABLES, *_SCOPE_TABLES, "copies", "lessons", "forgotten")
        statements = [f"DELETE FROM {table} WHERE project = ?" for table in tables]
        statements.append("DELETE FROM campaigns WHERE name = ?")
        self._erase([(statement, (project,)) for statement in statements])

    def _erase(self, statements: list[Statement]) -> None:
        """It gives the space back, on a full disk too."""

        def erase(journal: str) -> None:
            with self._transaction(journal) as database:
                for statement, values in statements:
                    database.execute(statement, values)
                sweep(database)
                database.commit()
                database.execute("VACUUM")

        try:
            erase("DELETE")
        except StoreError as error:
            if not is_lack_of_room(error):
                raise
            erase("MEMORY")  # less safe against a power cut, but it needs no room
