"""The cast of a published corpus, with its names replaced alike in every document."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace

from glozz_io import Document
from glozz_io.cast.casting import character_by_entity
from glozz_io.cast.rows import rows_for
from glozz_io.cast.wordings import Wording, wording_of
from glozz_io.document import CastRow
from glozz_io.editing.draft import Draft
from maillon.publishing.search import Search


class PublicCast:
    """Two people may both become X. They stay two characters, and the wording X is nobody's."""

    def __init__(self, documents: list[Document], search: Search) -> None:
        self._wordings: dict[str, str] = {}
        names: dict[str, str] = {}
        numbers: dict[str, int] = {}
        for document in documents:
            search.begin(document)
            for row in document.cast:
                if row.wording not in self._wordings:
                    self._wordings[row.wording] = search.wording(row.wording)
                if row.character and row.character not in names:
                    names[row.character] = search.wording(row.character, is_identifier=True)
                    numbers[row.character] = row.number
        self.names = _told_apart(names, numbers)
        """By each character's old name."""
        self._bearers: defaultdict[Wording, set[str]] = defaultdict(set)
        for row in (row for document in documents for row in document.cast):
            self._bearers[wording_of(self._wordings[row.wording])].add(row.character)

    def with_telling_names(self, document: Document) -> Document:
        """An entity takes its character's name where its wordings will no longer say who it is."""
        losers = {row.character for row in document.cast if self._is_ambiguous(row)} - {""}
        if not losers:
            return document
        draft = Draft(document)
        for entity, character in character_by_entity(document, document.cast).items():
            if character in losers:
                draft.rename(entity, character)
        return draft.finish().document

    def rows(self, original: Document, published: Document) -> list[CastRow]:
        rows: dict[Wording, CastRow] = {}
        for old in original.cast:
            new = CastRow(
                self._wordings[old.wording], self.names.get(old.character, ""), old.number
            )
            if self._is_ambiguous(old):
                rows[wording_of(new.wording)] = CastRow(new.wording)
                new = replace(new, wording=new.character)
            if new.wording:
                rows.setdefault(wording_of(new.wording), new)
        return rows_for(published, list(rows.values()))

    def _is_ambiguous(self, row: CastRow) -> bool:
        return len(self._bearers[wording_of(self._wordings[row.wording])]) > 1


def _told_apart(names: dict[str, str], numbers: dict[str, int]) -> dict[str, str]:
    counts = Counter(map(wording_of, names.values()))
    return {
        old: f"{new} ({numbers[old]})" if counts[wording_of(new)] > 1 else new
        for old, new in names.items()
    }
