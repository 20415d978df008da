"""Reading CorefUD: CoNLL-U, with coreference in the Entity attribute of MISC."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from urllib.parse import unquote

from glozz_io.disk.source import Source
from glozz_io.document import Document, Mention, Relation, join_touching, unannotated
from glozz_io.formats.building import AnnotationBuilder
from glozz_io.formats.conll.columns import Bracket, Brackets, Table
from glozz_io.formats.speech.transcriber_markup import seconds
from glozz_io.formats.stored_names import STATUS, SUGGESTED, TYPE
from glozz_io.formats.work.record import PREFIX, take_record
from glozz_io.messages import N_

FIELDS = "eid-etype-head-other"
LINK_TYPES = {"Bridge": "ASSOC", "SplitAnte": "SPLIT_ANTECEDENT"}
SUGGESTED_LINKS = "SuggestedLinks"
"""In MISC, those of the row's links that are only suggested."""
_COMMENT = re.compile(
    rf"#\s*(newdoc(?: id)?|global\.Entity|speaker(?:_id)?|{PREFIX}\w+)\s*(?:=\s*(.*))?$"
)
_BRACKET = re.compile(r"\(([^()]+)(\))?|([^()]+)\)")
_OTHER_NOTATION = re.compile(r"clusterid|coref\w*|mentionspan|chain\w*", re.IGNORECASE)
_USUAL_COMMENT = re.compile(r"# (text|speaker) = ")
_ORFEO_COLUMNS = 13
_PART = re.compile(r"(.*)\[(\d{1,6})/(\d{1,6})\]")


@dataclass
class _Draft:
    """A document whose rows are still being read."""

    name: str
    brackets: Brackets
    table: Table = field(default_factory=Table)
    lines: list[str] = field(default_factory=list)
    links: list[tuple[str, str, int, int]] = field(default_factory=list)
    """Attribute, value, row and line of each Bridge and SplitAnte."""
    speaker: str | None = None
    record: dict[str, str] = field(default_factory=dict)
    suggested_links: set[tuple[int, str]] = field(default_factory=set)
    times: list[float] = field(default_factory=list)
    fields: list[str] | None = None
    """The names of what an opening bracket holds, from `global.Entity`."""
    has_more: bool = False
    """Whether it has a tree, a comment or a MISC entry that a Document cannot hold."""

    def end_sentence(self) -> None:
        if (utterance := self.table.end_sentence(self.speaker)) and self.times:
            utterance.start_time, utterance.end_time = min(self.times), max(self.times)
        self.times = []
        if self.lines and self.lines[-1] and not self.lines[-1].startswith("#"):
            self.lines.append("")
            self.speaker = None


def read(source: Source) -> list[Document]:
    drafts = [_Draft(source.stem, Brackets(source))]
    for number, line in enumerate(source.lines(), 1):
        comment = _COMMENT.match(line.strip())
        key, value = (comment[1], comment[2] or "") if comment else ("", "")
        if key.startswith("newdoc"):
            drafts.append(_Draft(value or source.stem, Brackets(source), fields=drafts[-1].fields))
        elif key == "global.Entity":
            drafts[-1].fields = value.split("-")
        elif key.startswith(PREFIX):
            drafts[-1].record[key] = value
        elif not line.strip():
            drafts[-1].end_sentence()
        elif line.startswith("#"):
            draft = drafts[-1]
            if key == "speaker" or (key and not draft.speaker):
                draft.speaker = value
            is_ours = line.startswith(f"# sent_id = {draft.name}-")
            draft.has_more |= not is_ours and not _USUAL_COMMENT.match(line)
            draft.lines.append(line)
        else:
            _read_row(drafts[-1], line.rstrip().split("\t"), number, source)
    if not drafts[0].table.tokens:
        del drafts[0]
    if not drafts:
        raise source.error(None, N_("holds no CoNLL-U sentence. Is this the right file?"))
    return [_finish(draft, source) for draft in drafts]


def _read_row(draft: _Draft, row: list[str], line: int, source: Source) -> None:
    if len(row) == _ORFEO_COLUMNS:
        *row, start, end, draft.speaker = row
        if row[1].endswith("'") and row[9] == "_":
            row[9] = "SpaceAfter=No"
        draft.times += [time for time in map(seconds, (start, end)) if time is not None]
    if len(row) != 10 or not row[1].strip():
        raise source.error(
            line,
            N_(
                "has {count} columns or no word, and CoNLL-U has 10, parted by tabs. Fix the "
                "line, or copy the file again if it was cut short.",
                count=len(row),
            ),
        )
    position, kept = len(draft.table.tokens), []
    for entry in row[9].split("|"):
        key, _, value = entry.partition("=")
        if key == "Entity":
            _read_brackets(value, position, line, draft)
        elif key in LINK_TYPES:
            draft.links.append((key, value, position, line))
        elif key == SUGGESTED_LINKS:
            draft.suggested_links.update((position, ends) for ends in value.split(","))
        elif entry != "_":
            kept.append(entry)
            if _OTHER_NOTATION.fullmatch(key):
                message = N_(
                    'coreference written as "{key}=" is not read. Convert it to Entity=', key=key
                )
                source.leave_out(line, message)
    draft.table.add(row[0], row[1].strip(), space_after="SpaceAfter=No" not in kept)
    is_flat = "".join(row[2:9]) in ("_______", "_X__0root_", "_X__1dep_")
    draft.has_more |= not is_flat or not row[0].isdigit() or kept not in ([], ["SpaceAfter=No"])
    draft.lines.append("\t".join([*row[:9], "|".join(kept)]))


def _read_brackets(value: str, row: int, line: int, draft: _Draft) -> None:
    parts, brackets = list(_BRACKET.finditer(value)), draft.brackets
    place = _id_field(draft.fields)
    if "".join(part[0] for part in parts) != value:
        raise brackets.source.error(
            line, N_('"Entity={value}" is malformed. Fix its brackets.', value=value[:40])
        )
    for part in parts:
        values = (part[1] or part[3]).split("-")
        label = values[place if place < len(values) else 0]
        if draft.fields is None and values[1:] and not re.search(r"\d", label):
            raise brackets.source.error(
                line,
                N_(
                    'nothing says which part of "{part}" is the entity\'s id. Add a line like '
                    '"# global.Entity = etype-eid", with the fields in this file\'s order.',
                    part=part[0][:40],
                ),
            )
        if part[1]:
            brackets.open(label, row, line, part[1])
        if part[2] or part[3]:
            brackets.close(label, row, line)


def _id_field(fields: list[str] | None) -> int:
    return next((n for n, name in enumerate(fields or ()) if name.lower() in ("eid", "grp")), 0)


def _finish(draft: _Draft, source: Source) -> Document:
    draft.end_sentence()
    builder = AnnotationBuilder(draft.table.builder.document(draft.name), source)
    entities: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    rows, heads = {}, {}
    for entity, parts in _join_parts(draft.brackets.finish(), source):
        spans = [span for part in parts if (span := draft.table.span((part.first, part.last)))]
        if not spans:
            message = N_('a mention of "{entity}" is only an empty node; left out', entity=entity)
            source.leave_out(parts[0].line, message)
            continue
        head, features = _features(parts[0].details, draft.fields or FIELDS.split("-"))
        name = f"m{len(builder.mentions) + 1}"
        heads[name] = head
        spans = join_touching(builder.document.text, spans)
        builder.add_mention(
            Mention(name, spans, features.pop(TYPE, None), True, features), parts[0].line
        )
        entities[entity].append((parts[0].first, name))
        rows[name] = [[part.first, part.last] for part in parts]
    for entity, members in entities.items():
        builder.add_chain([name for _, name in members], entity, None)
    _read_links(draft, entities, builder)
    document = builder.finish()
    if draft.fields is None and not document.mentions:
        document.annotated = unannotated()
    take_record(document, draft.record, source)
    if draft.has_more:
        document.source["conllu"] = {
            "lines": draft.lines,
            "tokens": draft.table.tokens,
            "token_count": len(document.tokens),
            "rows": rows,
            "heads": heads,
            "entities": {name: e for e, members in entities.items() for _, name in members},
        }
    return document


def _join_parts(brackets: list[Bracket], source: Source) -> list[tuple[str, list[Bracket]]]:
    """Each mention's entity and parts: "e1[2/2]" goes on from the latest "e1[1/2]"."""
    mentions: list[tuple[str, list[Bracket]]] = []
    waiting: defaultdict[tuple[str, int, int], list[list[Bracket]]] = defaultdict(list)
    for bracket in brackets:
        part = _PART.fullmatch(bracket.label)
        entity, rank, total = (
            (part[1], int(part[2]), int(part[3])) if part else (bracket.label, 1, 1)
        )
        if waiting[entity, rank, total]:
            parts = waiting[entity, rank, total].pop()
        else:
            parts = []
            mentions.append((entity, parts))
            if rank > 1:
                source.warn(
                    bracket.line,
                    N_('"{label}" follows no part {rank}', label=bracket.label, rank=rank - 1),
                )
        parts.append(bracket)
        if rank < total:
            waiting[entity, rank + 1, total].append(parts)
    for (entity, rank, total), unfinished in waiting.items():
        for parts in unfinished:
            source.warn(
                parts[-1].line,
                N_('"{entity}[{rank}/{total}]" never comes', entity=entity, rank=rank, total=total),
            )
    return mentions


def _features(details: str, fields: list[str]) -> tuple[str, dict[str, str]]:
    """The head's rank, and all the rest."""
    names = ["etype" if name == "entity" else name for name in fields]
    values = dict(zip(names, details.split("-", len(names) - 1), strict=False))
    values.pop(names[_id_field(fields)], None)
    head = values.pop("head", "")
    features = {name: unquote(value) for name, value in values.items() if value and name != "other"}
    for entry in filter(None, values.get("other", "").split(",")):
        name, _, value = entry.partition(":")
        features[unquote(name)] = unquote(value)
    return head, features


def linked_mention(members: list[tuple[int, str]], row: int) -> str:
    """CorefUD links entities, so each end is that entity's latest mention so far.

    `members` are the first row and the id of each of its mentions, in the file's order.
    """
    return members[max(0, bisect_right(members, row, key=lambda member: member[0]) - 1)][1]


def _read_links(
    draft: _Draft, entities: dict[str, list[tuple[int, str]]], builder: AnnotationBuilder
) -> None:
    def latest(entity: str, row: int) -> str:
        return linked_mention(entities.get(entity) or [(0, entity)], row)

    for key, value, row, line in draft.links:
        for link in value.split(","):
            ends, _, kind = link.partition(":")
            anchor, _, entity = ends.partition("<")
            name = f"r{len(builder.document.relations) + 1}"
            relation = Relation(name, LINK_TYPES[key], latest(entity, row), latest(anchor, row))
            relation.features = {"relation": unquote(kind)} if kind else {}
            if (row, ends) in draft.suggested_links:
                relation.features[STATUS] = SUGGESTED
            builder.add_relation(relation, line)
