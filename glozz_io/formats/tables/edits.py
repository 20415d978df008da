"""Applying an edited table of mentions to the documents that it came from.

Every edit is applied or reported. Mentions with the same `entity` become one chain. Types, features
and doubts are taken, and an added column is a feature. A mention without a row stays as it is,
since a table may have been filtered. The other columns follow from the text, and cannot be edited.
"""

from __future__ import annotations

import re
from collections import defaultdict

from glozz_io.chains.relations import complete_relations
from glozz_io.disk.source import Source
from glozz_io.document import COREFERENCE_TYPES, Document, Mention, Scheme, set_chains
from glozz_io.formats.tables.csv_files import NUMBER_OR_DATE, meant, spelt
from glozz_io.formats.tables.edited_rows import EditedRow, edited_rows
from glozz_io.formats.tables.rows import (
    DELETE,
    FEATURE_SEPARATOR,
    SYNTAX_COLUMNS,
    Tables,
    feature_columns,
    mention_columns,
)
from glozz_io.scheme.bookkeeping import new_value
from glozz_io.scheme.usage import scheme_of
from glozz_io.text.plurals import counted

_EDITABLE = {"entity", "type", "other_features", "predicted", "doubtful", DELETE}
_YES_OR_NO = {"1": True, "true": True, "vrai": True, "0": False, "false": False, "faux": False}
_DATE = re.compile(r"\d+[/-]\d+[/-]\d+|\d+-[^\W\d]+|[^\W\d]+-\d+")
_NO = {"", "0", "false", "faux", "no", "non", "n"}
_SAME_INPUT = "Give the documents that the table was made from."


def apply_table(table: Source, documents: list[Document]) -> None:
    """Changes the documents. What it does not apply is in the table's diagnostics."""
    scheme = scheme_of(documents)
    rows = edited_rows(table, feature_columns(scheme))
    # In a table whose ids are not marked as text, a spreadsheet turns 007 into 7.
    by_id = {d.id.lstrip("0"): d for d in documents} | {d.id: d for d in documents}
    rows_of: defaultdict[str, list[EditedRow]] = defaultdict(list)
    for row in rows:
        if (name := row.cells["document"]) not in by_id:
            is_rewritten = NUMBER_OR_DATE.fullmatch(name)
            remedy = " If a spreadsheet rewrote the id, type it again." if is_rewritten else ""
            raise table.error(row.line, f'no document is called "{name}". {_SAME_INPUT}{remedy}')
        rows_of[by_id[name].id].append(row)
    for document in documents:
        _DocumentEdit(table, document, scheme).apply(rows_of[document.id], table_ends_at=rows[-1])
    if added := [name for name in rows[0].added if any(row.added[name] for row in rows)]:
        table.note(f"took the added columns as features: {', '.join(added)}")


class _DocumentEdit:
    """One document, and its rows as Maillon would write them."""

    def __init__(self, table: Source, document: Document, scheme: Scheme) -> None:
        self.table = table
        self.features = feature_columns(scheme)
        self.document = document
        self.mentions = {mention.id: mention for mention in document.mentions if mention.referring}
        self.unedited = {
            name: {column: meant(spelt(row.get(column))) for column in mention_columns(scheme)}
            for name, row in zip(self.mentions, Tables(document).mentions(scheme), strict=True)
        }

    def apply(self, rows: list[EditedRow], table_ends_at: EditedRow) -> None:
        row_of = self._matched(rows)
        self._report_missing(row_of, table_ends_at)
        for name, row in row_of.items():
            edits = {
                column: cell
                for column, cell in row.cells.items()
                if _plain(cell) != _plain(self.unedited[name].get(column, ""))
            }
            self._refuse_outdated(name, row, edits)
            self._report_fixed_columns(name, row, edits)
            self._set_features(self.mentions[name], row, edits)
        self._set_entities(row_of)

    def _matched(self, rows: list[EditedRow]) -> dict[str, EditedRow]:
        row_of: dict[str, EditedRow] = {}
        for row in rows:
            name, cells = row.cells["id"], row.cells
            if name not in self.mentions or any(
                _digits(cells.get(edge, "")) not in ("", self.unedited[name][edge])
                for edge in ("start", "end")
            ):
                message = f'{self.document.id} has no mention "{name}" at that place. {_SAME_INPUT}'
                raise self.table.error(row.line, message)
            twin = row_of.setdefault(name, row)
            if (twin.cells, twin.added) != (cells, row.added):
                message = f'the mention "{name}" is on line {twin.line} too. Keep one of the two.'
                raise self.table.error(row.line, message)
        return row_of

    def _report_missing(self, row_of: dict[str, EditedRow], last_row: EditedRow) -> None:
        names = list(self.mentions)
        missing = [name for name in names if name not in row_of]
        if not missing:
            return
        remedy = f'To remove a mention, keep its row, and write x in a new column "{DELETE}"'
        first, lack = missing[0], f"{counted(len(missing), 'mention')} of {self.document.id}"
        if list(row_of) == names[: len(row_of)] and last_row in row_of.values():
            message = f"ends before the last {lack}. If it was cut short, save it again. {remedy}."
            raise self.table.error(last_row.line, message)
        message = f'has no row for {lack}, such as "{first}": those stay as they are. {remedy}'
        self.table.leave_out(None, message)

    def _refuse_outdated(self, name: str, row: EditedRow, edits: dict[str, str]) -> None:
        """A cell that differs from the document is an edit only if the document is as it was."""
        if edits.get("checksum") and edits.keys() & {*_EDITABLE, *self.features} - {DELETE}:
            raise self.table.error(
                row.line,
                f'the mention "{name}" of {self.document.id} has changed since this table was '
                f"made, and this row would undo that. {_SAME_INPUT} Or make the table again.",
            )

    def _report_fixed_columns(self, name: str, row: EditedRow, edits: dict[str, str]) -> None:
        # `stats` runs the parser, and this does not.
        parsed = () if self.mentions[name].head else SYNTAX_COLUMNS
        for column in edits.keys() - {
            *_EDITABLE,
            *self.features,
            *parsed,
            "document",
            "start",
            "end",
            "checksum",
        }:
            if not _may_be_rewritten(self.unedited[name][column], edits[column]):
                self.table.leave_out(
                    row.line, f"the column {column} follows from the document; its edit is left out"
                )

    def _set_features(self, mention: Mention, row: EditedRow, edits: dict[str, str]) -> None:
        for column in edits.keys() & {"type", *self.features}:
            before = self.unedited[mention.id][column]
            if _is_respelt(before, edits[column]):
                after = edits.pop(column)
                message = f'a spreadsheet seems to have made "{after}" of "{before}", which stays'
                self.table.leave_out(row.line, message)
        if "type" in edits:
            mention.type = edits["type"] or None
        values = {name: edits[column] for column, name in self.features.items() if column in edits}
        if "other_features" in edits:
            values |= {name: "" for name in mention.features if name not in self.features.values()}
            values |= self._listed_features(edits["other_features"], row.line)
        values |= {name: cell for name, cell in row.added.items() if cell}
        for name, value in values.items():
            if value:
                mention.features[name] = value
            else:
                mention.features.pop(name, None)
        if "predicted" in edits:
            still = f" {_plain(edits['predicted'])} "  # A feature's name may have spaces.
            mention.predicted = {k: x for k, x in mention.predicted.items() if f" {k} " in still}
        if "doubtful" in edits:
            if (
                mark := _digits(cell := edits["doubtful"]) or cell.lower() or "0"
            ) not in _YES_OR_NO:
                raise self.table.error(row.line, f'"{cell}" is no value of doubtful. Write 1 or 0.')
            mention.doubtful = _YES_OR_NO[mark]

    def _listed_features(self, cell: str, line: int) -> dict[str, str]:
        features = {}
        for entry in filter(str.strip, cell.split(FEATURE_SEPARATOR.strip())):
            name, equals, value = map(str.strip, entry.partition("="))
            if not (name and equals):
                message = f'"{entry.strip()}" is no feature. Write NAME=value | NAME=value.'
                raise self.table.error(line, message)
            features[name] = value
        return features

    def _set_entities(self, row_of: dict[str, EditedRow]) -> None:
        document = self.document
        before = {name: cells["entity"] for name, cells in self.unedited.items()}
        labels = before | {name: row.cells["entity"] for name, row in row_of.items()}
        deleted = {
            name for name, row in row_of.items() if row.cells.get(DELETE, "").lower() not in _NO
        }
        if labels == before and not deleted:
            return
        # Two entities that have one name have different labels in the table.
        names = {before[entity.first.id]: entity.name for entity in document.entities}
        were_first = {chain[0] for chain in document.chains}
        chains: defaultdict[object, list[str]] = defaultdict(list)
        for name, label in labels.items():
            self.mentions[name].chain_unknown &= not label
            self.mentions[name].entity = names.get(label, label) if label else None
            chains[label or (name,)].append(name)
        document.mentions = [mention for mention in document.mentions if mention.id not in deleted]
        set_chains(document, chains.values())
        are_first = {chain[0] for chain in document.chains}
        for name in were_first ^ are_first:
            self.mentions[name].derive(
                "NEW", new_value(name in are_first, self.mentions[name].type)
            )
        links = (link for link in document.relations if link.type not in COREFERENCE_TYPES)
        if lost := sum(bool({link.source, link.target} & deleted) for link in links):
            self.table.note(f"removed {counted(lost, 'link')} of {document.id}'s deleted mentions")
        document.relations = complete_relations(document)


def _plain(cell: str) -> str:
    return " ".join(cell.split())


def _digits(cell: str) -> str:
    """A spreadsheet may have written 1 234,00."""
    return re.sub(r"[.,]0{1,2}$|\D", "", cell)


def _is_respelt(before: str, after: str) -> bool:
    """Whether it is the same value, as a spreadsheet writes it: 7 for 007, a date for 1/2."""
    if not _may_be_rewritten(before, after):
        return False
    if before.lower() in _YES_OR_NO:
        return _YES_OR_NO[before.lower()] == _YES_OR_NO.get(after.lower())
    return _digits(before).strip("0") == _digits(after).strip("0") or bool(_DATE.fullmatch(after))


def _may_be_rewritten(before: str, after: str) -> bool:
    """Whether a spreadsheet, and not a person, can have made the difference."""
    return all(NUMBER_OR_DATE.fullmatch(cell) for cell in (before, after)) and not (
        before.isdecimal() and _digits(after).lstrip("0") != before.lstrip("0")
    )
