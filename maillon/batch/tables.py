"""Scores as tables for a terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Sequence
from shutil import get_terminal_size
from typing import Any

from glozz_io.pages.report import NOT_APPLICABLE, Section

_METRICS = {
    "mentions": "Mentions",
    "muc": "MUC",
    "bcub": "B³",
    "ceafm": "CEAF-m",
    "ceafe": "CEAF-e",
    "blanc": "BLANC",
    "lea": "LEA",
}
_WIDEST = 240
"""No row of scores is wrapped, whatever the terminal's width, so that a script can read it."""
_SCREEN = 80


def print_table(
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    text_columns: int = 1,
    width: int = _WIDEST,
) -> None:
    """The first columns hold text, and the others numbers."""
    from rich.console import Console
    from rich.table import Column, Table

    columns = (
        Column(title, justify="left" if n < text_columns else "right", overflow="fold")
        for n, title in enumerate(header)
    )
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    Console(width=width, markup=False, emoji=False, highlight=False).print(table)


def print_paragraph(text: str) -> None:
    print(textwrap.fill(text, _SCREEN))


def print_section(section: Section) -> None:
    print(f"\n{section.title}")
    print_paragraph(section.legend)
    print_table(section.header, section.rows, width=max(_SCREEN, get_terminal_size().columns))


def percent(share: float | None) -> str:
    return NOT_APPLICABLE if share is None else f"{100 * share:.2f}"


def print_scores(title: str, scores: dict[str, Any], with_mentions: bool = True) -> None:
    """`scores` is what `score --json` prints."""
    rows = [
        [name, *map(percent, scores[metric].values())]
        for metric, name in _METRICS.items()
        if with_mentions or metric != "mentions"
    ]
    rows.append(["CoNLL", "", "", percent(scores["conll"])])
    rows.append(["Ten longest chains", *map(percent, scores["longest_chains"].values())])
    print_table([title, "Precision", "Recall", "F1"], rows)
