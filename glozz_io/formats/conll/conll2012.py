"""CoNLL-2012: several documents to a file, with coreference in the last column."""

from __future__ import annotations

import re
from collections import defaultdict

from glozz_io.disk.source import Source
from glozz_io.document import Document, Mention, Span, unannotated
from glozz_io.formats.building import AnnotationBuilder
from glozz_io.formats.conll.columns import (
    Brackets,
    CrossingGuard,
    RowFinder,
    RowLayout,
    Table,
    bracket_cells,
    one_field,
    stored_layout,
)
from glozz_io.formats.omissions import Aspect, WrittenFiles, losses_of, unsaid_lines
from glozz_io.messages import N_
from glozz_io.text.cut_words import without_line_break
from glozz_io.text.segmentation import words_by_utterance

_BEGIN = re.compile(r"#\s*begin document\s*(?:\((.*)\)|([^;]*))?;?\s*(?:part\s*(\d{1,9}))?")
_END = re.compile(r"#\s*end document")
_BRACKET = re.compile(r"(\()?([^()|\s]+)(\))?\|?")
_NUMBER = re.compile(r"\d+(?:[-.]\d+)?")
_HASHTAG_ROW = re.compile(r"#\S+[ \t](.*\t)? *([-_]|[\d()|_]*[()][\d()|_]*)")
_UNDERSCORE = re.compile(r"(?<=\))_|_(?=\()")
SPEAKER_COLUMN = 9
Line = tuple[int, list[str]]
"""A line's number and its columns; a blank line has none."""


def read(source: Source) -> list[Document]:
    blocks = _blocks(source)
    rows = [row for _, lines in blocks for _, row in lines if row]
    if not blocks:
        raise source.error(None, N_("holds no CoNLL document. Is this the right file?"))
    column = word_column(rows)
    return [_read_document(name, lines, column, source) for name, lines in blocks]


def _blocks(source: Source) -> list[tuple[str, list[Line]]]:
    blocks: list[tuple[str, list[Line]]] = []
    begun: int | None = None
    is_open = False
    for number, raw in enumerate(source.lines(), 1):
        line = raw.strip(" \t")
        if begin := _BEGIN.match(line):
            name, part = (begin[1] or begin[2] or source.stem).strip(), int(begin[3] or 0)
            blocks.append((f"{name}_{part:03}" if part else name, []))
            begun, is_open = number, True
        elif _END.match(line):
            begun, is_open = None, False
        elif not line.strip():
            if is_open:
                blocks[-1][1].append((number, []))
        elif not line.startswith("#") or line.startswith("#\t") or _HASHTAG_ROW.fullmatch(line):
            if not is_open:
                blocks.append((source.stem, []))
                is_open = True
            cells = line.split("\t") if "\t" in line else re.split(" +", line)
            blocks[-1][1].append((number, [cell.strip() for cell in cells]))
    if begun:
        raise source.error(
            begun, N_('this document has no "#end document". Add it, or copy the file again whole.')
        )
    return blocks


def word_column(rows: list[list[str]]) -> int:
    """Producers differ, but the word always follows the columns that count."""
    counts = [
        all(len(row) > n + 2 and _NUMBER.fullmatch(row[n]) for row in rows if len(row) > n + 2)
        and any(len(row) > n + 2 for row in rows)
        for n in range(3)
    ]
    if counts[1] and counts[2]:
        return 3
    return 1 if counts[0] else 2 if counts[1] else 0


def _read_document(name: str, lines: list[Line], column: int, source: Source) -> Document:
    table, brackets = Table(), Brackets(source)
    speaker = None
    rows: list[list[str]] = []
    for number, row in lines:
        if not row:
            table.end_sentence(speaker)
            continue
        if len(row) < column + 2 or not row[column]:
            raise source.error(
                number,
                N_(
                    "expected a word in column {column}, and coreference after it. Fix it.",
                    column=column + 1,
                ),
            )
        has_speaker = column == 3 and len(row) > SPEAKER_COLUMN + 1
        speaker = row[SPEAKER_COLUMN] if has_speaker and row[SPEAKER_COLUMN] not in "-_*" else None
        table.add(row[column - 1] if column else "", row[column])
        _read_cell(row[-1], len(rows), number, brackets)
        rows.append(row[:-1])
    table.end_sentence(speaker)
    builder = AnnotationBuilder(table.builder.document(name), source)
    chains: defaultdict[str, list[str]] = defaultdict(list)
    known = {}
    for bracket in brackets.finish():
        if span := table.span((bracket.first, bracket.last)):
            mention = Mention(f"m{len(builder.mentions) + 1}", [span])
            builder.add_mention(mention, bracket.line)
            chains[bracket.label].append(mention.id)
            known[mention.id] = [[bracket.first, bracket.last]]
        else:
            source.leave_out(
                bracket.line,
                N_("a mention of chain {label} holds no word; left out", label=bracket.label),
            )
    for label, members in chains.items():
        builder.add_chain(members, label, None)
    document = builder.finish()
    if not document.mentions:
        document.annotated = unannotated()
    others = (
        cell for row in rows for n, cell in enumerate(row[column + 1 :], column + 1) if n != 9
    )
    if None in table.tokens or any(cell not in "-_*" for cell in others):
        document.source["conll"] = {
            "lines": ["\t".join(row[:-1]) for _, row in lines],
            "tokens": table.tokens,
            "token_count": len(document.tokens),
            "rows": known,
        }
    return document


def _read_cell(cell: str, row: int, line: int, brackets: Brackets) -> None:
    if cell in ("-", "_", "*", ""):
        return
    # Some converters part brackets with "_", which others allow in a label.
    cell = _UNDERSCORE.sub("|", cell)
    cell = re.sub(
        r"(?<=\d)_(\d+)(?=\))", lambda m: f"|{m[1]}" if brackets.is_open(m[1]) else m[0], cell
    )
    parts = list(_BRACKET.finditer(cell))
    if "".join(part[0] for part in parts) != cell or not all(p[1] or p[3] for p in parts):
        raise brackets.source.error(
            line,
            N_('"{cell}" is not coreference. End each line with (1), (1, 1) or -.', cell=cell[:40]),
        )
    for part in parts:
        if part[1]:
            brackets.open(part[2], row, line)
        if part[3]:
            brackets.close(part[2], row, line)


def write(document: Document) -> WrittenFiles:
    table = stored_layout(document, "conll")
    losses = losses_of(document, {Aspect.SPEAKERS}, ("conll",) if table else ())
    words = document.tokens
    if table is None:
        table, words = _new_table(document)
        losses.update(unsaid_lines(document))
    finder, guard = RowFinder(words, table), CrossingGuard()
    entities = document.entity_by_mention()
    pieces = []
    for mention in document.mentions:
        if mention.referring and len(mention.spans) == 1:
            rows, label = finder.pieces(mention), str(entities[mention.id].number)
            if rows and guard.admits(label, rows):
                pieces.append((rows[0], label, label))
                losses.update(finder.moved(mention, rows))
            else:
                losses[N_("mentions that brackets cannot express")] += 1
    cells = bracket_cells(pieces)
    lines, row = [f"#begin document ({one_field(document.id)}); part 000"], 0
    for line in table.lines:
        lines.append(f"{line}\t{'|'.join(cells.get(row, '-'))}" if line else "")
        row += bool(line)
    return WrittenFiles({".conll": "\n".join([*lines, "#end document\n"]).encode()}, losses)


def _new_table(document: Document) -> tuple[RowLayout, list[Span]]:
    name = one_field(document.id).replace("#", "_")
    lines: list[str] = []
    spans: list[Span] = []
    for utterance, words in words_by_utterance(document):
        speaker = one_field(utterance.speaker or "-")
        for number, (start, end) in enumerate(words):
            form = one_field(without_line_break(document.text[start:end]))
            lines.append("\t".join([name, "0", str(number), form, *"-*---", speaker, "*"]))
        lines.append("")
        spans += words
    return RowLayout.of_words(lines, len(spans)), spans
