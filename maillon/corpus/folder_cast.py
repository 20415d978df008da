"""The one cast of a folder of work.

Each document's file holds its own part. A hidden record adds what no document can hold: the rows
that concern none of them, and the tables that she may have edited since.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal

import msgspec

from glozz_io.cast.proposal import ProposedRow, completed, propose_cast
from glozz_io.disk.guard import keep_copy, short_hash
from glozz_io.document import CastRow, Document
from glozz_io.files.casts import cast_table
from glozz_io.text.plurals import counted
from maillon.corpus.cast_versions import (
    Rows,
    differences,
    renumbered,
    with_files_rows,
    with_table,
)
from maillon.corpus.document_file import write_durably

_RECORD = ".maillon-cast"
_MOST_NAMED = 5


class _Record(msgspec.Struct):
    """What the hidden file holds."""

    format: Literal["maillon-cast/1"] = "maillon-cast/1"
    rows: list[CastRow] = []
    is_skipped: bool = False
    tables: dict[str, list[CastRow]] = {}
    """The last one that was given, and the last one that was downloaded."""


class FolderCast:
    """Hold its `lock` from reading its rows to changing them."""

    def __init__(self, folder: Path, documents: Callable[[], Iterable[Document]]) -> None:
        """`documents` gives those in which names are sought."""
        self.lock = threading.RLock()
        self._path = folder / _RECORD
        self._documents = documents
        self._record = _Record()
        self._found: list[ProposedRow] | None = None
        self._with_found: tuple[Rows, list[CastRow]] | None = None

    @property
    def rows(self) -> list[CastRow]:
        """Those that a person has given or checked. The list is replaced, and never changed."""
        return self._record.rows

    @property
    def revision(self) -> str:
        return short_hash(msgspec.json.encode(self.rows)) if self.rows else ""

    @property
    def awaits_checking(self) -> bool:
        return not (self.rows or self._record.is_skipped)

    def open(self, carried: Rows, incoming: Rows, table: Rows | None, notes: list[str]) -> Rows:
        """From the rows of the folder's files, of the inputs, and of `--cast`.

        Returns the cast as it was without that table.
        """
        self._record = self._read(notes)
        found = with_files_rows(self.rows, carried, incoming if table is None else ())
        before = rows = renumbered([(row.wording, row.character) for row in found], found)
        tables = self._record.tables
        if table is not None:
            rows = with_table(before, table, tables.values())
            tables = tables | {"given": list(table)}
            if replaced := differences(before, rows):
                notes.append(f"--cast changes or deletes {_listed(replaced, 'was')}")
            if kept := differences(rows, table):
                notes.append(
                    f"--cast does not have {_listed(kept, 'is')}. Those stay. Press N in the "
                    "editor to change them, or to download the whole table"
                )
        self._keep(rows=rows, tables=tables)
        return before

    def proposal(self) -> list[ProposedRow]:
        """Her rows, and then the other frequent names of the whole corpus."""
        with self.lock:
            if self._found is None:
                self._found = propose_cast(self._documents(), declared=())
            return completed(self.rows, self._found)

    def with_found(self) -> list[CastRow]:
        """The proposal, as a cast. It is the same list for as long as her rows are."""
        with self.lock:
            known, earlier = self._with_found or (None, [])
            if known is not self.rows:
                pairs = [(row.wording, row.character) for row in self.proposal()]
                earlier = renumbered(pairs, [*self.rows, *earlier])
                self._with_found = self.rows, earlier
            return earlier

    def forget_found(self) -> None:
        """A text has been corrected, and may have other names."""
        with self.lock:
            self._found = None
            self._with_found = (), self._with_found[1] if self._with_found else []

    def numbered(self, pairs: Sequence[tuple[str, str]]) -> list[CastRow]:
        """These wordings and characters as its next rows, in which no colour changes."""
        earlier, listed = self.with_found(), {words for words, _ in pairs}
        proposed = completed([CastRow(*pair) for pair in pairs], self._found or [])
        rows = renumbered([(row.wording, row.character) for row in proposed], earlier)
        return [row for row in rows if row.wording in listed]

    def replace_rows(self, rows: list[CastRow]) -> None:
        self._keep(rows=rows)

    def skip(self) -> None:
        self._keep(is_skipped=True)

    def table(self) -> bytes:
        """As `maillon cast` writes it."""
        with self.lock:
            self._keep(tables=self._record.tables | {"downloaded": self.with_found()})
            ranks = {row.wording: rank for rank, row in enumerate(self.with_found())}
            return cast_table(sorted(self.proposal(), key=lambda row: ranks.get(row.wording, 0)))

    def _keep(self, **changes: object) -> None:
        with self.lock:
            record = msgspec.structs.replace(self._record, **changes)
            if record != self._record:
                write_durably(self._path, msgspec.json.encode(record))
                self._record = record

    def _read(self, notes: list[str]) -> _Record:
        if not self._path.is_file():
            return _Record()
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=_Record)
        except (msgspec.DecodeError, UnicodeDecodeError):
            notes.append(
                f"{self._path}: is damaged, or comes from a later release. The cast is taken from "
                f"the documents, and that file is now {keep_copy(self._path).name}"
            )
            self._path.unlink()
            return _Record()


def _listed(rows: Rows, verb: str) -> str:
    listed = [f"« {row.wording} » {verb} {row.character or 'left open'}" for row in rows]
    named = ", ".join(listed[:_MOST_NAMED]) + ", …" * (len(rows) > _MOST_NAMED)
    return f"{counted(len(rows), 'row')} of the folder's cast: {named}"
