"""Reading WebAnno TSV 3: a row for each token or part of one, and a column for each feature.

In a cell, `|` parts stacked annotations, `*` is an empty value, and `[7]` joins the cells of one
annotation across rows. A relation stands on its target's row. It names its source's row, and the
numbers of both ends: `6-12[13_11]`.
"""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count, pairwise

from glozz_io.disk.source import Source
from glozz_io.document import Span
from glozz_io.errors import place
from glozz_io.formats.inception.cas.structures import (
    ID,
    SENTENCE,
    SOFA,
    SOURCE,
    TARGET,
    TOKEN,
    Cas,
    PlainStructure,
)
from glozz_io.messages import N_
from glozz_io.text.offsets import Utf16, require_same_accents

_OFFSETS = re.compile(r"(\d{1,9})-(\d{1,9})", re.ASCII)
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
_NUMBERED = re.compile(r"(?P<value>(?:\\.|[^\\])*?)(?:\[(?P<number>\d+(?:_\d+)?)\])?")
_CHAIN_LINK = re.compile(r".*->(?P<chain>\d{1,9})-(?P<rank>\d{1,9})")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "b": "\b", "f": "\f"}
_LONGEST_GAP = 10_000
_SPAN_LAYER, _CHAIN_LAYER, _RELATION_LAYER = "SP", "CH", "RL"
_BASE_PREFIX = "BT_"
_UNNUMBERED = "0"


@dataclass
class _Row:
    """A token, or a part of one."""

    line: int
    cells: list[str]
    units: Span
    is_token: bool


@dataclass
class _Layer:
    """A layer as the header declares it, with the column of each feature."""

    kind: str
    name: str
    columns: dict[str, int]


@dataclass
class _Table:
    """A whole file. A sentence is its lines of text, and its rows."""

    layers: list[_Layer] = field(default_factory=list)
    columns: int = 3
    sentences: list[tuple[list[str], list[_Row]]] = field(default_factory=list)


def parse_tsv(source: Source) -> Cas:
    table = _parse(source)
    text, sentences = _text(table, source)
    rows = [row for _, rows in table.sentences for row in rows]
    builder = _StructureBuilder(rows, source)
    builder.add(SOFA, None, {"sofaString": text})
    for span in sentences:
        builder.add(SENTENCE, span, {})
    for row in rows:
        if row.is_token:
            builder.add(TOKEN, row.units, {}, row.line)
    readers = {
        _SPAN_LAYER: builder.add_spans,
        _CHAIN_LAYER: builder.add_chains,
        _RELATION_LAYER: builder.add_relations,
    }
    for layer in sorted(table.layers, key=lambda layer: layer.kind == _RELATION_LAYER):
        readers[layer.kind](layer)
    return Cas(source.name, builder.structures, source.options.limits)


class _StructureBuilder:
    """Turns the columns of each layer into the structures that XMI would have for it."""

    def __init__(self, rows: list[_Row], source: Source) -> None:
        self.rows, self.source = rows, source
        self.structures: defaultdict[str, list[PlainStructure]] = defaultdict(list)
        self._ids = map(str, count(1))
        self._addressed: dict[tuple[str, str, str], str] = {}
        """Ids, by layer, row and number."""

    def add(
        self, layer: str, span: Span | None, values: dict[str, str], line: int | None = None
    ) -> PlainStructure:
        offsets = {"begin": str(span[0]), "end": str(span[1])} if span else {}
        structure = PlainStructure({**values, **offsets, ID: next(self._ids)}, line)
        self.structures[layer].append(structure)
        return structure

    def add_spans(self, layer: _Layer) -> None:
        begun: dict[str, PlainStructure] = {}
        for row in self.rows:
            for values, number in _annotations(row, layer):
                if number in begun:
                    _extend(structure := begun[number], row)
                else:
                    structure = self.add(layer.name, row.units, values, row.line)
                if number != _UNNUMBERED:
                    begun[number] = structure
                self._addressed[layer.name, row.cells[0], number] = structure.values[ID]

    def add_chains(self, layer: _Layer) -> None:
        chains: defaultdict[int, dict[int, PlainStructure]] = defaultdict(dict)
        for row in self.rows:
            for values, _ in _annotations(row, layer):
                written = values.pop("referenceRelation", "")
                if not (link := _CHAIN_LINK.fullmatch(written)):
                    raise self.source.error(
                        row.line,
                        N_('"{written}" is no link like *->1-2. Export it again.', written=written),
                    )
                links, rank = chains[int(link["chain"])], int(link["rank"])
                if rank in links:
                    _extend(links[rank], row)
                else:
                    links[rank] = self.add(layer.name, row.units, values, row.line)
        for links in chains.values():
            ordered = [links[rank] for rank in sorted(links)]
            for earlier, later in pairwise(ordered):
                earlier.values["next"] = later.values[ID]
            chain_layer = layer.name.removesuffix("Link") + "Chain"
            self.add(chain_layer, None, {"first": ordered[0].values[ID]}, ordered[0].sourceline)

    def add_relations(self, layer: _Layer) -> None:
        base = next((name for name in layer.columns if name.startswith(_BASE_PREFIX)), "")
        attached = base.removeprefix(_BASE_PREFIX)
        for row in self.rows:
            for values, numbers in _annotations(row, layer):
                source, _, target = numbers.partition("_")
                ends = {
                    SOURCE: (attached, values.pop(base, ""), source),
                    TARGET: (attached, row.cells[0], target or _UNNUMBERED),
                }
                values |= {end: self._addressed.get(key, "0") for end, key in ends.items()}
                self.add(layer.name, row.units, values, row.line)


def _annotations(row: _Row, layer: _Layer) -> list[tuple[dict[str, str], str]]:
    """Each of the layer's annotations on this row: its feature values, and its number."""
    values: defaultdict[int, dict[str, str]] = defaultdict(dict)
    numbers: dict[int, str] = {}
    for feature, column in layer.columns.items():
        stacked = [] if row.cells[column] == "_" else _STACKED.findall(row.cells[column])
        for rank, found in enumerate(filter(None, map(_NUMBERED.fullmatch, stacked))):
            numbers[rank] = found["number"] or numbers.get(rank, _UNNUMBERED)
            if feature and found["value"] != "*":
                values[rank][feature] = _unescape(found["value"])
    return [(values[rank], number) for rank, number in numbers.items()]


def _extend(structure: PlainStructure, row: _Row) -> None:
    values = structure.values
    values["begin"] = str(min(int(values["begin"]), row.units[0]))
    values["end"] = str(max(int(values["end"]), row.units[1]))


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _CONTROLS.get(match[1], match[1]), text)


def _parse(source: Source) -> _Table:
    if "#FORMAT=WebAnno TSV 3" not in source.head:
        raise source.error(1, N_("this is not WebAnno TSV 3. Export it again in that format."))
    source.check_one_text()
    table = _Table()
    for number, line in enumerate(source.lines(), 1):
        if layer := re.match(r"#T_(SP|CH|RL)=(.*)", line):
            name, *features = layer[2].strip().split("|")
            columns = {feature: n for n, feature in enumerate(features or [""], table.columns)}
            for rank, feature in enumerate(features):
                if feature.startswith("ROLE_"):  # its targets are in the next column
                    columns = {
                        k: n for k, n in columns.items() if k not in features[rank : rank + 2]
                    }
                    source.leave_out(
                        number, N_("a link feature is left out. Export as XMI to keep it")
                    )
            table.layers.append(_Layer(layer[1], name, columns))
            table.columns += max(1, len(features))
        elif line.startswith("#Text="):
            if not table.sentences or table.sentences[-1][1]:
                table.sentences.append(([], []))
            table.sentences[-1][0].append(_unescape(line.removeprefix("#Text=")))
        elif line.strip() and not line.startswith("#"):
            cells = line.split("\t")
            offsets = _OFFSETS.fullmatch(cells[1]) if len(cells) >= table.columns else None
            if not offsets or not table.sentences:
                raise source.error(
                    number,
                    N_(
                        "expected a token with offsets and {columns} columns, under a #Text "
                        "line. If the file was cut short or edited, export it again.",
                        columns=table.columns,
                    ),
                )
            span = int(offsets[1]), int(offsets[2])
            table.sentences[-1][1].append(_Row(number, cells, span, "." not in cells[0]))
    if any(len(row.cells) < table.columns for _, rows in table.sentences for row in rows):
        raise source.error(None, N_("a layer is declared after the tokens. Export the file again."))
    return table


def _text(table: _Table, source: Source) -> tuple[str, list[Span]]:
    """Sentences at their offsets. The format does not keep what lay between them."""
    parts: list[str] = []
    bounds: list[Span] = []
    length = 0
    for lines, rows in table.sentences:
        sentence = "\n".join(lines)
        start = rows[0].units[0] if rows else length + bool(length)
        units = Utf16(sentence)
        spans = [
            (units.to_points(r.units[0] - start), units.to_points(r.units[1] - start))
            for r in rows
            if r.is_token
        ]
        require_same_accents(place(source.name, rows[0].line if rows else None), sentence, spans)
        end = start + units.length
        if rows and not (0 <= start - length < _LONGEST_GAP and rows[-1].units[1] <= end):
            raise source.error(
                rows[0].line,
                N_(
                    "the offsets of this sentence do not fit its text. If it was edited, export "
                    "it again."
                ),
            )
        parts += ["\n" * (start - length), sentence]
        bounds.append((start, end))
        length = end
    return "".join(parts), bounds
