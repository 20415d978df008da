"""Writing CorefUD, into the source's own trees when there are some."""

from __future__ import annotations

import re
import zlib
from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate

from glozz_io.document import COREFERENCE_TYPES, Document, Mention, Span, Utterance
from glozz_io.files.omissions import Losses, Part, WrittenFiles, losses_of
from glozz_io.formats.conll.columns import (
    CrossingGuard,
    RowFinder,
    RowLayout,
    Rows,
    bracket_cells,
    one_field,
    stored_layout,
)
from glozz_io.formats.conll.conllu_reader import FIELDS, LINK_TYPES
from glozz_io.text.segmentation import words_by_utterance

_KEPT = {Part.SPEAKERS, Part.TYPES, Part.FEATURES, Part.DISCONTINUOUS, Part.OTHER_LINKS}
_RESERVED = re.compile(r"[%\-(),:|=<\[\]\s\0]")


def write(document: Document) -> WrittenFiles:
    table = stored_layout(document, "conllu")
    losses = losses_of(document, _KEPT, ("conllu",) if table else ())
    words = document.tokens
    if table is None:
        table, words = _new_table(document, losses)
    finder, guard = RowFinder(words, table), CrossingGuard()
    entities = _entity_ids(document, table.entities)
    pieces: list[tuple[Rows, str, str]] = []
    first_rows: dict[str, int] = {}
    for mention in (mention for mention in document.mentions if mention.referring):
        rows, entity = finder.pieces(mention), entities[mention.id]
        if not rows or not guard.admits(entity, rows):
            losses["mentions that brackets cannot express"] += 1
            continue
        first_rows[mention.id] = rows[0][0]
        is_own = rows == table.rows.get(mention.id)
        details = _details(mention, table.heads.get(mention.id, "1") if is_own else "1")
        for rank, piece in enumerate(rows, 1):
            label = f"{entity}[{rank}/{len(rows)}]" if len(rows) > 1 else entity
            pieces.append((piece, label + details, label))
    added = _links(document, entities, first_rows, losses)
    for row, cell in bracket_cells(pieces).items():
        added[row].append("Entity=" + "".join(cell))
    lines, row = [f"# newdoc id = {one_field(document.id)}", f"# global.Entity = {FIELDS}"], 0
    for line in table.lines:
        if line and not line.startswith("#"):
            columns, _, misc = line.rpartition("\t")
            entries = [*filter(None, misc.split("|")), *added.get(row, ())]
            line, row = f"{columns}\t{'|'.join(sorted(entries, key=str.lower)) or '_'}", row + 1
        lines.append(line)
    return WrittenFiles({".conllu": "\n".join([*lines, ""]).encode()}, losses)


def _escape(text: str) -> str:
    return _RESERVED.sub(lambda match: "".join(f"%{b:02X}" for b in match[0].encode()), text)


def _details(mention: Mention, head: str) -> str:
    features = ({"type": mention.type} if mention.type else {}) | mention.features
    kind = _escape(features.pop("etype", ""))
    other = ",".join(f"{_escape(name)}:{_escape(value)}" for name, value in features.items())
    return f"-{kind}-{head}" + (f"-{other}" if other else "")


def _entity_ids(document: Document, known: dict[str, str]) -> dict[str, str]:
    """Ids hold for a whole file, so new ones carry a number made from the document's id."""
    prefix = f"e{zlib.crc32(document.id.encode())}."
    entities: dict[str, str] = {}
    taken = set()
    for number, chain in enumerate(document.chains, 1):
        own = known.get(chain[0])
        entity = own if own and own not in taken else f"{prefix}{number}"
        while entity in taken:
            entity += "0"
        taken.add(entity)
        entities |= dict.fromkeys(chain, entity)
    return entities


def _links(
    document: Document, entities: dict[str, str], first_rows: dict[str, int], losses: Losses
) -> defaultdict[int, list[str]]:
    values: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
    for relation in document.relations:
        if relation.type in COREFERENCE_TYPES:
            continue
        ends = [entities[name] for name in (relation.target, relation.source) if name in first_rows]
        if len(set(ends)) < 2:
            losses[Part.OTHER_LINKS.value] += 1
            continue
        if relation.type not in LINK_TYPES.values() or relation.features.keys() - {"relation"}:
            losses["types and features of bridging relations"] += 1
        key = "SplitAnte" if relation.type == LINK_TYPES["SplitAnte"] else "Bridge"
        kind = _escape(relation.features.get("relation", ""))
        values[first_rows[relation.source], key].append("<".join(ends) + (kind and f":{kind}"))
    added: defaultdict[int, list[str]] = defaultdict(list)
    for (row, key), links in values.items():
        added[row].append(f"{key}={','.join(dict.fromkeys(links))}")
    return added


def _new_table(document: Document, losses: Losses) -> tuple[RowLayout, list[Span]]:
    lines: list[str] = []
    spans: list[Span] = []
    for number, (utterance, words) in enumerate(_sentences(document, losses), 1):
        forms = [one_field(document.text[start:end]) for start, end in words]
        joined = [a[1] == b[0] for a, b in zip(words, [*words[1:], (-1, -1)], strict=True)]
        text = "".join(form + " " * (not join) for form, join in zip(forms, joined, strict=True))
        lines += [f"# sent_id = {one_field(document.id)}-{number}", f"# text = {text.rstrip()}"]
        if utterance.speaker:
            lines.append(f"# speaker = {' '.join(utterance.speaker.split())}")
        for rank, (form, join) in enumerate(zip(forms, joined, strict=True), 1):
            lines.append("\t".join([str(rank), form, *"_______", "SpaceAfter=No" * join]))
        lines.append("")
        spans += words
    return RowLayout.of_words(lines, len(spans)), spans


def _sentences(document: Document, losses: Losses) -> list[tuple[Utterance, list[Span]]]:
    """CorefUD lets no mention leave its sentence, so utterances that share one are joined."""
    mentions = sorted((m.start, m.end) for m in document.mentions if m.referring)
    reach = [0, *accumulate((end for _, end in mentions), max)]
    sentences: list[tuple[Utterance, list[Span]]] = []
    for utterance, words in words_by_utterance(document):
        start = words[0][0]
        if sentences and reach[bisect_right(mentions, (start, 0))] > start:
            sentences[-1][1].extend(words)
            losses["utterance boundaries inside a mention"] += 1
        else:
            sentences.append((utterance, words))
    return sentences
