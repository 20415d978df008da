"""Writing a Glozz pair, with the annotation model that Glozz needs to edit it."""

from __future__ import annotations

import builtins
import re
from dataclasses import dataclass, field, replace
from itertools import count, pairwise

from lxml import etree

from glozz_io.chains.relations import complete_relations, looks_like_pronoun
from glozz_io.disk import safe_xml
from glozz_io.document import Document, Mention, Relation, Span
from glozz_io.errors import FormatError
from glozz_io.formats.glozz.annotation_model import annotation_model, has_own_types
from glozz_io.formats.glozz.items import (
    ANY_MENTION,
    CHAIN,
    DEFINITENESS,
    LINE_END,
    MENTION_TYPES,
    NAMED_UNITS,
    Item,
    Member,
    add_item,
    corpus_hash,
    is_chained_by_referent,
    is_from_maillon,
    is_writable,
    joins_chains,
    said_span,
)
from glozz_io.formats.omissions import (
    INSIDE_A_WORD,
    NO_WORD,
    ONLY_IN_JSON,
    Aspect,
    Losses,
    WrittenFiles,
    losses_of,
    names_its_speakers,
)
from glozz_io.formats.payloads import edited_payload, payload_of, same_times
from glozz_io.formats.speech.transcriber_markup import Transcript, mark_up
from glozz_io.formats.stored_names import (
    ANONYMOUS,
    LAST_MODIFIER,
    NOBODY,
    OWN_TYPE,
    PROGRAM,
    REFERRING,
    named_features,
    referent_features,
    referents,
    relation_features,
)
from glozz_io.formats.work.record import FINISHED, UNIT, record_of
from glozz_io.formats.work.statuses import statuses
from glozz_io.messages import N_
from glozz_io.scheme.bookkeeping import EXPLETIVE
from glozz_io.scheme.usage import scheme_of
from glozz_io.text.offsets import Utf16

_KEPT = set(Aspect) - {Aspect.SCORES, *ONLY_IN_JSON}
_TURNS = {Aspect.SPEAKERS, Aspect.TIMING, Aspect.SECTIONS}
# Glozz rebuilds an id from the author and the creation date, so the three have to agree.
_GLOZZ_ID = re.compile(r"([^_\s]+)_(-?\d+)")
_FIRST_DATE = 1_700_000_000_000


@dataclass
class StoredMarkup:
    """The source's .ac text, and its bytes where they are not that text in UTF-8."""

    text: str | None = None
    bytes: builtins.bytes | None = None


@dataclass
class _Schema:
    """A schema of the source that stands for a mention."""

    type: str
    members: list[Member]
    spans: list[Span]
    mention_type: str | None


@dataclass
class StoredItems:
    """What the reader kept of the source's .aa file."""

    offsets: dict[str, list[int]] = field(default_factory=dict)
    schemas: dict[str, _Schema] = field(default_factory=dict)
    others: list[Item] = field(default_factory=list)
    mentions: list[str] = field(default_factory=list)
    unit_type: str = ""
    """Outside ANCOR's scheme: that of the mentions."""
    chains: list[Item] = field(default_factory=list)


def write(document: Document) -> WrittenFiles:
    source = payload_of(document, "markup", StoredMarkup) or StoredMarkup()
    markup, transcript, is_own = _markup(document, source.text)
    payload = payload_of(document, "glozz", StoredItems) if is_own else None
    if payload and not all(map(is_writable, payload.others + payload.chains)):
        raise edited_payload(document, N_("under glozz, an item has a name that XML forbids"))
    kept = _KEPT if transcript.utterances else _KEPT - _TURNS
    if names_its_speakers(document):
        kept = kept | {Aspect.SPEAKERS}
    losses = losses_of(document, kept, ("glozz", "markup") if is_own else ())
    data = source.bytes if is_own and source.bytes else markup.encode()
    builder = _ItemBuilder(document, transcript, markup, payload, losses)
    items = builder.build()
    root = etree.Element("annotations")
    etree.SubElement(root, "metadata", corpusHashcode=corpus_hash(data))
    for item in sorted(items, key=lambda item: "urs".index(item.kind[0])):
        add_item(root, item)
    files = {".aa": safe_xml.serialise(root), ".ac": data}
    files[".aam"] = annotation_model(items, builder.scheme)
    return WrittenFiles(files, losses)


def _markup(document: Document, own: str | None) -> tuple[str, Transcript, bool]:
    """The .ac text, its reading, and whether the source's offsets still hold in it."""
    one_line = document.text.replace("\n", " ")
    if own is None and (payload := payload_of(document, "glozz", StoredItems)):
        had_breaks = not any(item.features == LINE_END for item in payload.others)
        own = document.text if had_breaks else one_line
    if own is not None and (transcript := Transcript.of(own)).text in (document.text, one_line):
        turns = transcript.utterances
        if not turns or same_times(turns, document):
            return own, transcript, True
    has_turns = any(u.speaker or u.start_time is not None for u in document.utterances)
    marked = mark_up(document)
    for markup in (marked, one_line) if has_turns else (one_line, marked):
        if (transcript := Transcript.of(markup)).text.replace("\n", " ") == one_line:
            return markup, transcript, False
    raise FormatError(
        N_(
            "{document}: its text holds Transcriber tags or a byte order mark, which an .ac file "
            "cannot tell from markup. Remove them, or choose another format.",
            document=document.id,
        )
    )


class _ItemBuilder:
    """Makes the units, schemas and relations of a document, as close to its source's as can be."""

    def __init__(
        self,
        document: Document,
        transcript: Transcript,
        markup: str,
        payload: StoredItems | None,
        losses: Losses,
    ) -> None:
        self.document, self.transcript, self.markup = document, transcript, markup
        self.units = Utf16(markup)
        self.is_from_glozz, self.payload, self.losses = (
            bool(payload),
            payload or StoredItems(),
            losses,
        )
        self.scheme = scheme_of([document])
        self.items = list(self.payload.others)
        self.ids: dict[str, str] = {}
        self.taken = {item.id for item in self.items + self.payload.chains}
        self.ours = {m.id for m in document.mentions} | {r.id for r in document.relations}
        self.dates = count(_FIRST_DATE)
        self.person = re.sub(r"[\W_]+", "-", document.annotator or document.author or ANONYMOUS)
        self.is_ours = not payload or is_from_maillon(payload.others)
        self.by_referent = bool(self.payload.unit_type) and is_chained_by_referent(
            self.is_ours, self.payload.chains
        )
        self.labels = referents(document, losses) if self.by_referent else {}
        self.statuses = statuses(document)

    def build(self) -> list[Item]:
        self._drop_orphans()
        if not self.is_from_glozz:
            self._add_paragraphs()
        for mention in self.document.mentions:
            self._add_mention(mention)
        authors = {mention.id: self._author(mention) for mention in self.document.mentions}
        document = replace(self.document, relations=self._harmless_relations())
        if self.by_referent:
            self._add_chains(authors)
        for relation in document.relations if self.by_referent else complete_relations(document):
            if relation.source in self.ids and relation.target in self.ids:
                author = authors[relation.source]
                item = self._add("relation", relation.type, author, relation.id, relation.metadata)
                item.features = relation_features(relation)
                item.members = [["term", self.ids[n]] for n in (relation.source, relation.target)]
        if record := record_of(self.document):
            self._add_record(record)
        return self.items

    def _add_record(self, record: dict[str, str]) -> None:
        """Glozz saves nothing but its items, so this is a unit, on the first word."""
        first_word = self._offsets(self.document.tokens[0]) if self.document.tokens else []
        unit = self._add("unit", UNIT, PROGRAM)
        unit.offsets = first_word or [0, 0]
        unit.features = {FINISHED: "NO"} | record

    def _harmless_relations(self) -> list[Relation]:
        """All but those between two entities whose name a reader takes for coreference."""
        entities, kept = self.document.entity_by_mention(), []
        for relation in self.document.relations:
            ends = {entities[n] for n in (relation.source, relation.target) if n in entities}
            if len(ends) > 1 and joins_chains(relation.type, self.is_ours):
                self.losses[
                    N_('links called "{type}", which would join two chains', type=relation.type)
                ] += 1
            else:
                kept.append(relation)
        return kept

    def _author(self, mention: Mention) -> str:
        return PROGRAM if mention.suggested else self.person

    def _add_chains(self, authors: dict[str, str]) -> None:
        own = {frozenset(name for _, name in item.members): item for item in self.payload.chains}
        kind = next((item.type for item in self.payload.chains), CHAIN)
        for chain in self.document.chains:
            members = [self.ids[name] for name in chain if name in self.ids]
            if unchanged := own.get(frozenset(members)):
                self.items.append(unchanged)
            elif members[1:]:
                schema = self._add("schema", kind, authors[chain[0]])
                schema.members = [["embedded-unit", name] for name in members]

    def _drop_orphans(self) -> None:
        """Leave out the source's other items that point at a mention which is gone."""
        gone = set(self.payload.mentions) - {m.id for m in self.document.mentions}
        kept = [item for item in self.items if not any(name in gone for _, name in item.members)]
        if len(kept) < len(self.items):
            self.losses[N_("Glozz items that point at a removed mention")] = len(self.items) - len(
                kept
            )
        self.items = kept

    def _add_paragraphs(self) -> None:
        """Glozz shows only the text that paragraph units cover."""
        text, is_plain = self.document.text, not self.transcript.utterances
        if not is_plain:
            starts = [turn.start() for turn in re.finditer("<Turn", self.markup)][1:]
        elif "\n" in text:
            starts = [line.end() for line in re.finditer("\n", text)]
        else:
            starts = [utterance.start for utterance in self.document.utterances[1:]]
        for start, end in pairwise(sorted({0, *starts, len(self.markup)})):
            paragraph = self._add("unit", "paragraph", PROGRAM)
            paragraph.offsets = [self.units.to_units(start), self.units.to_units(end)]
            if is_plain and text[end - 1] == "\n":
                paragraph.features = dict(LINE_END)

    def _add_mention(self, mention: Mention) -> None:
        pieces = [offsets for span in mention.spans if (offsets := self._offsets(span))]
        if not pieces:
            self.losses[NO_WORD] += 1
            return
        is_as_read = self._own_schema(mention) or self._own_offsets(mention)
        if not is_as_read and list(map(self._read_as, pieces)) != mention.spans:
            self.losses[INSIDE_A_WORD] += 1
        kind, author = self._unit_type(mention), self._author(mention)
        features = self._features(mention, kind)
        if schema := self._own_schema(mention):
            item = self._add("schema", schema.type, author, mention.id, mention.metadata)
            item.members = schema.members
        elif len(pieces) > 1:
            parts = [self._add("unit", "NULL", author) for _ in pieces]
            for part, offsets in zip(parts, pieces, strict=True):
                part.offsets = offsets
            item = self._add("schema", kind, author, mention.id, mention.metadata)
            item.members = [["embedded-unit", part.id] for part in parts]
        else:
            item = self._add("unit", kind, author, mention.id, mention.metadata)
            item.offsets = self._own_offsets(mention) or pieces[0]
        item.features = features | self.statuses[mention.id]
        is_unmodified = item.metadata.get(LAST_MODIFIER, NOBODY) == NOBODY
        if is_unmodified and item.metadata.get("author") == PROGRAM != author:
            item.metadata[LAST_MODIFIER] = author  # who confirmed it. Its id follows its author
        self.ids[mention.id] = item.id

    def _unit_type(self, mention: Mention) -> str:
        """One that a reader of this file takes for a mention."""
        usual = self.payload.unit_type
        if self.by_referent:
            was_asked_for = usual.upper() not in NAMED_UNITS and mention.id in self.payload.offsets
            return mention.type if mention.type and was_asked_for else usual
        if self.is_ours and (usual or has_own_types(self.scheme)):
            return ANY_MENTION
        if mention.type and mention.type in MENTION_TYPES:
            return mention.type
        return "PR" if looks_like_pronoun(self.document.text_of(mention)) else "N"

    def _features(self, mention: Mention, unit_type: str) -> dict[str, str]:
        if not mention.type and unit_type in MENTION_TYPES:
            # Glozz needs a type, and this guess must not come back as the annotator's choice.
            guess = mention.predicted | {"type": unit_type}
            mention = replace(mention, type=unit_type, predicted=guess)
        if self.by_referent:
            features = referent_features(mention, self.labels.get(mention.id), OWN_TYPE, REFERRING)
        else:
            features = named_features(mention, OWN_TYPE, REFERRING)
        if mention.type and (mention.type != unit_type or unit_type.upper() in NAMED_UNITS):
            features[OWN_TYPE] = mention.type
        stated = features.get(DEFINITENESS)
        if mention.referring and stated == EXPLETIVE:
            del features[DEFINITENESS]
            self.losses[
                N_(
                    "{definiteness}={expletive} on mentions that refer",
                    definiteness=DEFINITENESS,
                    expletive=EXPLETIVE,
                )
            ] += 1
        elif not mention.referring and stated != EXPLETIVE:
            if not stated and EXPLETIVE in self.scheme.features.get(DEFINITENESS, ()):
                features[DEFINITENESS] = EXPLETIVE
            else:
                features[REFERRING] = "NO"
        return features

    def _own_schema(self, mention: Mention) -> _Schema | None:
        schema = self.payload.schemas.get(mention.id)
        if schema is None or schema.mention_type != mention.type:
            return None
        is_whole = all(name in self.ours or name in self.taken for _, name in schema.members)
        return schema if is_whole and schema.spans == mention.spans else None

    def _own_offsets(self, mention: Mention) -> list[int] | None:
        """The source's offsets, defects and all, as long as they still mean this span."""
        offsets = self.payload.offsets.get(mention.id) or [0, 0]
        return offsets if self._read_as(offsets) == mention.spans[0] else None

    def _read_as(self, offsets: list[int]) -> Span | None:
        marked = self.units.to_points(offsets[0]), self.units.to_points(offsets[-1])
        return said_span(self.transcript, marked)[0]

    def _offsets(self, span: Span) -> list[int]:
        return [self.units.to_units(edge) for edge in self.transcript.to_markup(span) or ()]

    def _add(
        self,
        kind: str,
        type_: str,
        author: str,
        name: str = "",
        metadata: dict[str, str] | None = None,
    ) -> Item:
        is_own = self.is_from_glozz and (bool(metadata) or name in self.payload.offsets)
        if name in self.taken or not (is_own or _GLOZZ_ID.fullmatch(name)):
            fresh = (f"{author}_{date}" for date in self.dates)
            name = next(name for name in fresh if name not in self.ours and name not in self.taken)
        self.taken.add(name)
        metadata = {k: v for k, v in (metadata or {}).items() if re.fullmatch(r"[A-Za-z][\w-]*", k)}
        if not metadata and (parts := _GLOZZ_ID.fullmatch(name)):
            metadata = {"author": parts[1], "creation-date": parts[2]}
            metadata |= {LAST_MODIFIER: NOBODY, "lastModificationDate": "0"}
        self.items.append(Item(kind, name, type_, metadata=metadata))
        return self.items[-1]
