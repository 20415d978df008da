"""The page that `maillon stats` writes: plots and tables, each with its legend."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from glozz_io.document import Scheme
from glozz_io.formats.tables.csv_files import Cell, Row
from glozz_io.formats.tables.rows import feature_columns
from glozz_io.pages.report import NOT_APPLICABLE, Section, report_page
from maillon.campaign.statistics.bins import Bin
from maillon.campaign.statistics.metadata import person_of

_GROUPS_ABREAST = 4
_TERMS = (
    "Words include punctuation. Mentions exclude expletives. A chain has two mentions or more. "
    "A link is a relation other than coreference, such as bridging."
)
_FIGURES = (
    "Densities are over the counted words. Distances are to the mention before, in the same "
    "chain. Percentages are of mentions."
)
_DISTANCES = {
    "words": "The words between a mention and the one before it in its chain.",
    "sentences": "0 is the same sentence as the mention before it in its chain, and 1 the next.",
    "paragraphs": "Likewise. In a dialogue, a paragraph is a speaker's turn.",
}
_BY_THE_PARSER = "As Maillon's parser has it, which is sometimes wrong."
_SHOWN_OF_A_DOCUMENT = (
    "words counted_words speakers mentions chains singletons expletives longest_chain links"
)


def figure_page(
    scope: str,
    figures: Row,
    scheme: Scheme,
    tables: dict[str, list[Row]],
    characters: Iterable[Section],
) -> bytes:
    """`figures` are those of the whole corpus."""
    columns = ["document", *_SHOWN_OF_A_DOCUMENT.split()]
    documents = [[_spelt(row[name]) for name in columns] for row in tables["documents"]]
    sections = [
        Section("In all", _FIGURES, rows=[[_title(k), _spelt(x)] for k, x in figures.items()]),
        *characters,
        *contrasts(tables["groups"]),
        *_of_chains(tables["chains"], tables["sequences"]),
        *_of_mentions(tables["mentions"], scheme),
        Section(
            "Documents",
            "documents.csv has their densities too.",
            [*map(_title, columns)],
            documents,
        ),
    ]
    return report_page("The corpus", f"{scope} {_TERMS}", sections)


def contrasts(groups: list[Row]) -> Iterator[Section]:
    """A few groups side by side in each table, so that it fits a screen."""
    for criterion, own in groupby(groups, lambda row: row["by"]):
        rows = list(own)
        names = [
            name for name in {k: 0 for row in rows for k in row} if name not in ("by", "group")
        ]
        for start in range(0, len(rows), _GROUPS_ABREAST):
            shown = rows[start : start + _GROUPS_ABREAST]
            lines = [[_title(n), *(_spelt(row.get(n, 0.0)) for row in shown)] for n in names]
            title = f"By {criterion}" + ", continued" * bool(start)
            yield Section(title, _FIGURES, ["", *(str(row["group"]) for row in shown)], lines)


def _of_chains(chains: list[Row], sequences: list[Row]) -> Iterator[Section]:
    yield _binned("Chains, by length", "The number of their mentions.", chains, "length")
    extent = "The words from the start of the first mention to the end of the last."
    yield _binned("Chains, by extent", extent, chains, "extent_in_words")
    for title, length, column in (
        ("Two mentions in a row", 2, "count"),
        ("The first three mentions of a chain", 3, "opening_a_chain"),
    ):
        own = {str(r["sequence"]): int(r[column] or 0) for r in sequences if r["length"] == length}
        legend = "The categories that follow each other in a chain. sequences.csv has them all."
        yield Section.of_commonest(title, legend, Counter(own).elements())


def _of_mentions(mentions: list[Row], scheme: Scheme) -> Iterator[Section]:
    for unit, legend in _DISTANCES.items():
        yield _binned(f"Mentions, by distance in {unit}", legend, mentions, f"distance_in_{unit}")
    annotated = "Those that have a value. What a model filled in is counted apart."
    closed = {c: name for c, name in feature_columns(scheme).items() if scheme.features[name]}
    plots = {"type": annotated} | dict.fromkeys(closed, annotated)
    plots |= dict.fromkeys(("category", "function"), _BY_THE_PARSER)
    plots |= {
        "relation_type": "How each is tied to its chain. A first mention has no such relation.",
        "link_type": "Those that have a link of another kind, such as bridging.",
    }
    for column, legend in plots.items():
        name = closed.get(column, column)
        values = (
            f"{row[column]}" + " (predicted)" * (f" {name} " in f" {row['predicted']} ")
            for row in mentions
            if row.get(column)
        )
        yield Section.of_commonest(f"Mentions, by {column.removesuffix('_type')}", legend, values)
    dislocated = (str(row["category"]) for row in mentions if row.get("dislocated"))
    yield Section.of_commonest("Dislocated mentions, by category", _BY_THE_PARSER, dislocated)
    said = (row for row in mentions if row.get("speaker"))
    people = (person_of(str(row["document"]), str(row["speaker"])) for row in said)
    yield Section.of_commonest("Mentions, by speaker", "Who says them, and where.", people)


def _binned(title: str, legend: str, rows: list[Row], column: str) -> Section:
    values = (row.get(column) for row in rows)
    counts = Counter(Bin.of(x) for x in values if isinstance(x, int))
    return Section(title, legend, bars={own.name: counts[own] for own in sorted(counts)})


def _title(column: str) -> str:
    return column.replace("percent_", "% ").replace("_", " ").capitalize()


def _spelt(cell: Cell) -> str:
    if cell is None or isinstance(cell, str):
        return NOT_APPLICABLE if cell is None else cell
    return f"{cell:,}" if isinstance(cell, int) else f"{cell:,.1f}"
