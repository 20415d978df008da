"""The page of tables: two columns crossed within a search, and their plot."""

from __future__ import annotations

import io
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import product

from flask import Blueprint, Response, render_template, request, send_file

from glozz_io.formats.tables.csv_files import Row, csv_bytes
from maillon.concordance.columns import OWN, follows_from_chains, needs_parser
from maillon.concordance.crossing import (
    FEWEST_EXPECTED,
    NOTABLE_RESIDUAL,
    Crossing,
    Group,
    Grouping,
)
from maillon.concordance.hits import Concordance, Hits
from maillon.concordance.query import Condition
from maillon.web.concordance.address import Address
from maillon.web.concordance.plot import Plot
from maillon.web.concordance.searchable import Searchable
from maillon.web.concordance.shown import choices_of, ready
from maillon.web.site import linkable

MOST_ROWS, MOST_COLUMNS, MOST_PARTS = 60, 16, 12
_MOST_CELLS = 10_000
_USUAL = {"rows": "type", "columns": "relation_type", "split": ""}


@dataclass(frozen=True)
class Part:
    """The table of one group, or of all the hits."""

    group: Group | None
    table: Crossing
    rows: list[Group]
    columns: list[Group]


class Tables:
    """What the address asks for."""

    def __init__(self, concordance: Concordance, address: Address, asked: dict[str, str]) -> None:
        self.hits = hits = concordance.find(address.query)
        self.rows, self.columns = (Grouping(hits, asked[axis]) for axis in ("rows", "columns"))
        self.split = Grouping(hits, asked["split"]) if asked["split"] else None
        pairs: defaultdict[Group | None, list[tuple[Group, Group]]] = defaultdict(list)
        for number, pair in enumerate(zip(self.rows.of_hits, self.columns.of_hits, strict=True)):
            pairs[self.split.of_hits[number] if self.split else None].append(pair)
        groups = self.split.groups if self.split else list(pairs)
        self.parts = [self._part(group, Crossing(pairs[group])) for group in groups]

    def _part(self, group: Group | None, table: Crossing) -> Part:
        rows = sorted(table.rows, key=self.rows.ranks.__getitem__)
        return Part(group, table, rows, sorted(table.columns, key=self.columns.ranks.__getitem__))

    def csv(self) -> bytes:
        """A row for each cell. In a very large table, for each that has hits."""
        named = [self.split, self.rows, self.columns]
        header = list(dict.fromkeys(own.column for own in named if own))
        rows: list[Row] = []
        for part in self.parts:
            table = part.table
            is_large = len(part.rows) * len(part.columns) > _MOST_CELLS
            for cell in table.counts if is_large else product(part.rows, part.columns):
                groups = zip(named, (part.group, *cell), strict=True)
                row: Row = {own.column: group.label for own, group in groups if own and group}
                row["hits"] = table.counts[cell]
                row["share_of_row"] = table.counts[cell] / table.rows[cell[0]]
                row["expected"] = table.expected(*cell)
                row["adjusted_residual"] = table.residual(*cell)
                rows.append(row)
        return csv_bytes([*header, "hits", "share_of_row", "expected", "adjusted_residual"], rows)


def pages(searchable: Searchable) -> Blueprint:
    blueprint = Blueprint("crossing", __name__, url_prefix="/table")

    @blueprint.get("/")
    @linkable
    def page() -> str:
        address, asked = Address.of(request.args).bare(), _asked()
        needed = [*address.columns, *asked.values()]
        concordance, readiness = ready(searchable, needed)
        tables = Tables(concordance, address, asked)
        parts = tables.parts[:MOST_PARTS]
        axes = tables.rows, tables.columns, tables.split
        shown = [own.column for own in axes if own]
        return render_template(
            "concordance/crossing.html",
            address=address,
            asked=asked | dict(zip(asked, shown, strict=False)),
            readiness=readiness,
            needed=needed,
            choices=choices_of(concordance.columns),
            hits=tables.hits,
            tables=tables,
            parts=parts,
            suggested=tables.hits.cells("suggested").count(1),
            predicted=_predicted(tables.hits, shown),
            without_predicted=_without_predicted(tables.hits, shown),
            is_by_parser=needs_parser(shown),
            plot=Plot(
                [(part.group, part.table, part.rows) for part in parts], tables.columns.groups
            ),
            most_rows=MOST_ROWS,
            most_columns=MOST_COLUMNS,
            fewest_expected=FEWEST_EXPECTED,
            notable=NOTABLE_RESIDUAL,
            Condition=Condition,
        )

    @blueprint.get("/table.csv")
    def table() -> Response:
        address, asked = Address.of(request.args), _asked()
        concordance, _readiness = ready(searchable, [*address.columns, *asked.values()])
        content = io.BytesIO(Tables(concordance, address, asked).csv())
        return send_file(content, "text/csv", as_attachment=True, download_name="table.csv")

    return blueprint


def _asked() -> dict[str, str]:
    return {axis: request.args.get(axis) or usual for axis, usual in _USUAL.items()}


def _without_predicted(hits: Hits, columns: list[str]) -> list[Condition]:
    annotated = hits.concordance.columns.annotated
    own = [Condition(OWN + column, "=", "*") for column in columns if column in annotated]
    return own + [Condition("chain_suggested", "!=", "1")] * any(map(follows_from_chains, columns))


def _predicted(hits: Hits, columns: list[str]) -> int:
    """How many confirmed mentions have a model's value in one of these columns."""
    features = hits.concordance.columns.annotated
    names = [f" {features[column]} " for column in columns if column in features]
    with_chains = any(map(follows_from_chains, columns))
    marks = zip(*map(hits.cells, ("suggested", "chain_suggested", "predicted")), strict=True)
    return sum(
        count
        for (suggested, chain_suggested, listed), count in Counter(marks).items()
        if not suggested
        if (with_chains and chain_suggested) or any(name in f" {listed} " for name in names)
    )
