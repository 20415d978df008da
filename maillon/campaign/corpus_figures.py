"""`maillon stats`: a corpus in figures, in tables, and in a page of plots."""

from __future__ import annotations

import json
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

from glozz_io import MaillonError
from glozz_io.disk.guard import Guard
from glozz_io.formats.tables.csv_files import Cell, csv_bytes
from glozz_io.formats.tables.rows import CHAIN_COLUMNS, DOCUMENT_COLUMNS, MENTION_COLUMNS, Tables
from glozz_io.pages.report import Section, report_page
from maillon.batch.inputs import Batch, say
from maillon.batch.tables import print_table

_TOTALS = ("words", "mentions", "chains", "singletons", "expletives")
_BINS = (0, 1, 2, 3, 4, 5, 10, 20, 50, 100, 500)


def report_figures(
    batch: Batch, output: Path | None, as_json: bool, overwrite: bool, use_model: bool
) -> None:
    mentions: list[list[Cell]] = []
    chains: list[list[Cell]] = []
    documents: list[list[Cell]] = []
    sums: Counter[str] = Counter()
    for document in batch.distinct_documents():
        if output and use_model:
            from model.engines.parsing import fill_in_syntax

            fill_in_syntax(document)
        tables = Tables(document)
        documents.append([tables.document.id, *(counts := tables.totals())])
        sums.update(dict(zip(DOCUMENT_COLUMNS[1:], counts, strict=True)))
        if output:
            mentions += tables.mentions()
            chains += tables.chain_rows()
    if not documents:
        raise MaillonError(f"{batch.paths[0]}: no document was read. Check the path.")
    totals = {"documents": len(documents)} | {name: sums[name] for name in _TOTALS}
    if as_json:
        print(json.dumps(totals))
    else:
        print_table(
            [name.capitalize() for name in totals], [[f"{n:,}" for n in totals.values()]], 0
        )
    if output:
        summary = ", ".join(f"{name}: {count:,}" for name, count in totals.items()).capitalize()
        files = {
            "mentions.csv": csv_bytes(MENTION_COLUMNS, mentions),
            "chains.csv": csv_bytes(CHAIN_COLUMNS, chains),
            "documents.csv": csv_bytes(DOCUMENT_COLUMNS, documents),
            "index.html": report_page("The corpus", summary, _plots(mentions, chains, documents)),
        }
        Guard(batch.inputs.protected, overwrite).write(
            {output / name: data for name, data in files.items()}
        )
        say(f"Wrote {', '.join(files)} to {output}.")


def _plots(
    mentions: list[list[Cell]], chains: list[list[Cell]], documents: list[list[Cell]]
) -> list[Section]:
    def of_mentions(name: str) -> list[Cell]:
        rank = MENTION_COLUMNS.index(name)
        return [row[rank] for row in mentions]

    def told_apart(name: str) -> list[Cell]:
        pairs = zip(of_mentions(name), of_mentions("predicted"), strict=True)
        return [f"{x} (predicted)" if name in str(filled).split() else x for x, filled in pairs]

    def of_chains(name: str) -> list[Cell]:
        return [row[CHAIN_COLUMNS.index(name)] for row in chains]

    return [
        Section("Chains, by their number of mentions", bars=_binned(of_chains("length"))),
        Section(
            "Chains, by the words that they extend over", bars=_binned(of_chains("extent_in_words"))
        ),
        Section(
            "Mentions, by the words since their antecedent",
            bars=_binned(of_mentions("distance_in_words")),
        ),
        *(
            Section(f"Mentions, by {name}", bars=_commonest(told_apart(name)))
            for name in ("type", "EN", "DEF", "speaker")
        ),
        Section(
            "Documents",
            [name.replace("_", " ") for name in DOCUMENT_COLUMNS],
            [list(map(str, row)) for row in documents],
        ),
    ]


def _binned(values: Iterable[Cell]) -> dict[str, int]:
    counts = Counter(bisect_right(_BINS, x) - 1 for x in values if isinstance(x, int))
    names = [str(a) if b == a + 1 else f"{a} to {b - 1}" for a, b in pairwise(_BINS)]
    names.append(f"{_BINS[-1]} or more")
    return {names[rank]: counts[rank] for rank in sorted(counts)}


def _commonest(values: Iterable[Cell]) -> dict[str, int]:
    return dict(Counter(str(value) for value in values if value).most_common(12))
