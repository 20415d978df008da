"""Reading a table of turns as a transcript, and a table of texts as a document for each row."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.errors import FormatError
from glozz_io.formats import plain_text
from glozz_io.formats.speech.cues import Cue, as_sentences, document_of
from glozz_io.formats.speech.tier import Tier
from glozz_io.formats.speech.tiers import speech_of
from glozz_io.formats.tables.columns import Column, Table, speaker_in
from glozz_io.formats.tables.csv_files import NO_VALUE, meant
from glozz_io.formats.tables.sheets import is_workbook, sheets_of, too_many_cells
from glozz_io.formats.tables.titles import Role, plain, role_of, usual_spellings
from glozz_io.messages import N_
from glozz_io.text.segmentation import utterances_of
from glozz_io.text.turns.dialogue import said_in

_SPREADSHEET_ERROR = re.compile(r"#(?:NAME\?|NOM ?\?|VALUE!|VALEUR!|REF!|ERROR!)|Err ?:5\d\d")
_WHISPERS_HEADER = ["start", "end", "text"]
_TWO_CELLS = re.compile(r'\t|[;,]"?\d+[:.,]\d[\d:.,]*"?[;,]\S|^\d+:\d[\d:.,]*;\S')
_OFFSETS = re.compile(r"""\[\s*(?:[\[(]\d+,\s*\d+\b|\{.*["']start(?:_offset)?["']\s*:)""")
_LONGEST_HEADER = 4000
_TITLED_LINE = re.compile(r"[\w\"].{0,200}[\t;,]")


def read(source: Source) -> list[Document]:
    tables = tables_in(source)
    for table in tables.values():
        if purpose := _other_purpose(table):
            raise source.error(None, purpose)
        for line in (line for line, cells in table.rows if any(map(_OFFSETS.match, cells))):
            raise source.error(line, N_("has annotations in a cell. Export them as JSON lines."))
    # Beside the sheets that were typed in, a workbook has one of speakers, or of explanations.
    taken = {name: table for name, table in tables.items() if _is_plainly_text(table)}
    taken = {name: table for name, table in taken.items() if _has_columns(table)} or taken
    if len(taken) > 1 and any(table.is_transcript for table in taken.values()):
        taken = {name: table for name, table in taken.items() if not _is_legend(table)}
    taken = taken or {name: table for name, table in tables.items() if table.words}
    if not taken:
        raise source.error(None, N_("has no column of words. Is this the right table?"))
    if others := [name for name in tables if name not in taken]:
        message = N_("sheets with no text to annotate are left out: {names}", names=_quoted(others))
        source.leave_out(None, message)
    documents = []
    for name, table in taken.items():
        stem = f"{source.stem}-{name}" if len(taken) > 1 else source.stem
        documents += _TableReader(table, source, stem).documents()
    return documents


def tables_in(source: Source) -> dict[str, Table]:
    return {name: Table(rows) for name, rows in sheets_of(source, role_of).items()}


def holds_documents(source: Source, neighbours: set[str]) -> bool:
    """In a folder, most tables only describe the files beside them, which have these names."""

    def describes_files(table: Table) -> bool:
        keys = [*table.columns[:1], *table.titled(Role.ID, Role.RECORDING)]
        has_words = table.titled(Role.WORDS, Role.ANSWER)
        return not has_words and any(plain(x) in neighbours for key in keys for x in key.filled)

    return any(
        _is_plainly_text(table) and not _other_purpose(table) and not describes_files(table)
        for table in tables_in(source).values()
    )


def is_table_in_text(source: Source) -> bool:
    """Whether a .txt file has a header, or columns that plain text would take for words."""
    lines = [line.strip() for line in source.head.splitlines() if line.strip()]
    has_cells = 2 * sum(bool(_TWO_CELLS.search(line)) for line in lines) > len(lines)
    if not has_cells and not any(map(_TITLED_LINE.match, lines[:2])):
        return False
    try:
        first_lines = source.text[:_LONGEST_HEADER].strip().splitlines()[:2]
        if not has_cells and not any(map(_is_header, first_lines)):
            return False
        table = tables_in(source).get("")
    except FormatError:
        return False
    if table is None or not table.words:
        return False
    if sum(column.role is not None for column in table.columns) > 1:
        return True
    text = "\n".join("\t".join(cells) for _, cells in table.rows[: len(lines)])
    has_strays = any("\t" in text[line.start : line.end] for line in utterances_of(text))
    if table.is_transcript:
        lacks_tabs = has_cells and "\t" not in source.head  # plain text knows no other separator
        return has_strays or lacks_tabs or bool(table.header) or _is_by_tier(table)
    return sum(2 * len(column.filled) > len(table.rows) for column in table.columns) > 2


def _is_header(line: str) -> bool:
    cells = re.split("[;,]", line) if _TITLED_LINE.match(line) else ()
    return sum(role_of(cell.strip('" ')) is not None for cell in cells) > 1


def _other_purpose(table: Table) -> str | None:
    purposes = {
        ("wording", "character"): N_("is a cast, and no document. Give it to --cast."),
        ("name", "replacement"): N_("is a list of names, and no document. Give it to --names."),
        ("document", "entity"): N_("is a table of mentions, and no document. Give it to --apply."),
        ("annotated_by",): N_("is a table of figures, and no document."),
    }
    top = [table.header, *(cells for line, cells in (*table.above, *table.rows[:3]))]
    for titles in ({plain(cell) for cell in cells[:100]} for cells in top):
        for needed, purpose in purposes.items():
            if titles.issuperset(needed):
                return purpose
    return None


def _is_plainly_text(table: Table) -> bool:
    return any(c.is_wordy or c.role in (Role.WORDS, Role.ANSWER) for c in table.words) or (
        bool(table.words and table.time_columns) and table.is_transcript
    )


def _has_columns(table: Table) -> bool:
    return len(table.columns) > 1 or table.words[0].role is not None


def _is_legend(table: Table) -> bool:
    has_answers = any(column.title.endswith("?") for column in table.words)
    return not (table.is_transcript or has_answers or table.titled(Role.WORDS, Role.ANSWER))


def _is_by_tier(table: Table) -> bool:
    """As ELAN exports it: one tier after the other, whether of speech or not."""
    tiers = table.speakers
    is_first = tiers is not None and tiers.rank == 0 and plain(tiers.title) in ("", "tier")
    return is_first and len(table.time_columns) == 2


def _quoted(names: list[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


class _TableReader:
    def __init__(self, table: Table, source: Source, stem: str) -> None:
        self.table, self.source, self.stem = table, source, stem
        self._check_widths()
        self.words = self._words()

    def documents(self) -> list[Document]:
        table = self.table
        self._check_rows()
        is_guess = not (table.titled(Role.SPEAKER) or table.time_columns)
        if table.is_transcript and (self.source.options.speakers or not is_guess):
            return list(self._transcripts())
        return self._texts()

    def _words(self) -> list[Column]:
        table, asked = self.table, set(map(plain, self.source.options.tiers))
        chosen = [c for c in table.columns if asked & {plain(c.label), str(c.rank + 1)}]
        if asked and not chosen and not _is_by_tier(table):
            labels = _quoted([column.label for column in table.columns if column.is_text])
            message = N_("has no such column. Give --tier one of: {columns}.", columns=labels)
            raise self.source.error(None, message)
        if not chosen and table.words[1:]:
            labels = _quoted([c.label for c in table.columns if c in table.words])
            message = N_(
                "several columns could hold the words: {columns}. Give --tier for each to read.",
                columns=labels,
            )
            raise self.source.error(None, message)
        table.words = chosen or table.words
        return table.words

    def _check_widths(self) -> None:
        table, source = self.table, self.source
        widths = sorted(len(cells) for _, cells in table.rows)
        width = len(table.header) or widths[len(widths) // 2]
        for line, cells in table.rows:
            if any(cells[width:]) and not is_workbook(source):
                raise source.error(line, too_many_cells(len(cells), width))

    def _check_times(self) -> None:
        table, source = self.table, self.source
        if table.has_minutes_as_hours:
            message = N_(
                'took times such as "{cell}" for minutes and seconds, which a spreadsheet rewrote',
                cell=table.time_columns[0].filled[-1],
            )
            source.note(message)
        for column in dict.fromkeys([*table.time_columns, *table.titled(Role.START, Role.END)]):
            rows = zip(table.rows, column.cells, column.times, strict=True)
            for (line, _), cell, time in rows:
                if time is None and cell[:1].isdigit():
                    message = N_(
                        'times such as "{cell}" are left out. Write them as 1:05, or in seconds',
                        cell=cell[:30],
                    )
                    source.leave_out(line, message)
                    return

    def _check_rows(self) -> None:
        table, source = self.table, self.source
        if table.above:
            line, cells = table.above[0]
            example = next(filter(None, cells))[:30]
            message = N_('what stands above the header is left out: "{words}"', words=example)
            source.leave_out(line, message)
        if not table.is_header_sure:
            titles = _quoted(list(filter(None, table.header)))
            message = N_("took its first row for a header, and left it out: {row}", row=titles)
            source.leave_out(None, message)
        for line, cells in table.rows:
            if lost := next(filter(_SPREADSHEET_ERROR.fullmatch, cells), None):
                message = N_(
                    'a cell is "{value}": the spreadsheet took it for a formula. '
                    "Type it again, after an apostrophe",
                    value=lost,
                )
                source.leave_out(line, message)

    def _said(self, column: Column, row: int) -> str:
        cell = column.cells[row]
        return "" if cell in NO_VALUE or _SPREADSHEET_ERROR.fullmatch(cell) else meant(cell)

    def _transcripts(self) -> Iterator[Document]:
        table, source = self.table, self.source
        recordings = table.recordings if table.recordings and table.recordings.comes_back else None
        taken = [*self.words, table.speakers, recordings]
        others = [column for column in table.columns if column not in taken and column.is_text]
        if left := [column.label for column in others if column.is_wordy]:
            message = N_(
                "columns that are no speech are left out: {columns}", columns=_quoted(left)
            )
            source.leave_out(None, message)
        self._check_times()
        by_recording: defaultdict[str, list[tuple[int, Cue]]] = defaultdict(list)
        recording = ""
        for row, cue in self._cues():
            recording = (recordings and recordings.cells[row]) or recording
            by_recording[recording].append((row, cue))
        if not _is_by_tier(table):
            source.note(self._choices())
        for recording, numbered in (by_recording or {"": []}).items():
            rows, cues = [row for row, cue in numbered], [cue for row, cue in numbered]
            cues = self._speech_among_tiers(numbered) if _is_by_tier(table) else _in_order(cues)
            if source.options.speakers and not any(cue.speaker for cue in cues):
                cues = _with_names_from_words(cues)
            if table.header == _WHISPERS_HEADER:
                cues = as_sentences(cues)
            for cue in () if source.options.speakers else cues:
                cue.speaker = None
            document = document_of(cues, source)
            document.id = f"{self.stem}-{recording}" if len(by_recording) > 1 else self.stem
            for column in table.titled(Role.VARIABLE):
                if len(values := {column.cells[row] for row in rows} - {""}) == 1:
                    document.metadata[column.label] = values.pop()
            yield document

    def _cues(self) -> Iterator[tuple[int, Cue]]:
        """A speaker's name may stand only on the first of their rows."""
        table, speaker, wordless = self.table, None, []
        names = list(map(speaker_in, table.speakers.cells)) if table.speakers else []
        usual = usual_spellings(names)
        for row, (start, end) in enumerate(table.times()):
            line, cells = table.rows[row]
            said = [(column, text) for column in self.words if (text := self._said(column, row))]
            speaker = usual[names[row]] if names and names[row] else speaker
            if not said and (sum(map(bool, cells)) == 1 or len(cells) <= self.words[0].rank):
                wordless.append((line, max(cells, key=len)))
            for column, text in said:
                is_theirs = table.speakers is None and len(self.words) > 1
                yield row, Cue(text, column.label if is_theirs else speaker, start, end)
        for line, cell in wordless[:1]:
            message = N_(
                'rows with no words are left out ({count}), such as "{cell}"',
                count=len(wordless),
                cell=cell[:30],
            )
            self.source.leave_out(line, message)

    def _speech_among_tiers(self, numbered: list[tuple[int, Cue]]) -> list[Cue]:
        second = self.table.columns[1]
        tiers: dict[str, Tier] = {}
        for row, cue in numbered:
            name = cue.speaker or "default"
            participant = second.cells[row] if second.is_text else None
            tiers.setdefault(name, Tier(name, [], participant or None)).cues.append(cue)
        return speech_of(list(tiers.values()), self.source)[0]

    def _choices(self) -> str:
        speakers, words = self.table.speakers, _quoted([column.label for column in self.words])
        if speakers is None:
            return N_("took the words from column {words}. --tier chooses", words=words)
        if speakers.role is Role.SPEAKER or self.table.time_columns:
            return N_(
                'took the words from column {words}, and the speakers from "{names}". '
                "--tier chooses",
                words=words,
                names=speakers.label,
            )
        return N_(
            'took the words from column {words}, and the speakers from "{names}". '
            "If each row is a text of its own, give --no-speakers",
            words=words,
            names=speakers.label,
        )

    def _texts(self) -> list[Document]:
        table, source = self.table, self.source
        words = sorted(self.words, key=lambda column: column.rank)
        others = [column for column in table.columns if column not in words and column.filled]
        ids = next((c for c in table.titled(Role.ID) if len(set(c.filled)) == len(c.cells)), None)
        documents = []
        for row in range(len(table.rows)):
            if text := "\n".join(filter(None, (self._said(column, row) for column in words))):
                documents.append(document := plain_text.document_of(text, source))
                document.id = f"{self.stem}-{meant(ids.cells[row]) if ids else row + 1}"
                cells = ((column.label, self._said(column, row)) for column in others)
                document.metadata = {label: value for label, value in cells if value}
                document.metadata = document.metadata or {"row": str(table.rows[row][0])}
        if not documents:
            raise source.error(None, N_("has no words in that column. Give --tier another."))
        source.note(
            N_(
                "took a document from each row that has words in column {words}: {taken} of "
                '{rows}. If the rows are turns, give them a column called "speaker"',
                words=_quoted([column.label for column in words]),
                taken=len(documents),
                rows=len(table.rows),
            )
        )
        return documents


def _with_names_from_words(cues: list[Cue]) -> list[Cue]:
    """Without a column of speakers, a cell may begin with "Zoé :"."""
    lines = [" ".join(cue.text.split()) for cue in cues]
    turns = list(said_in(lines))
    if not any(turn.speaker for turn in turns):
        return cues
    return [
        replace(cues[turn.line], text=lines[turn.line][turn.start : turn.end], speaker=turn.speaker)
        for turn in turns
    ]


def _in_order(cues: list[Cue]) -> list[Cue]:
    """A table may be sorted by speaker. If it is not, a time that goes back is a slip."""
    runs = [speaker for speaker, run in groupby(cue.speaker for cue in cues)]
    is_by_speaker = len(runs) == len(set(runs)) and all(cue.start is not None for cue in cues)
    return sorted(cues, key=lambda cue: cue.start or 0) if is_by_speaker else cues
