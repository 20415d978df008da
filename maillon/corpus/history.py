"""The edits that change many mentions at once. Each is a file, so it can be undone on any day."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, get_type_hints

import msgspec
from msgspec import Raw, Struct

from glozz_io import Document, Mention, Relation
from glozz_io.editing.edit import Change, Edit
from glozz_io.editing.fitting import fitted, shifted, without_words
from glozz_io.errors import EditError
from glozz_io.messages import _
from maillon.corpus.corpus import Corpus, Entry
from maillon.corpus.document_file import State, write_durably
from maillon.corpus.text_shifts import Shift, TextShifts
from recommender.store.records import digest

FORMAT = "maillon-edit/1"
MOST_KEPT = 2000
_FOLDER = ".maillon-history"


class Description(Struct):
    """What an edit was, for a page to put into words."""

    action: str
    feature: str
    value: str
    count: int
    example: str
    """The words of the first mention that it changed."""


class _OfDocument(Struct):
    """One document's part."""

    id: str
    text: str
    """The hash of its text, by which it is still found once it has been renamed."""
    changes: Raw


class Record(Struct):
    """An edit as its file has it."""

    format: str
    number: int
    time: float
    description: Description
    documents: list[_OfDocument]
    """Their changes are those that were made last: once it is undone, those of the undoing."""
    is_undone: bool = False
    left: int = 0
    """How many records its last undoing or redoing had to leave, since they had changed."""


class History:
    """Whoever makes an edit holds `lock`, from reading the documents until it is committed."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._folder = corpus.path / _FOLDER
        self.shifts = TextShifts(self._folder)
        self.lock = corpus.cast.lock
        """The editor's steps take it too."""

    def latest(self) -> Iterator[Record]:
        """From the last one. A damaged file is passed over."""
        return filter(None, map(self.record, reversed(self._numbers())))

    def record(self, number: int) -> Record | None:
        with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
            record = msgspec.json.decode(self._path(number).read_bytes(), type=Record)
            return record if record.format == FORMAT else None
        return None

    def commit(self, description: Description, edits: Mapping[str, tuple[str, Edit]]) -> Record:
        """By document, the hash of its text and its edit. All are made, or none."""
        numbers = self._numbers()
        record = Record(FORMAT, max(numbers, default=0) + 1, time.time(), description, [])
        self._make(record, edits, lambda: self._path(record.number).unlink(missing_ok=True))
        for old in numbers[:-MOST_KEPT]:
            self._path(old).unlink(missing_ok=True)
        return record

    def set_undone(self, number: int, is_undone: bool) -> Record:
        """Undoes it, or does it again. What a person has changed since then stays as it is."""
        with self.lock:
            if (record := self.record(number)) is None:
                raise EditError(_("This edit is no longer kept, so it cannot be undone."))
            if record.is_undone == is_undone:
                return record
            edits, left = {}, 0
            for part in record.documents:
                edit = _edit_from(part.changes).inverted()
                if found := self._document_of(part):
                    entry, document, shifts = found
                    edit, own_left = _fitted_after(shifts, edit, document)
                    edits[entry.id] = digest(document.text), edit
                    left += own_left
                else:
                    left += len({c.key for c in edit.changes if c.table == "mentions"}) or 1
            if not any(edit.changes for _, edit in edits.values()):
                raise EditError(
                    _("All that this edit touched has changed since, so it was left as it is.")
                )
            turned = msgspec.structs.replace(record, is_undone=is_undone, left=left)
            self._make(turned, edits, lambda: self._write(record))
            return turned

    def _make(
        self, record: Record, edits: Mapping[str, tuple[str, Edit]], forget: Callable[[], None]
    ) -> None:
        """A new edit is recorded first, so that what a crash leaves half done can be undone."""
        record.documents = [
            _OfDocument(name, text, Raw(msgspec.json.encode(edit.changes)))
            for name, (text, edit) in edits.items()
        ]
        if not record.is_undone:
            self._write(record)
        made: list[tuple[Entry, Edit]] = []
        try:
            for name, (_text, edit) in edits.items():
                _apply(entry := self._corpus.entries[name], edit)
                made.append((entry, edit))
            if record.is_undone:
                self._write(record)
        except Exception:
            for entry, edit in made:
                _apply(entry, edit.inverted())
            forget()
            raise

    def _document_of(self, part: _OfDocument) -> tuple[Entry, Document, list[Shift]] | None:
        entries, routes = self._corpus.entries, self.shifts.since(part.text)
        for entry in [entries[part.id]] if part.id in entries else entries.values():
            if (text := digest((document := entry.file.peek().document).text)) in routes:
                return entry, document, routes[text]
        return None

    def _write(self, record: Record) -> None:
        write_durably(self._path(record.number), msgspec.json.encode(record))

    def _numbers(self) -> list[int]:
        names = (path.stem for path in self._folder.glob("*.json"))
        return sorted(int(name) for name in names if name.isdecimal())

    def _path(self, number: int) -> Path:
        return self._folder / f"{number}.json"


def _fitted_after(shifts: list[Shift], edit: Edit, document: Document) -> tuple[Edit, int]:
    reworded = 0
    for shift in shifts:
        edit, count = shifted(edit, shift.change)
        reworded += count
    edit, left = fitted(edit, document)
    gone = {word for shift in shifts for word in shift.words_gone}
    return without_words(edit, document, gone) if gone else edit, left + reworded


def _apply(entry: Entry, edit: Edit) -> None:
    def edited(state: State) -> Document:
        return edit.apply(state.document)

    was_loaded = entry.file.is_loaded
    entry.change(edited)
    if not was_loaded:
        entry.file.unload()


def _edit_from(stored: Raw) -> Edit:
    def typed(change: Change) -> Change:
        shape = _shapes()[change.key if change.table == "parts" else change.table] | None
        before, after = (msgspec.convert(value, shape) for value in (change.before, change.after))
        return change._replace(before=before, after=after)

    return Edit(list(map(typed, msgspec.json.decode(stored, type=list[Change]))))


@cache
def _shapes() -> dict[str, Any]:
    """Of the records of each table, and of the document's other parts."""
    tables = {"mentions": Mention, "entity_of": str, "names": str, "relations": Relation}
    return get_type_hints(Document, include_extras=True) | tables
