"""What is known of documents and of their speakers, such as a genre or an age."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from glozz_io.disk.source import Source
from glozz_io.formats.tables.csv_files import NO_VALUE, csv_bytes, csv_rows
from glozz_io.formats.tables.sheets import too_many_cells
from glozz_io.formats.tables.titles import plain
from glozz_io.formats.tables.workbooks import Rows
from glozz_io.messages import N_
from maillon.campaign.statistics.groups import (
    KEY_TITLES,
    NO_GROUP,
    DocumentNames,
    Groups,
    groups_in_table,
    refuse_twin_columns,
)

FILE = "metadata.csv"
"""In a folder of documents, it is read without being asked for."""
PERSON = "person"
"""The variable that says who a speaker is, where one speaks in several documents."""
_SPEAKER_TITLES = "speaker|locuteur|locutrice|loc"
Subject = tuple[str, str]
"""A document and a speaker. An empty one stands for all of them."""
Speakers = Mapping[str, Collection[str]]
"""By document."""
SpeakerGroups = dict[str, dict[Subject, str]]
"""By variable, the group of each speaker of each document."""


def person_of(document: str, speaker: str) -> str:
    """The LOC1 of two interviews are two people."""
    return f"{speaker} ({document})"


@dataclass
class Metadata:
    """What is said of a speaker comes before what is said of their document."""

    rows: dict[Subject, dict[str, str]] = field(default_factory=dict)
    """The values, by variable."""

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows.values() for name in row))

    @property
    def variables(self) -> list[str]:
        return [name for name in self.columns if name != PERSON]

    def value(self, variable: str, document: str, speaker: str) -> str | None:
        for subject in ((document, speaker), ("", speaker), (document, "")):
            if found := self.rows.get(subject, {}).get(variable):
                return found
        return person_of(document, speaker) if variable == PERSON and speaker else None

    def is_of_speakers(self, variable: str) -> bool:
        return any(speaker and row.get(variable) for (_, speaker), row in self.rows.items())

    def groups_of_documents(self, documents: Collection[str]) -> Groups:
        return {
            variable: {name: self.value(variable, name, "") or NO_GROUP for name in documents}
            for variable in self.variables
            if not self.is_of_speakers(variable)
        }

    def groups_of_speakers(self, speakers: Speakers) -> SpeakerGroups:
        subjects = [(name, speaker) for name, own in speakers.items() for speaker in own]
        return {
            variable: {own: self.value(variable, *own) or NO_GROUP for own in subjects}
            for variable in filter(self.is_of_speakers, self.variables)
        }

    def add(self, other: Metadata) -> None:
        """Its values replace these."""
        for subject, row in other.rows.items():
            own = self.rows.setdefault(subject, {})
            own |= {name: value or own.get(name, "") for name, value in row.items()}

    def table(self) -> bytes:
        rows = ({**row, "document": d, "speaker": s} for (d, s), row in self.rows.items())
        return csv_bytes(["document", "speaker", *self.columns], rows)


def read_metadata(table: Source, file_of: dict[str, Path], speakers: Speakers) -> Metadata:
    """A table of documents, or of speakers too if it has a column that names some."""
    (line, header), *rows = csv_rows(table, f"{KEY_TITLES}|{_SPEAKER_TITLES}") or [(1, [])]
    labels = {plain(speaker) for own in speakers.values() for speaker in own}
    for rank, title in enumerate(header):
        cells = {plain(own[rank]) for _, own in rows if own[rank:]}
        is_ours = header[:2] == ["document", "speaker"]
        if re.fullmatch(_SPEAKER_TITLES, plain(title)) and (is_ours or cells & labels):
            refuse_twin_columns(table, line, header)
            return _of_speakers(table, header, title, rows, DocumentNames(file_of), speakers)
    groups = groups_in_table(table, file_of)
    return Metadata(
        {
            (name, ""): {v: "" if of[name] == NO_GROUP else of[name] for v, of in groups.items()}
            for name in file_of
        }
    )


def _of_speakers(
    table: Source, header: list[str], title: str, rows: Rows, names: DocumentNames, known: Speakers
) -> Metadata:
    key = next((own for own in header if re.fullmatch(KEY_TITLES, plain(own))), "")
    variables = [own for own in header if own not in ("", key, title)]
    found = Metadata()
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise table.error(line, too_many_cells(len(cells), len(header)))
        row = dict(zip_longest(header, cells[: len(header)], fillvalue=""))
        name, label = row[key] if key else "", row[title]
        values = {variable_named(v): "" if row[v] in NO_VALUE else row[v] for v in variables}
        subjects = _subjects(names.documents(name) if name else None, label, known)
        if not subjects and any(values.values()):
            both = " ".join(filter(None, (name, label)))
            table.leave_out(line, N_("“{name}” is no document or speaker here", name=both))
        for subject in subjects or [(name, label)]:
            if found.rows.setdefault(subject, values) != values:
                message = N_("“{name}” has two rows that differ. Keep one.", name=label or name)
                raise table.error(line, message)
    return found


def _subjects(documents: set[str] | None, label: str, known: Speakers) -> list[Subject]:
    """As they are spelt in the documents. None is all the documents."""
    if not label:
        return [(name, "") for name in sorted(documents or ())]
    alike = (
        ("" if documents is None else name, speaker)
        for name in sorted(known if documents is None else documents)
        for speaker in known[name]
        if speaker == label or (label not in known[name] and plain(speaker) == plain(label))
    )
    return list(dict.fromkeys(alike))


def variable_named(title: str) -> str:
    return PERSON if plain(title) in (PERSON, "personne") else title
