"""Glozz's units, relations and schemas, as they stand in an .aa file or in integrated XML."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any

import msgspec
from lxml import etree

from glozz_io.disk.safe_xml import Element, xml_safe
from glozz_io.disk.source import Source
from glozz_io.document import COREFERENCE_TYPES, Document, Mention, Relation, Span, join_touching
from glozz_io.formats.building import AnnotationBuilder
from glozz_io.formats.speech.transcriber_markup import Transcript
from glozz_io.formats.stored_names import OWN_TYPE, PROGRAM, REFERENT, REFERRING
from glozz_io.messages import N_
from glozz_io.scheme.bookkeeping import EXPLETIVE
from glozz_io.scheme.declaration import SAME_ENTITY, shipped_scheme
from glozz_io.text.offsets import integer
from glozz_io.text.segmentation import trim

KINDS = ("unit", "relation", "schema")
MENTION_TYPES = ("N", "PR")
ANY_MENTION = "MENTION"
"""The unit for the types of any other scheme."""
CHAIN = "CHAINE"
DEFINITENESS = "DEF"
"""The feature by which ANCOR marks an expletive."""
LINE_END = {"line": "end"}
"""The features of a paragraph whose last space was a line break, which an .ac file cannot have."""
NAMED_UNITS = (ANY_MENTION, "MAILLON")
_COREFERENCE = re.compile(r"(cor[eé]f|identi)(?!.*\bparti[ae]l)", re.IGNORECASE)
_CHAIN_SCHEMA = re.compile("cr$|cha[iî]n|coref", re.IGNORECASE)
Member = Annotated[list[str], msgspec.Meta(min_length=2, max_length=2)]
_HASH_MODULUS = 99_999_999


@dataclass
class Item:
    """A unit, a relation or a schema, as Glozz stores it."""

    kind: str
    """unit, relation or schema"""
    id: str = ""
    type: str = ""
    features: dict[str, str] = field(default_factory=dict)
    metadata: dict[str, str] = field(default_factory=dict)
    offsets: list[int] = field(default_factory=list)
    """A unit's start and end in the .ac file, in UTF-16 units."""
    members: list[Member] = field(default_factory=list)
    """For each term or embedded item, its element's name and its id."""


def is_from_maillon(items: Iterable[Item]) -> bool:
    """Its paragraphs say so, even after Glozz has saved it."""
    paragraphs = (item for item in items if item.type == "paragraph")
    return any(item.metadata.get("author") == PROGRAM for item in paragraphs)


def is_chained_by_referent(is_ours: bool, chains: list[Item]) -> bool:
    """Outside ANCOR's scheme. Where Maillon made the chains of relations, REF is a mere feature."""
    return not is_ours or any(schema.type == CHAIN for schema in chains)


def joins_chains(relation_type: str, is_ours: bool) -> bool:
    """In Maillon's own files, no name does that a scheme may give to a link."""
    name = relation_type.strip()
    says_identity = SAME_ENTITY.fullmatch(name) or not is_ours
    return name in COREFERENCE_TYPES or bool(says_identity and _COREFERENCE.match(name))


def corpus_hash(data: bytes) -> str:
    code = 1
    for byte, times in Counter(data).items():
        code = code * pow(byte, times, _HASH_MODULUS) % _HASH_MODULUS
    return f"{len(data)}-{code}"


def parse_items(root: Element) -> list[tuple[Item, int | None]]:
    """Each item with its line."""
    items = []
    for element in root.iterchildren(*KINDS):
        kind = (element.findtext("characterisation/type") or "").strip()
        item = Item(str(element.tag), element.get("id", ""), kind)
        for feature in element.iterfind("characterisation/featureSet/feature"):
            item.features[feature.get("name", "")] = feature.text or ""
        item.metadata = {str(e.tag): e.text or "" for e in element.iterfind("metadata/*")}
        if item.kind == "unit":
            edges = [
                element.find(f"positioning/{edge}/singlePosition") for edge in ("start", "end")
            ]
            numbers = [integer(edge.get("index")) for edge in edges if edge is not None]
            item.offsets = [number for number in numbers if number is not None]
        else:
            item.members = [
                [str(e.tag), e.get("id", "")] for e in element.iterfind("positioning/*")
            ]
        items.append((item, element.sourceline))
    return items


def is_writable(item: Item) -> bool:
    tags = [*item.metadata, *(tag for tag, _ in item.members)]
    return item.kind in KINDS and all(re.fullmatch(r"[^\W\d][\w.-]*", tag) for tag in tags)


def add_item(root: Element, item: Item) -> None:
    element = etree.SubElement(root, item.kind, id=xml_safe(item.id))
    metadata = etree.SubElement(element, "metadata")
    for name, value in item.metadata.items():
        etree.SubElement(metadata, name).text = xml_safe(value)
    characterisation = etree.SubElement(element, "characterisation")
    etree.SubElement(characterisation, "type").text = xml_safe(item.type)
    features = etree.SubElement(characterisation, "featureSet")
    for name, value in item.features.items():
        etree.SubElement(features, "feature", name=xml_safe(name)).text = xml_safe(value)
    positioning = etree.SubElement(element, "positioning")
    for edge, offset in zip(("start", "end"), item.offsets, strict=False):
        etree.SubElement(etree.SubElement(positioning, edge), "singlePosition", index=str(offset))
    for tag, name in item.members:
        etree.SubElement(positioning, tag, id=xml_safe(name))


def said_span(transcript: Transcript, marked: Span) -> tuple[Span | None, str | None]:
    """The text that a unit covers, and what had to be repaired to find it."""
    span = transcript.to_text((min(marked), max(marked)))
    if span is None:
        return None, N_("is empty, or lies inside markup")
    if transcript.breaks.isdisjoint(span) and (whole := _whole_words(transcript.text, *span)):
        return whole, N_("starts or ends inside a word")
    if marked[0] > marked[1]:
        return span, N_("ends before it starts")
    if transcript.to_markup(span) != marked:
        return span, N_("starts or ends on white space or inside markup")
    return span, None


def _whole_words(text: str, start: int, end: int) -> Span | None:
    """Undo a slip of the mouse, by a letter or two. None if no edge is inside a word.

    A longer remainder is a space missing from the transcript, and there the span is right.
    """
    before = (
        re.search(r"[^\W_]*\Z", text[max(0, start - 3) : start]) if text[start].isalnum() else None
    )
    after = re.match(r"[^\W_]*", text[end : end + 3]) if text[end - 1].isalnum() else None
    left, right = (len(found[0]) if found else 0 for found in (before, after))
    if not left and not right:
        return None
    if left > 1 and end - start > 2 and text[start + 1].isspace():
        start += 1
    elif left < 3:
        start -= left
    if right > 1 and end - start > 3 and text[end - 2].isspace():
        end -= 1
    elif right < 3:
        end += right
    return trim(text, start, end)


@dataclass
class ItemReader:
    """Turns items into mentions and relations. What is neither stays in the payload."""

    document: Document
    transcript: Transcript
    source: Source
    places: dict[str, Span]
    """Where each unit lies in the markup, in code points."""
    are_exact: bool = True
    """Whether a place that takes in white space is a defect."""

    def read(self, items: list[tuple[Item, int | None]]) -> dict[str, Any]:
        builder = AnnotationBuilder(self.document, self.source)
        by_id = {item.id: item for item, _ in items}
        self.spans: dict[str, Span] = {}
        units = {item.type for item, _ in items if item.kind == "unit"}
        self.is_ours = is_from_maillon(item for item, _ in items)
        self.types = mention_types([item for item, _ in items], self.source)
        is_ancor = set(self.types) <= set(MENTION_TYPES)
        chains: list[Item] = []
        others: list[Item] = []
        schemas: dict[str, dict[str, Any]] = {}
        offsets: dict[str, list[int]] = {}
        for item, line in sorted(items, key=lambda pair: "usr".index(pair[0].kind[0])):
            if item.kind == "relation":
                is_read = self._read_relation(item, line, builder, by_id)
            elif item.kind == "schema" and self._is_chain(item, builder, is_ancor):
                builder.add_chain([name for _, name in item.members], item.id, line)
                chains.append(item)
                is_read = True
            else:
                is_unit = item.kind == "unit"
                mention = self._unit(item, line) if is_unit else self._schema(item, line, by_id)
                is_read = mention is not None
                if mention:
                    builder.add_mention(mention, line)
                    if is_unit:
                        offsets[mention.id] = item.offsets
                    else:
                        schemas[mention.id] = {
                            "type": item.type,
                            "members": item.members,
                            "spans": [list(span) for span in mention.spans],
                            "mention_type": mention.type,
                        }
            if not is_read:
                others.append(item)
        if not is_ancor and is_chained_by_referent(self.is_ours, chains):
            builder.chain_by_referent()
        builder.finish()
        for kind in sorted(units - {*self.types, "NULL", "paragraph"}):
            have_referents = any(REFERENT in i.features for i in others if i.type == kind)
            if not builder.mentions or have_referents or kind.upper() in NAMED_UNITS:
                message = N_(
                    'its units of type "{kind}" are left out. --mention-type takes them', kind=kind
                )
                self.source.leave_out(None, message)
        return {
            **({} if is_ancor else {"unit_type": self.types[0], "chains": _as_json(chains)}),
            "offsets": offsets,
            "schemas": schemas,
            "others": _as_json(others),
            "foreign": sum(item.type not in ("paragraph", "NULL") for item in others),
            "mentions": list(builder.mentions),
        }

    def _unit(self, item: Item, line: int | None) -> Mention | None:
        if item.type not in (*self.types, "NULL"):
            return None
        if item.id not in self.places:
            self.source.warn(
                line, N_('unit "{item}" has no position, so it is no mention', item=item.id)
            )
            return None
        span, defect = said_span(self.transcript, self.places[item.id])
        if span is None:
            self.source.warn(
                line, N_('unit "{item}" {defect}, so it is no mention', item=item.id, defect=defect)
            )
            return None
        if defect and (self.are_exact or "white space" not in defect):
            said = self.transcript.text[span[0] : span[1]]
            self.source.warn(
                line,
                N_(
                    'unit "{item}" {defect}; read as "{said}"',
                    item=item.id,
                    defect=defect,
                    said=said[:60],
                ),
            )
        self.spans[item.id] = span
        kind = None if item.type.upper() in NAMED_UNITS else item.type
        return _mention(item, [span], kind) if item.type in self.types else None

    def _is_chain(self, schema: Item, builder: AnnotationBuilder, is_ancor: bool) -> bool:
        """In ANCOR's scheme, a schema is a mention in several pieces."""
        has_mentions = any(name in builder.mentions for _, name in schema.members)
        has_pieces = any(
            name in self.spans and name not in builder.mentions for _, name in schema.members
        )
        is_named_chain = bool(_CHAIN_SCHEMA.match(schema.type))
        return has_mentions and (is_named_chain or not (is_ancor or has_pieces))

    def _schema(self, item: Item, line: int | None, by_id: dict[str, Item]) -> Mention | None:
        names = [name for _, name in item.members]
        if not names:
            self.source.warn(
                line, N_('schema "{item}" is empty, so it is no mention', item=item.id)
            )
        self._warn_if_dangling(item, line, by_id)
        if not names or any(name not in self.spans for name in names):
            return None
        kinds = [by_id[name].type for name in sorted(names, key=self.spans.__getitem__)]
        kind = next((kind for kind in kinds if kind in MENTION_TYPES), None)
        kind = kind or (None if item.type == ANY_MENTION else "N")
        pieces = join_touching(self.document.text, (self.spans[name] for name in names))
        return _mention(item, pieces, item.type if item.type in MENTION_TYPES else kind)

    def _read_relation(
        self, item: Item, line: int | None, builder: AnnotationBuilder, by_id: dict[str, Item]
    ) -> bool:
        ends = [name for _, name in item.members]
        if len(ends) == 2 and all(name in builder.mentions for name in ends):
            relation = Relation(item.id, item.type, ends[0], ends[1], item.features, item.metadata)
            return builder.add_relation(relation, line, joins_chains(item.type, self.is_ours))
        is_known = item.type in (*COREFERENCE_TYPES, *shipped_scheme().relations.links)
        if not self._warn_if_dangling(item, line, by_id) and is_known:
            self.source.warn(
                line, N_('relation "{item}" does not link two mentions; not used', item=item.id)
            )
        return False

    def _warn_if_dangling(self, item: Item, line: int | None, by_id: dict[str, Item]) -> bool:
        missing = [name for _, name in item.members if name not in by_id]
        for name in missing:
            self.source.warn(
                line,
                N_(
                    '{kind} "{item}" has a dangling link: "{name}" does not exist',
                    kind=item.kind,
                    item=item.id,
                    name=name,
                ),
            )
        return bool(missing)


def _mention(item: Item, spans: list[Span], kind: str | None) -> Mention:
    features = dict(item.features)
    referring = features.get(DEFINITENESS) != EXPLETIVE
    if features.get(REFERRING) == "NO":
        referring = False
        del features[REFERRING]
    kind = features.pop(OWN_TYPE, None) or kind
    return Mention(item.id, spans, kind, referring, features, metadata=item.metadata)


def mention_types(items: list[Item], source: Source) -> tuple[str, ...]:
    """Those asked for, else ANCOR's, else Democrat's. Maillon's own files may have both."""
    if source.options.mention_types:
        return source.options.mention_types
    units = dict.fromkeys(item.type for item in items if item.kind == "unit")
    named = tuple(kind for kind in units if kind.upper() in NAMED_UNITS)
    if is_from_maillon(items):
        return *named, *MENTION_TYPES
    return named if named and not units.keys() & MENTION_TYPES else MENTION_TYPES


def _as_json(items: list[Item]) -> list[dict[str, Any]]:
    return [{key: value for key, value in vars(item).items() if value} for item in items]
