"""Applying an edited table of mentions to the documents that it came from.

Every edit is applied or reported. Mentions with the same `entity` become one chain. Types, features
and doubts are taken, and an added column is a feature. A mention without a row stays as it is,
since a table may have been filtered. The other columns follow from the text, and cannot be edited.
To edit a suggestion's row confirms it, and to delete it rejects it.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import replace

from glozz_io.cast.faults import has_words
from glozz_io.cast.rows import Cast, joined
from glozz_io.disk.source import Source
from glozz_io.document import COREFERENCE_TYPES, CastRow, Document, Mention, Scheme, Vote
from glozz_io.editing.draft import Draft
from glozz_io.editing.sense import check_values
from glozz_io.errors import EditError
from glozz_io.formats.tables.csv_files import NUMBER_OR_DATE, meant, spelt
from glozz_io.formats.tables.edited_rows import EditedRow, edited_rows
from glozz_io.formats.tables.rows import (
    DELETE,
    FEATURE_SEPARATOR,
    MARK_SEPARATOR,
    SYNTAX_COLUMNS,
    Tables,
    character_mark,
    feature_columns,
    mention_columns,
)
from glozz_io.scheme.usage import scheme_of
from glozz_io.text.plurals import counted

_EDITABLE = {"entity", "type", "other_features", "predicted", "doubtful"}
_SUGGESTED = {"suggested", "chain_suggested"}
_YES_OR_NO = {"1": True, "true": True, "vrai": True, "0": False, "false": False, "faux": False}
_DATE = re.compile(r"\d+[/-]\d+[/-]\d+|\d+-[^\W\d]+|[^\W\d]+-\d+")
_NO = {"", "0", "false", "faux", "no", "non", "n"}
_YES = {"x", "1", "true", "vrai", "yes", "oui", "y", "o", DELETE, "supprimer"}
_SAME_INPUT = "Give the documents that the table was made from."


def apply_table(table: Source, documents: list[Document]) -> list[tuple[Document, Counter[str]]]:
    """Each document as edited, and its changes by kind. The table's diagnostics have the rest."""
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
    edited = [
        _DocumentEdit(table, document, scheme).apply(rows_of[document.id], table_ends_at=rows[-1])
        for document in documents
    ]
    if added := [name for name in rows[0].added if any(row.added[name] for row in rows)]:
        table.note(f"took the added columns as features: {', '.join(added)}")
    return edited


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
        self.draft = Draft(document, scheme)
        self.changes = Counter[str]()

    def apply(
        self, rows: list[EditedRow], table_ends_at: EditedRow
    ) -> tuple[Document, Counter[str]]:
        row_of = self._matched(rows)
        self._report_missing(row_of, table_ends_at)
        labels, deleted = {}, []
        for name, row in row_of.items():
            edits = self._edits(row, self.unedited[name])
            self._refuse_outdated(name, row, edits)
            if self._is_deleted(row):
                deleted.append(self.mentions[name])
                continue
            self._edit_mention(self.mentions[name], row, edits)
            if "entity" in edits:
                labels[name] = edits["entity"]
        self._delete(deleted)
        self._set_entities(labels)
        if all(self.draft.mentions.get(m.id) is m for m in self.mentions.values()):
            return self.document, +self.changes
        return self.draft.finish(with_relations=bool(labels or deleted)).document, +self.changes

    def _edits(self, row: EditedRow, unedited: dict[str, str]) -> dict[str, str]:
        """The table may have had another cast, so only its checksum says what the character was."""
        edits = {
            column: cell
            for column, cell in row.cells.items()
            if _plain(cell) != _plain(unedited.get(column, ""))
            and column not in (DELETE, "character")
        }
        checksum, separator, mark = row.cells.get("checksum", "").partition(MARK_SEPARATOR)
        if checksum == unedited["checksum"].partition(MARK_SEPARATOR)[0]:
            edits.pop("checksum", None)
        character = row.cells.get("character")
        if checksum and character is not None and character_mark(character) != separator + mark:
            message = "the column character follows from entity and the cast; its edit is left out"
            self.table.leave_out(row.line, message)
        return edits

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
        if edits.get("checksum") and edits.keys() & {*_EDITABLE, *self.features}:
            raise self.table.error(
                row.line,
                f'the mention "{name}" of {self.document.id} has changed since this table was '
                f"made, and this row would undo that. {_SAME_INPUT} Or make the table again.",
            )

    def _is_deleted(self, row: EditedRow) -> bool:
        cell = row.cells.get(DELETE, "")
        if cell.lower() not in _YES | _NO:
            message = f'"{cell}" in the column {DELETE} is no yes, so the mention stays. Write x'
            self.table.leave_out(row.line, message)
        return cell.lower() in _YES

    def _edit_mention(self, old: Mention, row: EditedRow, edits: dict[str, str]) -> None:
        confirming = {column for column in _SUGGESTED if edits.get(column, "1").lower() in _NO}
        self._report_fixed_columns(old, row, {k: edits[k] for k in edits.keys() - confirming})
        values = self._changed_values(old, row, edits)
        if not (values or confirming or edits.keys() & {"entity", "predicted", "doubtful"}):
            return
        if old.has_a_models_chain:
            self.draft.confirm(old.id)
            self.draft.hint(old.spans, None)
            self.changes["confirmed"] += 1
        mention = self.draft.mentions[old.id]
        features = {name: value for name, value in (old.values() | values).items() if value}
        mention = replace(mention, type=features.pop("type", None), features=features)
        if "predicted" in edits:
            still = f" {_plain(edits['predicted'])} "  # A feature's name may have spaces.
            mention.predicted = {k: x for k, x in mention.predicted.items() if f" {k} " in still}
        if "doubtful" in edits:
            mention.doubtful = self._is_doubtful(edits["doubtful"], row.line)
        if self.document.scheme:
            try:
                check_values(self.document, self.document.scheme, old, mention)
            except EditError as error:
                raise self.table.error(row.line, str(error)) from error
        self.changes["values"] += len(values) + len(edits.keys() & {"predicted", "doubtful"})
        self.draft.put(mention)

    def _is_doubtful(self, cell: str, line: int) -> bool:
        mark = _digits(cell) or cell.lower() or "0"
        if mark not in _YES_OR_NO:
            raise self.table.error(line, f'"{cell}" is no value of doubtful. Write 1 or 0.')
        return _YES_OR_NO[mark]

    def _report_fixed_columns(self, old: Mention, row: EditedRow, edits: dict[str, str]) -> None:
        checked = {"document", "start", "end", "checksum"}
        # `stats` runs the parser, and this does not.
        parsed = () if old.is_parsed else SYNTAX_COLUMNS
        for column in edits.keys() - {*_EDITABLE, *self.features, *checked, *parsed}:
            if not _may_be_rewritten(self.unedited[old.id][column], edits[column]):
                self.table.leave_out(
                    row.line, f"the column {column} follows from the document; its edit is left out"
                )

    def _changed_values(
        self, old: Mention, row: EditedRow, edits: dict[str, str]
    ) -> dict[str, str]:
        """By feature, or under "type". An empty one is removed."""
        values = {}
        for column, name in ({"type": "type"} | self.features).items():
            before, after = self.unedited[old.id][column], edits.get(column)
            if after and _is_respelt(before, after):
                message = f'a spreadsheet seems to have made "{after}" of "{before}", which stays'
                self.table.leave_out(row.line, message)
            elif after is not None:
                values[name] = after
        if "other_features" in edits:
            values |= {name: "" for name in old.features if name not in self.features.values()}
            values |= self._listed_features(edits["other_features"], row.line)
        values |= {name: cell for name, cell in row.added.items() if cell}
        return {name: x for name, x in values.items() if x != old.values().get(name, "")}

    def _listed_features(self, cell: str, line: int) -> dict[str, str]:
        features = {}
        for entry in filter(str.strip, cell.split(FEATURE_SEPARATOR.strip())):
            name, equals, value = map(str.strip, entry.partition("="))
            if not (name and equals):
                message = f'"{entry.strip()}" is no feature. Write NAME=value | NAME=value.'
                raise self.table.error(line, message)
            features[name] = value
        return features

    def _delete(self, mentions: list[Mention]) -> None:
        for mention in mentions:
            self.draft.remove(mention.id)
            self.draft.hint(mention.spans, None)
            if mention.suggested or self.unedited[mention.id]["worked_through"] == "0":
                self.draft.reject_mention(mention.spans)
        self.changes["deleted"] = len(mentions)
        names = {mention.id for mention in mentions}
        links = (link for link in self.document.relations if link.type not in COREFERENCE_TYPES)
        if lost := sum(bool({link.source, link.target} & names) for link in links):
            owner = f"{self.document.id}'s deleted mentions"
            self.table.note(f"removed {counted(lost, 'link')} of {owner}")

    def _set_entities(self, labels: dict[str, str]) -> None:
        """`labels` has the edited cells, by mention. Two entities of one name have two labels."""
        draft, entities = self.draft, self.document.entities
        by_label = {name: entity for entity, name in draft.names.items()}
        by_label |= {self.unedited[entity.first.id]["entity"]: entity.id for entity in entities}
        wanted = set(labels.values())
        for entity in entities:
            own = {labels.get(m.id) for m in entity.mentions if m.id in draft.mentions}
            is_joined = self.unedited[entity.first.id]["entity"] in wanted
            label = own.pop() if len(own) == 1 and not is_joined else None
            if label and label not in by_label:
                by_label[label] = entity.id
                self._rename(entity.id, label)
        went_to = {}
        for name, label in labels.items():
            if label and label not in by_label:
                by_label[label] = draft.new_entity(name)
                self._rename(by_label[label], label)
            before, was_doubtful = draft.entity_of[name], draft.mentions[name].doubtful
            draft.assign(name, by_label[label] if label else None)
            draft.put(replace(draft.mentions[name], doubtful=was_doubtful))
            went_to[before] = draft.entity_of[name]
            self.changes["moved"] += went_to[before] != before
        for gone in {entity.id for entity in entities} - set(draft.entity_of.values()):
            self._rename(gone, None)
            for hint in self.document.hints:
                if hint.entity == gone:
                    draft.hint(hint.spans, went_to.get(gone))
        if old_names := {entity.name for entity in entities if entity.name} - {
            *draft.names.values()
        }:
            draft.set(votes=[v for v in self.document.votes if not _quotes(v, old_names)])
            heirs = {e.name: draft.names.get(went_to.get(e.id, e.id), "") for e in entities}
            self._rename_characters({name: heirs[name] for name in old_names})

    def _rename_characters(self, new_names: dict[str, str]) -> None:
        """A character follows the entity that bore its name, or goes if that has none left."""
        numbers, rows = Cast(self.document.cast).numbers, []
        for row in self.document.cast:
            if row.character not in new_names:
                rows.append(row)
            elif has_words(name := new_names[row.character]):
                is_only_the_name = (
                    row.wording == row.character and row.wording not in self.document.text
                )
                words = name if is_only_the_name else row.wording
                rows.append(CastRow(words, name, numbers.setdefault(name, row.number)))
        self.draft.set(cast=joined(rows))

    def _rename(self, entity: str, name: str | None) -> None:
        self.changes["names"] += self.draft.names.get(entity) != name
        self.draft.rename(entity, name)


def _quotes(vote: Vote, names: set[str]) -> bool:
    return any(name in vote.text or name in vote.values.values() for name in names)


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
