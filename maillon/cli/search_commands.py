"""`maillon find`. It imports no model, since a search must not wait for one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from shutil import get_terminal_size
from typing import Annotated

import typer

from glozz_io import UsageError
from glozz_io.disk.guard import Guard
from glozz_io.disk.source import Options
from glozz_io.formats.tables.csv_files import Row, csv_bytes
from glozz_io.text.plurals import counted
from maillon.batch.inputs import Batch, say
from maillon.cli.options import Inputs, NoModel, Overwrite, finish, reads_files
from maillon.concordance.crossing import Grouping
from maillon.concordance.examples import as_latex, as_page, as_text, example_of
from maillon.concordance.hits import Hits
from maillon.concordance.inputs import concordance_of
from maillon.concordance.query import Query
from maillon.concordance.wording import text_of

_EXAMPLES = {".tex": as_latex, ".html": as_page, ".txt": as_text}
_HIT_WIDTH = 12


@reads_files
def find(
    options: Options,
    inputs: Inputs,
    words: Annotated[
        str, typer.Option(help='Such as "il y a", "je|tu" or "maison*". Without it, mentions.')
    ] = "",
    where: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN=VALUE",
            help="A column of mentions.csv, antecedent.COLUMN, or metadata. Also != < <= > >=.",
        ),
    ] = None,
    sort: Annotated[str, typer.Option(metavar="COLUMN", help="-COLUMN turns it round.")] = "",
    group: Annotated[str, typer.Option(metavar="COLUMN", help="Count the hits by it.")] = "",
    metadata: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="CSV", help="Of documents or speakers.", show_default="a folder's metadata.csv"
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="A .csv, or examples as .tex, .html or .txt."
        ),
    ] = None,
    no_model: NoModel = False,
    overwrite: Overwrite = False,
) -> None:
    """Search for words or mentions, and show them in their context."""
    query, suffix = Query.parse(words, where or ()), output.suffix.lower() if output else ".csv"
    if suffix != ".csv" and (group or suffix not in _EXAMPLES):
        remedy = "a .csv" if group else "a .csv for a table, or .tex, .html or .txt for examples"
        raise UsageError(f"{output}: is no file that find writes. Give -o {remedy}.")
    batch, tables = Batch(inputs, options), metadata or []
    columns = [*query.columns, sort.removeprefix("-"), group]
    concordance = concordance_of(batch, columns, tables, not no_model)
    if concordance.documents:
        hits = concordance.find(query)
        if output:
            content = _counts(hits, group) if group else _file(hits, hits.order(sort), suffix)
            Guard([*batch.inputs.protected, *tables], overwrite).write({output: content})
        elif group:
            grouping = Grouping(hits, group)
            for own in grouping.groups:
                print(f"{grouping.counts[own]:8,}  {_printable(own.label) or '(none)'}")
        elif hits:
            print("\n".join(_lines(hits, hits.order(sort))))
        say(_summary(hits) + (f" Wrote {output}." if output else ""))
    finish(batch)


def _file(hits: Hits, order: Sequence[int], suffix: str) -> bytes:
    if suffix == ".csv":
        return hits.table(order)
    return _EXAMPLES[suffix]([example_of(hits[number]) for number in order]).encode()


def _counts(hits: Hits, column: str) -> bytes:
    grouping = Grouping(hits, column)
    rows: list[Row] = [
        {grouping.column: own.label, "hits": grouping.counts[own]} for own in grouping.groups
    ]
    return csv_bytes([grouping.column, "hits"], rows)


def _lines(hits: Hits, order: Sequence[int]) -> Iterator[str]:
    """A question mark follows a suggestion."""
    columns = "document", "speaker", "left", "text", "right", "suggested"
    rows = [list(map(text_of, row)) for row in zip(*map(hits.cells, columns), strict=True)]
    margin = max(len(name) + len(speaker) for name, speaker, *_ in rows) + 1
    side = max(20, (get_terminal_size((120, 0)).columns - margin - _HIT_WIDTH) // 2)
    for name, speaker, left, text, right, suggested in (rows[number] for number in order):
        marked = f"[{text}]" + "?" * (suggested == "1")
        room = max(0, side + _HIT_WIDTH - len(marked) - 4)
        source = f"{name} {speaker}"
        yield _printable(f"{source:{margin}} {left[-side:]:>{side}} {marked} {right[:room]}")


def _printable(text: str) -> str:
    """A text's control characters would be orders to the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def _summary(hits: Hits) -> str:
    found = f"{counted(len(hits), 'hit')} in {counted(hits.document_count, 'document')}"
    suggested = hits.cells("suggested").count(1)
    note = f" Only suggested by a model: {suggested:,}." if suggested else ""
    return f"{hits.query.sentence()}: {found}.{note}"
