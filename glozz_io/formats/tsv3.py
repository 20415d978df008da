"""Reading WebAnno TSV 3: chain layers, or a span layer with an `entity` feature."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field

from glozz_io.building import AnnotationBuilder
from glozz_io.document import Document, Mention, Span, Utterance, unannotated
from glozz_io.offsets import RECOMPOSED, Utf16, form_counted
from glozz_io.source import Source

_OFFSETS = re.compile(r"(\d{1,9})-(\d{1,9})", re.ASCII)
_VALUES = re.compile(r"(?:\\.|[^|\\])+")
_NUMBERED = re.compile(r"((?:\\.|[^\\])*?)(?:\[(\d+)\])?")
_LINK = re.compile(r".*->(\d+)-(\d+)")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "b": "\b", "f": "\f"}
_LONGEST_GAP = 10_000


@dataclass
class _Row:
    line: int
    cells: list[str]
    units: Span
    is_token: bool


@dataclass
class _Found:
    span: Span
    line: int
    chain: str | None
    type: str | None = None
    entity: str | None = None


@dataclass
class _Table:
    layers: list[tuple[str, str, dict[str, int]]] = field(default_factory=list)
    """Kind, name, and the column of each feature."""
    columns: int = 3
    sentences: list[tuple[list[str], list[_Row]]] = field(default_factory=list)


def read(source: Source) -> list[Document]:
    table = _parse(source)
    text, bounds = _text(table, source)
    units = Utf16(text)

    def points(span: Span) -> Span:
        return units.to_points(span[0]), min(len(text), units.to_points(span[1]))

    rows = [row for _, rows in table.sentences for row in rows]
    document = Document(source.stem, text, [Utterance(*points(span)) for span in bounds])
    for start, end in (points(row.units) for row in rows if row.is_token):
        if start < end and (not document.tokens or document.tokens[-1][1] <= start):
            document.tokens.append((start, end))
    builder = AnnotationBuilder(document, source)
    chains: defaultdict[str, list[str]] = defaultdict(list)
    document.annotated = unannotated()
    for kind, name, columns in table.layers:
        if not (kind == "CH" and "referenceRelation" in columns) and "entity" not in columns:
            source.note(f"the layer {name} holds no chains, and is left out")
            continue
        document.annotated.mentions = document.annotated.chains = True
        for found in _links(rows, columns, source) if kind == "CH" else _spans(rows, columns):
            start, end = points(found.span)
            if start >= end:
                source.warn(found.line, "an annotation is empty; it is left out")
                continue
            mention = Mention(f"m{len(builder.mentions) + 1}", [(start, end)], found.type)
            mention.entity, mention.chain_unknown = found.entity, found.chain is None
            builder.add_mention(mention, found.line)
            if found.chain is not None:
                chains[f"{name} {found.chain}"].append(mention.id)
    for label, members in chains.items():
        builder.add_chain(members, label, None)
    return [builder.finish()]


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _CONTROLS.get(match[1], match[1]), text)


def _parse(source: Source) -> _Table:
    if "#FORMAT=WebAnno TSV 3" not in source.head:
        raise source.error(1, "this is not WebAnno TSV 3. Export it again in that format.")
    table = _Table()
    for number, line in enumerate(source.lines(), 1):
        if layer := re.match(r"#T_(SP|CH|RL)=(.*)", line):
            name, *features = layer[2].strip().split("|")
            columns = {feature: n for n, feature in enumerate(features or [""], table.columns)}
            table.layers.append((layer[1], name, columns))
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
                    f"expected a token with offsets and {table.columns} columns, under a #Text "
                    "line. If the file was cut short or edited, export it again.",
                )
            span = int(offsets[1]), int(offsets[2])
            table.sentences[-1][1].append(_Row(number, cells, span, "." not in cells[0]))
    if any(len(row.cells) < table.columns for _, rows in table.sentences for row in rows):
        raise source.error(None, "a layer is declared after the tokens. Export the file again.")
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
        if form := form_counted(sentence, spans):
            source.warn(rows[0].line, RECOMPOSED)
            sentence = unicodedata.normalize(form, sentence)
        end = start + Utf16(sentence).length
        if rows and not (0 <= start - length < _LONGEST_GAP and rows[-1].units[1] <= end):
            raise source.error(
                rows[0].line,
                "the offsets of this sentence do not fit its text. "
                "If it was edited, export it again.",
            )
        parts += ["\n" * (start - length), sentence]
        bounds.append((start, end))
        length = end
    return "".join(parts), bounds


def _values(row: _Row, column: int | None) -> list[tuple[str | None, str | None]]:
    """Each annotation in a cell: its value, and the number that joins it across tokens."""
    if column is None or row.cells[column] == "_":
        return []
    matches = filter(None, map(_NUMBERED.fullmatch, _VALUES.findall(row.cells[column])))
    return [(None if match[1] == "*" else _unescape(match[1]), match[2]) for match in matches]


def _extend(found: dict[str, _Found], key: str, new: _Found) -> None:
    known = found.setdefault(key, new)
    known.span = min(known.span[0], new.span[0]), max(known.span[1], new.span[1])


def _links(rows: list[_Row], columns: dict[str, int], source: Source) -> list[_Found]:
    found: dict[str, _Found] = {}
    for row in rows:
        types = [value for value, _ in _values(row, columns.get("referenceType"))]
        for rank, (value, _) in enumerate(_values(row, columns.get("referenceRelation"))):
            if not (link := _LINK.fullmatch(value or "")):
                raise source.error(row.line, f'"{value}" is no link like *->1-2. Export it again.')
            kind = types[rank] if rank < len(types) else None
            _extend(found, f"{link[1]}-{link[2]}", _Found(row.units, row.line, link[1], kind))
    return list(found.values())


def _spans(rows: list[_Row], columns: dict[str, int]) -> list[_Found]:
    found: dict[str, _Found] = {}
    for row in rows:
        types = [value for value, _ in _values(row, columns.get("mentionType"))]
        for rank, (label, number) in enumerate(_values(row, columns["entity"])):
            kind = types[rank] if rank < len(types) else None
            key = number or f"line {row.line} {rank}"
            _extend(found, key, _Found(row.units, row.line, label, kind, label))
    return list(found.values())
