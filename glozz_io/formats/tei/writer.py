"""Writing ANCOR's TEI-URS, into the source's own markup when there is one."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

from lxml import etree

from glozz_io.disk import safe_xml
from glozz_io.disk.safe_xml import XML_ID, Element, xml_safe
from glozz_io.disk.source import Source
from glozz_io.document import COREFERENCE_TYPES, Document, Mention
from glozz_io.formats.building import named_features
from glozz_io.formats.omissions import Aspect, Losses, WrittenFiles, losses_of
from glozz_io.formats.payloads import payload_of, same_times
from glozz_io.formats.tei.urs import (
    MADE_UP_ID,
    NAMESPACE,
    TEI,
    attribute,
    identifier,
    read_text,
    words_in,
)
from glozz_io.text.segmentation import WordIndex, words_by_utterance

_KEPT = set(Aspect) - {Aspect.SCORES, Aspect.AUTHORS, Aspect.COVERAGE}
_NAME = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)


@dataclass
class StoredTei:
    """What the reader kept of the source: its header and text, and how it wrote its annotations."""

    skeleton: str = ""
    symbols: dict[str, list[str]] = field(default_factory=dict)
    listed: list[str] = field(default_factory=list)
    chain_ids: dict[str, str] = field(default_factory=dict)
    ids: dict[str, str] = field(default_factory=dict)


def write(document: Document) -> WrittenFiles:
    payload = payload_of(document, "tei", StoredTei) or StoredTei()
    root = _own_skeleton(document, payload)
    losses = losses_of(document, _KEPT, () if root is None else ("tei",))
    if root is None:
        root, payload = _new_skeleton(document), StoredTei()
        spans = [word for _, words in words_by_utterance(document) for word in words]
        if read_text(root, Source("", b""))[0].text != document.text:
            losses["spacing and characters outside words"] = 1
    else:
        spans = document.tokens
    if document.mentions or document.annotated.mentions:
        words = words_in(root.findall("{*}text")[0])
        _StandoffWriter(document, payload, root, words, WordIndex(spans), losses).write()
    etree.indent(root)
    return WrittenFiles({".tei": safe_xml.serialise(root)}, losses)


def _add(parent: Element, tag: str, text: str | None = None, **attributes: str | None) -> Element:
    element = etree.SubElement(parent, TEI + tag)
    element.text = None if text is None else xml_safe(text)
    for name, value in attributes.items():
        if value is not None:
            element.set(XML_ID if name == "id" else TEI + name.rstrip("_"), xml_safe(value))
    return element


def _own_skeleton(document: Document, payload: StoredTei) -> Element | None:
    """The source's header and text, unless the document's words or times have changed."""
    if not payload.skeleton:
        return None
    root = safe_xml.parse(payload.skeleton, f"{document.id} (its TEI source)")
    stored, _ = read_text(root, Source(document.id, b""))
    is_same = (stored.text, stored.tokens) == (document.text, document.tokens)
    return root if is_same and same_times(stored.utterances, document) else None


def _new_skeleton(document: Document) -> Element:
    root = etree.Element(TEI + "TEI", nsmap={"tei": NAMESPACE})
    header = _add(root, "teiHeader")
    description = _add(header, "fileDesc")
    _add(_add(description, "titleStmt"), "title", document.id)
    _add(_add(description, "publicationStmt"), "p", "Unpublished")
    _add(_add(description, "sourceDesc"), "p", "Converted by Maillon")
    people = _add_people(header, document)
    body = _add(_add(root, "text"), "body")
    section, division, timeline = None, None, body
    for number, (utterance, words) in enumerate(words_by_utterance(document)):
        if division is None or utterance.section != section:
            section = utterance.section
            division = _add(body, "div", type="section", id=f"s.{len(body) + 1}")
            timeline = _add(division, "timeline", unit="s")
        name = f"u.{number}"
        turn = _add(division, "u", id=name, who=people.get(utterance.speaker or ""))
        for edge, time in (("start", utterance.start_time), ("end", utterance.end_time)):
            if time is not None:
                _add(timeline, "when", interval=f"{time:f}".rstrip("0").rstrip("."), id=name + edge)
                turn.set(TEI + edge, f"#{name}{edge}")
        for rank, (start, end) in enumerate(words):
            form = xml_safe(document.text[start:end]).strip() or "\ufffd"
            joined = rank + 1 < len(words) and words[rank + 1][0] == end
            tag = "w" if any(map(str.isalnum, form)) else "pc"
            _add(turn, tag, form, id=f"{name}.w{rank}", join="right" if joined else None)
    for empty in root.xpath("//t:timeline[not(*)]", namespaces={"t": NAMESPACE}):
        empty.getparent().remove(empty)
    return root


def _add_people(header: Element, document: Document) -> dict[str, str]:
    speakers = dict.fromkeys(u.speaker for u in document.utterances if u.speaker)
    if not speakers:
        return {}
    participants = _add(_add(header, "profileDesc"), "particDesc")
    people = {}
    for number, speaker in enumerate(speakers, 1):
        # A name that cannot be an xml:id, or might clash with one of ours, goes in @n.
        is_id = _NAME.fullmatch(speaker) and not {".", "-"} & set(speaker)
        name = speaker if is_id else f"{MADE_UP_ID}{number}"
        _add(
            _add(participants, "person", id=name, n=None if is_id else speaker), "persName", speaker
        )
        people[speaker] = f"#{name}"
    return people


class _StandoffWriter:
    """Adds mentions, links and chains to a TEI tree that already has the words."""

    def __init__(
        self,
        document: Document,
        payload: StoredTei,
        root: Element,
        words: list[Element],
        index: WordIndex,
        losses: Losses,
    ) -> None:
        self.document, self.payload, self.words = document, payload, words
        self.index, self.losses = index, losses
        self.taken = Counter(map(identifier, root.iter("*")))
        self.ids: dict[str, str] = {}
        places = (
            e for e in root.iterfind("{*}standOff") for e in e.iter("{*}standOff", "{*}annotation")
        )
        holder = next((e for e in places if attribute(e, "type") == "coreference"), None)
        if holder is None:
            holder = _add(_add(root, "standOff"), "annotation", type="coreference")
        self.holder = holder

    def write(self) -> None:
        kinds = ("mention", "expletive", "mention.discontinuous")
        groups = {kind: _add(self.holder, "spanGrp", type="unit", subtype=kind) for kind in kinds}
        structures = _add(self.holder, "div", type="unit-fs")
        listed = set(self.payload.listed)
        for mention in self.document.mentions:
            self._write_mention(mention, mention.id in listed, groups, structures)
        self._write_relations("coreference", "r-COREFERENCE-")
        self._write_relations("associative_anaphora", "r-ASSOCIATIVE-")
        group = _add(self.holder, "linkGrp", type="schema", subtype="chain")
        known = self.payload.chain_ids
        for chain in self.document.chains:
            members = [f"#{self.ids[name]}" for name in chain if name in self.ids]
            if len(members) > 1 or (members and min(chain) in known):
                name = self._free(known.get(min(chain), f"s-CHAIN-{len(group)}"))
                _add(group, "link", id=name, target=" ".join(members))

    def _write_mention(
        self, mention: Mention, listed: bool, groups: dict[str, Element], structures: Element
    ) -> None:
        ranges = [words for span in mention.spans if (words := self.index.touched(span))]
        if not ranges:
            self.losses["mentions that hold no word"] += 1
            return
        edges = [(self.index.starts[words[0]], self.index.ends[words[-1]]) for words in ranges]
        if edges != mention.spans:
            self.losses["mention boundaries inside a word"] += 1
        listed |= len(ranges) > 1
        kind = "mention.discontinuous" if listed else "mention"
        name = self._id(mention.id, "u-MENTION-" if mention.referring else "u-EXPLETIVE-")
        self.ids[mention.id] = name
        span = _add(groups[kind if mention.referring else "expletive"], "span", id=name)
        if listed:
            span.set(TEI + "target", " ".join(self._pointer(n) for words in ranges for n in words))
        else:
            span.set(TEI + "from", self._pointer(ranges[0][0]))
            span.set(TEI + "to", self._pointer(ranges[0][-1]))
        self._write_features(span, structures, mention.type, named_features(mention))

    def _write_relations(self, kind: str, prefix: str) -> None:
        relations = [
            relation
            for relation in self.document.relations
            if (relation.type in COREFERENCE_TYPES) == (kind == "coreference")
            and {relation.source, relation.target} <= self.ids.keys()
        ]
        if not relations and kind != "coreference":
            return
        group = _add(self.holder, "linkGrp", type="relation", subtype=kind)
        structures = _add(self.holder, "div", type="relation-fs")
        for relation in relations:
            ends = f"#{self.ids[relation.target]} #{self.ids[relation.source]}"
            link = _add(group, "link", id=self._id(relation.id, prefix), target=ends)
            self._write_features(link, structures, relation.type, relation.features)

    def _write_features(
        self, owner: Element, structures: Element, kind: str | None, features: dict[str, str]
    ) -> None:
        if values := ({"type": kind} if kind else {}) | features:
            structure = _add(structures, "fs", id=self._free(f"{identifier(owner)}-fs"))
            owner.set(TEI + "ana", f"#{identifier(structure)}")
            symbols = self.payload.symbols.get(identifier(owner), ())
            for name, value in values.items():
                feature = _add(structure, "f", name=name)
                if name in symbols:
                    _add(feature, "symbol", value=value)
                else:
                    _add(feature, "string", value)

    def _pointer(self, number: int) -> str:
        word = self.words[number]
        if not identifier(word):
            word.set(XML_ID, self._free(f"w.{number}"))
        return f"#{identifier(word)}"

    def _id(self, ours: str, prefix: str) -> str:
        usual = prefix + re.sub(r"[^\w.-]", "_", ours, flags=re.ASCII)
        return self._free(self.payload.ids.get(ours, usual))

    def _free(self, name: str) -> str:
        self.taken[name] += 1
        return name if self.taken[name] == 1 else self._free(f"{name}.{self.taken[name]}")
