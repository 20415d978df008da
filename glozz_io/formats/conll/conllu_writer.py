"""Writing CorefUD, into the source's own trees when there are some."""

from __future__ import annotations

import re
import unicodedata
import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, count

from glozz_io.document import COREFERENCE_TYPES, Document, Mention, Relation, Span, Utterance
from glozz_io.formats.conll.columns import (
    CrossingGuard,
    RowFinder,
    RowLayout,
    Rows,
    bracket_cells,
    one_field,
    stored_layout,
)
from glozz_io.formats.conll.conllu_reader import FIELDS, LINK_TYPES, SUGGESTED_LINKS, linked_mention
from glozz_io.formats.conll.conllu_trees import completed, head_of
from glozz_io.formats.omissions import WORK, Aspect, Losses, WrittenFiles, losses_of, unsaid_lines
from glozz_io.formats.stored_names import TYPE, named_features
from glozz_io.formats.work.record import record_of
from glozz_io.formats.work.statuses import statuses
from glozz_io.messages import N_
from glozz_io.scheme.usage import scheme_of
from glozz_io.text.cut_words import without_line_break
from glozz_io.text.escaping import percent_escaped
from glozz_io.text.segmentation import words_by_utterance

_KEPT = {Aspect.SPEAKERS, Aspect.TYPES, Aspect.FEATURES, Aspect.DISCONTINUOUS, Aspect.OTHER_LINKS}
_KEPT |= {Aspect.LABELS, *WORK}
_RESERVED = re.compile(r"[%\-(),:|=<\[\]\s\0]")


def write(document: Document) -> WrittenFiles:
    table = stored_layout(document, "conllu")
    losses = losses_of(document, _KEPT, ("conllu",) if table else ())
    words, speakers = document.tokens, [utterance.speaker for utterance in document.utterances]
    if table is None:
        table, words, speakers = _new_table(document, losses)
        losses.update(unsaid_lines(document))
    body = list(completed(table.lines, document, speakers))
    entities = _entity_ids(document, table.entities)
    finder = RowFinder(words, table)
    placed = _placed_mentions(document, finder, entities, losses)
    placed.sort(key=lambda pair: (pair[1][0][0], -pair[1][0][1]))  # as their brackets open
    added = _links(document, entities, {m.id: rows[0][0] for m, rows in placed}, losses)
    for row, cell in bracket_cells(
        _brackets(placed, entities, statuses(document), table, body, finder, losses)
    ).items():
        added[row].append("Entity=" + "".join(cell))
    lines = [*_header(document, words), *_with_misc(body, added), ""]
    return WrittenFiles({".conllu": "\n".join(lines).encode()}, losses)


def _placed_mentions(
    document: Document, finder: RowFinder, entities: dict[str, str], losses: Losses
) -> list[tuple[Mention, list[Rows]]]:
    """With their rows. CorefUD forbids two on the same rows, and two of one entity that cross."""
    placed = []
    guard = CrossingGuard()
    taken: set[frozenset[int]] = set()
    on_row: defaultdict[tuple[str, int], list[frozenset[int]]] = defaultdict(list)
    for mention in (mention for mention in document.mentions if mention.referring):
        rows, entity = finder.pieces(mention), entities[mention.id]
        covered = frozenset(row for first, last in rows for row in range(first, last + 1))
        neighbours = {other for row in covered for other in on_row[entity, row]}
        interleaves = any(not (covered < other or other < covered) for other in neighbours)
        if not rows or covered in taken or interleaves or not guard.admits(entity, rows):
            losses[N_("mentions that brackets cannot express")] += 1
            continue
        placed.append((mention, rows))
        losses.update(finder.moved(mention, rows))
        taken.add(covered)
        for row in covered:
            on_row[entity, row].append(covered)
    return placed


def _brackets(
    placed: list[tuple[Mention, list[Rows]]],
    entities: dict[str, str],
    status_of: dict[str, dict[str, str]],
    table: RowLayout,
    body: list[str],
    finder: RowFinder,
    losses: Losses,
) -> list[tuple[Rows, str, str]]:
    """For each piece of a mention: its rows, what opens it, and what closes it."""
    cells = [line.split("\t") for line in body if _is_row(line)]
    kinds: dict[str, str] = {}
    brackets = []
    for mention, rows in placed:
        entity = entities[mention.id]
        head = table.heads.get(mention.id) if rows == table.rows.get(mention.id) else None
        kind = kinds.setdefault(entity, mention.features.get("etype", ""))
        if kind and "etype" not in mention.features:
            losses[N_("which mentions of an entity had no etype")] += 1
        main = finder.pieces(Mention("", [mention.head])) if mention.head else []
        main_row = cells[main[0][1]] if main else None
        head = head or str(head_of(rows, cells, main_row))
        details = _details(mention, kind, head, status_of[mention.id])
        for rank, piece in enumerate(rows, 1):
            label = f"{entity}[{rank}/{len(rows)}]" if len(rows) > 1 else entity
            brackets.append((piece, label + details, label))
    return brackets


def _header(document: Document, words: list[Span]) -> Iterator[str]:
    yield f"# newdoc id = {one_field(document.id)}"
    if document.mentions or document.annotated.mentions:
        yield f"# global.Entity = {FIELDS}"
    for name, value in record_of(document, words).items():
        yield f"# {name} = {' '.join(value.split())}"


def _with_misc(body: list[str], added: dict[int, list[str]]) -> Iterator[str]:
    rows = count()
    for line in body:
        if _is_row(line):
            columns, _, misc = line.rpartition("\t")
            entries = [*filter(None, misc.split("|")), *added.get(next(rows), ())]
            line = f"{columns}\t{'|'.join(sorted(entries, key=str.lower)) or '_'}"
        yield line


def _is_row(line: str) -> bool:
    return bool(line) and not line.startswith("#")


def _escape(text: str) -> str:
    return percent_escaped(text, _RESERVED)


def _details(mention: Mention, kind: str, head: str, status: dict[str, str]) -> str:
    """`kind` is the entity's type, which all its mentions have to share."""
    features = ({TYPE: mention.type} if mention.type else {}) | named_features(mention, TYPE)
    features |= status
    if kind and features.get("etype") == kind:
        del features["etype"]
    other = ",".join(f"{_escape(name)}:{_escape(value)}" for name, value in features.items())
    return f"-{_escape(kind)}-{head}" + (f"-{other}" if other else "")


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
    links = [relation for relation in document.relations if relation.type not in COREFERENCE_TYPES]
    groups = _groups(document, {name: entities[name] for name in first_rows}) if links else {}
    members: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    for name, row in first_rows.items():
        members[entities[name]].append((row, name))
    suggested: list[tuple[int, str]] = []
    confirmed: set[tuple[int, str]] = set()
    for relation in links:
        ends = [entities[name] for name in (relation.target, relation.source) if name in first_rows]
        if len(set(ends)) < 2:
            losses[Aspect.OTHER_LINKS.value] += 1
            continue
        key, source = "Bridge", relation.source
        if relation.id in groups:
            key, source = "SplitAnte", groups[relation.id]
        row = first_rows[source]
        kind = relation.features.get("relation", "") if key == "Bridge" else ""
        features = {"relation": kind} if kind else {}
        if (relation.type, relation.features) != (LINK_TYPES[key], features):
            losses[N_("types and features of bridging relations")] += 1
        read_as = [linked_mention(members[entity], row) for entity in ends]
        if read_as != [relation.target, relation.source]:
            losses[N_("which mention of an entity a link points at")] += 1
        values[row, key].append("<".join(ends) + (kind and f":{_escape(kind)}"))
        if relation.suggested:
            suggested.append((row, "<".join(ends)))
        else:
            confirmed.add((row, "<".join(ends)))
    for row, link in suggested:
        if (row, link) not in confirmed:
            values[row, SUGGESTED_LINKS].append(link)
    added: defaultdict[int, list[str]] = defaultdict(list)
    for (row, key), own in values.items():
        added[row].append(f"{key}={','.join(dict.fromkeys(own))}")
    return added


def _groups(document: Document, entities: dict[str, str]) -> dict[str, str]:
    """By link to a member, the mention that lists them all. CorefUD wants two, in one place."""
    kinds = scheme_of([document]).relations.member, LINK_TYPES["SplitAnte"]
    by_group: defaultdict[str, list[Relation]] = defaultdict(list)
    for link in document.relations:
        if link.type in kinds and {link.source, link.target} <= entities.keys():
            by_group[entities[link.source]].append(link)
    return {
        link.id: links[0].source
        for group, links in by_group.items()
        if len({entities[link.target] for link in links} - {group}) > 1
        for link in links
    }


def _new_table(
    document: Document, losses: Losses
) -> tuple[RowLayout, list[Span], list[str | None]]:
    """Its rows, their words, and each sentence's speaker."""
    lines: list[str] = []
    spans: list[Span] = []
    sentences = _sentences(document, losses)
    for _, words in sentences:
        joined = [a[1] == b[0] for a, b in zip(words, [*words[1:], (-1, -1)], strict=True)]
        for rank, ((start, end), join) in enumerate(zip(words, joined, strict=True), 1):
            form = unicodedata.normalize(
                "NFC", one_field(without_line_break(document.text[start:end]))
            )
            lines.append("\t".join([str(rank), form, *"_______", "SpaceAfter=No" * join]))
        lines.append("")
        spans += words
    return RowLayout.of_words(lines, len(spans)), spans, [turn.speaker for turn, _ in sentences]


def _sentences(document: Document, losses: Losses) -> list[tuple[Utterance, list[Span]]]:
    """CorefUD lets no mention leave its sentence, so utterances that share one are joined."""
    mentions = sorted((m.start, m.end) for m in document.mentions if m.referring)
    reach = [0, *accumulate((end for _, end in mentions), max)]
    sentences: list[tuple[Utterance, list[Span]]] = []
    for utterance, words in words_by_utterance(document):
        start = words[0][0]
        if sentences and reach[bisect_right(mentions, (start, 0))] > start:
            sentences[-1][1].extend(words)
            losses[N_("utterance boundaries inside a mention")] += 1
        else:
            sentences.append((utterance, words))
    return sentences
