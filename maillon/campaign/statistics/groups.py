"""`stats --by`: which group each document is in."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path

from glozz_io import Document
from glozz_io.disk.partners import PARTNER_FOLDERS
from glozz_io.disk.source import Source
from glozz_io.files.document_ids import folded
from glozz_io.formats.tables.csv_files import NO_VALUE, as_a_value, csv_rows
from glozz_io.formats.tables.sheets import too_many_cells
from glozz_io.formats.tables.titles import plain, usual_spellings
from glozz_io.formats.tables.workbooks import Rows
from glozz_io.messages import N_
from glozz_io.text.plurals import counted

Groups = dict[str, dict[str, str]]
"""By criterion, such as a column of metadata, the group of each document."""
NO_GROUP = "(none)"
KEY_TITLES = "documents?|doc|id|identifiant|fichiers?|files?|filename"


def folder_of(file: Path, subfolder: Path) -> str:
    """The first folder on its way down from the input, or else the one that it lies in."""
    below = subfolder.parts
    above = (folder.name for folder in file.absolute().parents)
    return next(name for name in (*below, *above) if name not in PARTNER_FOLDERS)


def groups_in_metadata(documents: list[Document]) -> Groups:
    """By each variable that a document has, such as a column of its survey."""
    names = usual_spellings(name for document in documents for name in document.metadata)
    rows = {d.id: {names[name]: value for name, value in d.metadata.items()} for d in documents}
    return _grouped(rows, names.values())


def groups_in_table(table: Source, file_of: dict[str, Path]) -> Groups:
    """For these documents. Those that it lacks are in the table's diagnostics."""
    (line, header), *rows = csv_rows(table, heading=KEY_TITLES) or [(1, [])]
    if sum(map(bool, header)) < 2 or not rows:
        raise table.error(line, "needs a column of documents, one of groups, and their headings.")
    refuse_twin_columns(table, line, header)
    names = DocumentNames(file_of)
    key = max(range(len(header)), key=lambda rank: _merit(rank, header[rank], rows, names))
    if names.documents(header[key]):
        raise table.error(line, N_('has no header. Add a first row, such as "document;genre".'))
    found: dict[str, dict[str, str]] = {}
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise table.error(line, too_many_cells(len(cells), len(header)))
        row = dict(zip_longest(header, cells[: len(header)], fillvalue=""))
        name = row.pop(header[key])
        for document in names.documents(name):
            earlier = found.setdefault(document, row)
            if list(map(plain, earlier.values())) != list(map(plain, row.values())):
                raise table.error(line, f'"{name}" has two rows that differ. Keep one.')
    if not found:
        example = next(iter(file_of))
        raise table.error(None, f'names none of the documents. Use their ids, such as "{example}".')
    if missing := [name for name in file_of if name not in found]:
        lack = counted(len(missing), "document")
        table.leave_out(None, f'has no row for {lack}, such as "{missing[0]}"')
    criteria = (title for title in header if title and title != header[key])
    return _grouped({name: found.get(name, {}) for name in file_of}, criteria)


def refuse_twin_columns(table: Source, line: int, header: list[str]) -> None:
    for title, count in Counter(map(plain, filter(None, header))).items():
        if count > 1:
            message = N_('has two columns "{title}". Rename or remove one.', title=title)
            raise table.error(line, message)


def _merit(rank: int, title: str, rows: Rows, names: DocumentNames) -> tuple[bool, bool, int]:
    """As the column of documents."""
    named = {name for _, cells in rows if cells[rank:] for name in names.documents(cells[rank])}
    is_titled = bool(named and re.fullmatch(KEY_TITLES, plain(title)))
    return plain(title) == "document", is_titled, len(named)


class DocumentNames:
    """What a table may call each document: its id, its file, or its row's own id in that file."""

    def __init__(self, file_of: dict[str, Path]) -> None:
        self._ids = {folded(name): name for name in file_of}
        self._others: defaultdict[str, set[str]] = defaultdict(set)
        self._respelt: defaultdict[str, set[str]] = defaultdict(set)
        for name, file in file_of.items():
            own = name.rpartition(f"{file.stem}-")[2]
            for other in (file.name, file.stem, own):
                self._others[folded(other)].add(name)
            for other in (name, own):
                self._respelt[as_a_value(other)].add(name)

    def documents(self, cell: str) -> set[str]:
        if (name := folded(cell)) in self._ids:
            return {self._ids[name]}
        alike = self._respelt.get(as_a_value(cell), set())
        return self._others.get(name) or (alike if len(alike) == 1 else set())


def _grouped(rows: dict[str, dict[str, str]], criteria: Iterable[str]) -> Groups:
    groups = {}
    for criterion in dict.fromkeys(criteria):
        values = {name: " ".join(row.get(criterion, "").split()) for name, row in rows.items()}
        usual = usual_spellings(value for value in values.values() if value not in NO_VALUE)
        groups[criterion] = {name: usual.get(value) or NO_GROUP for name, value in values.items()}
    return groups
