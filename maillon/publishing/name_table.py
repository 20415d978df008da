"""Reading the table of names that a person has filled in."""

from __future__ import annotations

import re
from collections.abc import Iterator

from glozz_io.disk.source import Source
from glozz_io.formats.tables.csv_files import NO_VALUE, csv_rows, refuse_rows_above
from glozz_io.messages import N_
from maillon.publishing.name_finder import NameFinder, Verdict
from maillon.publishing.spelling import as_typed, letters

KINDS = "speaker", "name", "e-mail", "telephone", "id", "label", "cast", "feature"
"""What the column "kind" says of a row."""


def read_names(source: Source) -> dict[str, str]:
    """Each name's replacement. One that is its own replacement is to be kept."""
    (line, header), *rows = csv_rows(source, heading="replacement") or [(1, [])]
    columns = [name.lower() for name in header]
    if (columns.count("name"), columns.count("replacement")) != (1, 1):
        raise source.error(
            line,
            'needs the columns "name" and "replacement", once each. '
            'Start from the table that "maillon names" writes.',
        )
    refuse_rows_above(source, "replacement")
    table: dict[str, str] = {}
    lines: dict[str, int] = {}
    for line, cells in rows:
        if fault := _fault(columns, cells):
            raise source.error(line, fault)
        row = {key: " ".join(cell.split()) for key, cell in zip(columns, cells, strict=False)}
        name, replacement = row["name"], row["replacement"]
        if not replacement or replacement in NO_VALUE:
            continue
        if table.get(name, replacement).lower() != replacement.lower():
            message = f'"{name}" has another replacement on line {lines[name]}. Keep one.'
            raise source.error(line, message)
        table[name] = replacement
        lines[name] = line
    for name, twin in _twins(table):
        message = f'"{name}" has another replacement on line {lines[twin]}. Keep one.'
        raise source.error(lines[name], message)
    for name, message in _unfit_replacements(table):
        raise source.error(lines[name], message)
    return table


def fault_of(table: dict[str, str]) -> str | None:
    """For one that does not come from a file."""
    for name, replacement in table.items():
        if not letters(name):
            return N_('"{replacement}" replaces no name. Write the name.', replacement=replacement)
    for name, twin in _twins(table):
        return N_(
            '"{name}" and "{twin}" are one name. Give them one replacement.', name=name, twin=twin
        )
    return next((message for _name, message in _unfit_replacements(table)), None)


def _twins(table: dict[str, str]) -> Iterator[tuple[str, str]]:
    """While "Pierre" goes, "pierre" may be kept, but they cannot become different people."""
    firsts: dict[str, str] = {}
    for name, replacement in table.items():
        twin = name if replacement == name else firsts.setdefault(as_typed(name).lower(), name)
        if table[twin].lower() != replacement.lower():
            yield name, twin


def _unfit_replacements(table: dict[str, str]) -> Iterator[tuple[str, str]]:
    finder = NameFinder(table)
    for name, replacement in table.items():
        for hit in finder.hits(replacement):
            if hit.verdict is Verdict.NAME:
                yield (
                    name,
                    N_(
                        '"{replacement}" holds "{name}", which has to go. Choose another.',
                        replacement=replacement,
                        name=hit.name,
                    ),
                )


def _fault(columns: list[str], cells: list[str]) -> str | None:
    """Why a row cannot be read. To skip it would publish the name that it was meant to hide."""
    row = dict(zip(columns, cells, strict=False))
    name, replacement = row.get("name", ""), row.get("replacement", "")
    is_alone = sum(map(bool, cells)) == 1
    if not {"name", "replacement"} <= row.keys() or (is_alone and re.search("[,;\t]", name)):
        return (
            f'"{name or cells[0]}" is not a name and a replacement in two cells. '
            "Separate them as the header does."
        )
    if "\n" in name + replacement:
        return "a cell runs over several lines. Give each name one line, and close its quotes."
    strays = [cell for rank, cell in enumerate(cells) if cell and not any(columns[rank : rank + 1])]
    if not replacement and not set(re.findall(r"[\w-]+", row.get("kind", ""))) <= set(KINDS):
        strays.append(row["kind"])
    if strays:
        return f'"{strays[0]}" is in the wrong column. Put a replacement under "replacement".'
    if replacement and not letters(name):
        return f'"{replacement}" replaces no name. Write the name.'
    return None
