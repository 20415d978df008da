"""Finding a table's header, and its columns of speakers, words and times.

A title decides where Maillon knows it. Otherwise, all that the column holds does.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, permutations, zip_longest
from statistics import median

from glozz_io.formats.tables.sheets import FIRST_ROWS, is_total
from glozz_io.formats.tables.timing import end_in, time_in
from glozz_io.formats.tables.titles import Role, plain, role_of, says_turns
from glozz_io.formats.tables.workbooks import Rows
from glozz_io.text.turns.names import LONGEST, Likeness, is_reply, likeness

_FIGURES = re.compile(r"(?=.*\d)[\d\W_]+|\d{4}-\d\d-\d\dT\S+|\d+ ?h ?\d*|.*\d:\d\d ?[AP]M")
"""Numbers, dates and times."""
_WHOLE_MINUTES = re.compile(r"\d+:\d\d:00")
_QUALTRICS_ID = '{"ImportId"'
_SENTENCE = re.compile(r"\w\w\s?[.?!…][\s»\"”)]*$")
_RECORDING = re.compile(r".+\.(?:eaf|wav|mp[34]|trs|textgrid|cha)", re.IGNORECASE)
_SAMPLE = 300
_FEWEST_WORDS = 3
"""On average, in a column of speech that has no punctuation."""
_FEW_ROWS = 3
_ROUNDING = 0.02
_LONGEST_MEAN_TURN = 80
_SHORTEST_IN_MILLISECONDS = 200
_MOST_SECONDS_A_WORD = 5
_NO_SPEECH = {*Role} - {Role.WORDS, Role.ANSWER, Role.NOTES}


@dataclass(eq=False)
class Column:
    rank: int
    title: str
    cells: list[str]
    """One for each row under the header."""

    @cached_property
    def role(self) -> Role | None:
        """A column called "dialogue" or "entretien" either names each one, or holds it."""
        role = role_of(self.title)
        holds_it = role is Role.RECORDING and not self.comes_back and self.mostly(_SENTENCE.search)
        return Role.WORDS if holds_it else role

    @cached_property
    def filled(self) -> list[str]:
        return list(filter(None, self.cells))

    @property
    def label(self) -> str:
        """What `--tier` calls it."""
        return " ".join(self.title.split()) or str(self.rank + 1)

    def mostly(self, holds: Callable[[str], object]) -> bool:
        sample = self.filled[:: 1 + len(self.filled) // _SAMPLE]
        return 2 * sum(bool(holds(cell)) for cell in sample) > len(sample)

    @cached_property
    def is_text(self) -> bool:
        return bool(self.filled) and not self.mostly(_is_figures) and not self.names_files

    @cached_property
    def names_files(self) -> bool:
        return self.mostly(_RECORDING.fullmatch)

    @cached_property
    def words_per_cell(self) -> float:
        return sum(len(cell.split()) for cell in self.filled) / max(1, len(self.filled))

    @cached_property
    def is_wordy(self) -> bool:
        """Unlike names, codes, or the few answers that a closed question offers."""
        is_long = self.words_per_cell >= _FEWEST_WORDS and not self.mostly(_is_proper)
        is_list = len(self.filled) > _FEW_ROWS * len(set(self.filled))
        return self.is_text and not is_list and (is_long or self.mostly(_SENTENCE.search))

    @property
    def comes_back(self) -> bool:
        """Whether its values do, as the speakers of a dialogue."""
        return 4 * len(set(self.filled)) <= 3 * len(self.filled)

    @cached_property
    def times(self) -> list[float | None]:
        return list(map(time_in, self.cells))

    @property
    def is_clock(self) -> bool:
        return self.mostly(lambda cell: ":" in cell and time_in(cell) is not None)

    @property
    def is_whole_numbers(self) -> bool:
        return all(map(str.isdecimal, self.filled))

    @property
    def grows(self) -> bool:
        known = [time for time in self.times if time is not None]
        return 2 * sum(a < b for a, b in pairwise(known)) >= len(known) - 1


class Table:
    """Its `rows` are those under the header, if it has one."""

    def __init__(self, rows: Rows) -> None:
        rows = _with_one_header(rows)
        rank, self.is_header_sure = _header_rank(rows)
        self.above, self.header = rows[: rank or 0], [] if rank is None else rows[rank][1]
        below = rows if rank is None else rows[rank + 1 :]
        # The header may come again on each page.
        self.rows = [row for row in below if row[1] != self.header and not is_total(row[1])]
        self.columns = _columns(self.header, self.rows)

    def titled(self, *roles: Role) -> list[Column]:
        return [column for column in self.columns if column.filled and column.role in roles]

    @cached_property
    def words(self) -> list[Column]:
        """Each column that could hold the words, from the longest."""
        texts = [c for c in self.columns if c.is_text and c.role not in _NO_SPEECH]
        named = [c for c in texts if c.role in (Role.WORDS, Role.ANSWER)]
        likely = [c for c in texts if c.is_wordy and c.role is None]
        found = [c for c in named if c.is_wordy or not likely] + likely
        found = found or [c for c in texts if c.is_wordy]
        if not found and self.columns[1:]:  # all the turns are short
            found = sorted(texts, key=lambda column: column.words_per_cell)[-1:]
            found = texts[-1:] if found and found[0].mostly(_is_proper) else found
        return sorted(found or texts, key=lambda column: -column.words_per_cell)

    @cached_property
    def speakers(self) -> Column | None:
        """The likeliest column, which may yet be the authors of separate texts."""
        if titled := self.titled(Role.SPEAKER) or self.titled(Role.PERSON):
            return next((c for c in titled if c.comes_back), titled[0])
        last = max((column.rank for column in self.words), default=0)
        names = [
            column
            for column in self.columns
            if column.role is None and column not in self.words and column.is_text
            if column.mostly(_is_name) and (column.rank < last or column.comes_back)
        ]
        several = [c for c in names if len(set(c.filled)) > 1]
        return next(iter([c for c in several if c.comes_back] or several or names), None)

    @cached_property
    def recordings(self) -> Column | None:
        named = (column for column in self.columns if column.names_files)
        return next(iter([*self.titled(Role.RECORDING), *named]), None)

    @property
    def is_transcript(self) -> bool:
        """Otherwise each row is a text of its own."""
        if self.titled(Role.SPEAKER):
            return True
        if self.titled(Role.ANSWER) or any(c.title.endswith("?") for c in self.words):
            return False
        if self.time_columns:
            return self.speakers is not None or not self.titled(Role.VARIABLE)
        if self.speakers is None:
            return self._has_a_column_for_each_speaker()
        if any(says_turns(column.title) for column in self.columns):
            return True
        if not self.header:
            names = self.speakers.filled
            return len(set(names)) < len(names) or len(names) <= _FEW_ROWS
        return self.speakers.comes_back and not self._has_signs_of_separate_texts()

    def _has_a_column_for_each_speaker(self) -> bool:
        rows = zip(*(column.cells for column in self.words), strict=True)
        take_turns = len(self.words) > 1 and all(sum(map(bool, cells)) <= 1 for cells in rows)
        return take_turns and not self.titled(Role.VARIABLE) and all(c.title for c in self.words)

    def _has_signs_of_separate_texts(self) -> bool:
        """An author can come back too, in a table of articles or of posts."""
        has_own_ids = any(not _counts_rows(column) for column in self.titled(Role.ID))
        is_long = any(column.words_per_cell > _LONGEST_MEAN_TURN for column in self.words)
        is_unnamed = self.speakers is not None and self.speakers.role is None
        return has_own_ids or is_long or (is_unnamed and bool(self.titled(Role.VARIABLE)))

    @cached_property
    def time_columns(self) -> list[Column]:
        """The starts, and then the ends or the durations. ELAN can give each in several forms."""
        timed = [c for c in self.columns if c.mostly(lambda cell: time_in(cell) is not None)]
        if starts := [c for c in timed if c.role in (Role.START, Role.TIME)]:
            ends = [c for role in (Role.END, Role.DURATION) for c in timed if c.role is role]
            ends += [c for c in starts[1:] if plain(c.title).endswith("out")]  # "TC In", "TC Out"
            return [starts[0], *ends[:1]]
        timed = [column for column in timed if column.role is None]
        if clocks := [column for column in timed if column.is_clock]:
            timed = clocks
        elif decimals := [column for column in timed if not column.is_whole_numbers]:
            timed = [c for c in timed if c in decimals or not _counts_rows(c)]
        else:
            timed = [column for column in timed if not _counts_rows(column)]
        for start, end, duration in permutations(timed[:3], 3):
            if _add_up(start, duration, end) and start.grows:
                return [start, end]
        if len(timed) > 1 and timed[1].grows and _comes_before_start(*timed[:2]):
            return [timed[1], timed[0]]
        if len(timed) > 1 and _is_never_later(*timed[:2]):
            return timed[:2] if clocks or timed[0].grows else []
        is_lone_number = bool(timed) and timed[0].is_whole_numbers
        return timed[:2] if timed and timed[0].grows and not is_lone_number else []

    def times(self) -> list[tuple[float | None, float | None]]:
        """Of each row, in seconds."""
        if not self.time_columns:
            return [(None, None)] * len(self.rows)
        first, *others = self.time_columns
        ends = others[0].times if others else map(end_in, first.cells)
        pairs = list(zip(first.times, ends, strict=True))
        if others and (
            others[0].role is Role.DURATION
            or (others[0].role is None and not _holds_ends(others[0], first))
        ):
            pairs = [(a, None if a is None or b is None else round(a + b, 6)) for a, b in pairs]
        known = sorted({time for pair in pairs for time in pair if time is not None})
        steps = [b - a for a, b in pairwise(known)] or known
        is_long = first.is_whole_numbers and median(steps) >= _SHORTEST_IN_MILLISECONDS
        unit = 1000 if is_long else 60 if self.has_minutes_as_hours else 1
        return [(start and start / unit, end and end / unit) for start, end in pairs]

    @cached_property
    def has_minutes_as_hours(self) -> bool:
        """A spreadsheet turns 1:05 into 01:05:00. Nobody speaks as slowly as that would mean."""
        cells = [cell for column in self.time_columns for cell in column.filled]
        if len(cells) < _FEW_ROWS or not all(map(_WHOLE_MINUTES.fullmatch, cells)):
            return False
        starts = [time for time in self.time_columns[0].times if time is not None]
        words = sum(column.words_per_cell * len(column.filled) for column in self.words)
        return max(starts) - min(starts) > _MOST_SECONDS_A_WORD * words


def speaker_in(cell: str) -> str:
    return " ".join(cell.split()).rstrip(" :")


def _columns(header: list[str], rows: Rows) -> list[Column]:
    columns = zip_longest(header, *(cells for _, cells in rows), fillvalue="")
    return [Column(rank, title, cells) for rank, (title, *cells) in enumerate(columns)]


def _with_one_header(rows: Rows) -> Rows:
    """Qualtrics has three: the questions' codes, their wordings, and ids of its own."""
    for rank, (_, cells) in enumerate(rows[:3]):
        if rank and cells[0].startswith(_QUALTRICS_ID):
            return [rows[0], *rows[rank + 1 :]]
    return rows


def _header_rank(rows: Rows) -> tuple[int | None, bool]:
    """And whether its titles prove it."""
    top = [cells for _, cells in rows[:FIRST_ROWS]]
    known = [sum(role_of(cell) is not None for cell in cells) for cells in top]
    filled = [sum(map(bool, cells)) for cells in top]
    for rank in sorted(range(len(top)), key=lambda rank: -known[rank]):
        if known[rank] > 1 and not any(map(_is_figures, top[rank])):
            return rank, True
    usual = sorted(filled)[len(filled) // 2] if filled else 0
    rank = next((n for n, count in enumerate(filled) if count >= min(usual, 2)), 0)
    if not top or any(map(_is_figures, top[rank])):
        return None, True
    columns = [c for c in _columns(top[rank], rows[rank + 1 :]) if c.title and c.filled]
    if any(column.title in column.filled for column in columns):
        return None, True
    if known[rank] or any(column.mostly(_is_figures) for column in columns):
        return rank, True
    is_each_wordy = len(columns) > 1 and all(column.is_wordy for column in columns)
    is_apart = (is_each_wordy or any(column.comes_back for column in columns)) and all(
        _is_name(column.title) and not is_reply(column.title) for column in columns
    )
    is_question = len(columns) == 1 and columns[0].title.endswith("?")
    return (rank, False) if is_apart or is_question else (None, True)


def _comes_before_start(first: Column, second: Column) -> bool:
    """Whether it holds the ends or the durations, and the second the starts."""
    if _are_start_and_end(first, second):
        return False
    is_duration = _reach(first) < _reach(second) and not first.is_whole_numbers
    return is_duration or _are_start_and_end(second, first)


def _holds_ends(column: Column, starts: Column) -> bool:
    return _is_never_later(starts, column) or _are_start_and_end(starts, column)


def _are_start_and_end(first: Column, second: Column) -> bool:
    """Ends move on with their starts, unlike durations. A few may be mistyped."""
    pairs = zip(first.times, second.times, strict=True)
    gaps = [b - a for a, b in pairs if a is not None and b is not None]
    is_later = _FEW_ROWS * sum(gap < 0 for gap in gaps) <= sum(gap > 0 for gap in gaps)
    shorter, longer = sorted([_reach(first), _reach(second)])
    return is_later and (len(gaps) < _FEW_ROWS or _FEW_ROWS * shorter >= longer)


def _reach(column: Column) -> float:
    known = [time for time in column.times if time is not None]
    return max(known, default=0) - min(known, default=0)


def _is_never_later(first: Column, second: Column) -> bool:
    pairs = zip(first.times, second.times, strict=True)
    return all(a <= b for a, b in pairs if a is not None and b is not None)


def _add_up(first: Column, second: Column, total: Column) -> bool:
    rows = zip(first.times, second.times, total.times, strict=True)
    return all(abs((a or 0) + (b or 0) - (c or 0)) < _ROUNDING for a, b, c in rows)


def _counts_rows(column: Column) -> bool:
    known = [time for time in column.times if time is not None]
    return column.is_whole_numbers and 2 * sum(b - a == 1 for a, b in pairwise(known)) >= len(known)


def _is_figures(cell: str) -> bool:
    return len(cell) <= LONGEST and (bool(_FIGURES.fullmatch(cell)) or time_in(cell) is not None)


def _is_proper(cell: str) -> bool:
    return _is_name(cell) and likeness(speaker_in(cell)) >= Likeness.PROPER


def _is_name(cell: str) -> bool:
    is_sentence = cell[-1] in ".?!" and len(cell) > len("J.-P.")
    is_short = len(cell) <= LONGEST and bool(plain(cell))
    return is_short and not is_sentence and likeness(speaker_in(cell)) >= Likeness.SHORT
