"""Writing mentions, relations and chains as stand-off, over words that a TEI tree already has."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

from glozz_io.disk.safe_xml import XML_ID, Element
from glozz_io.document import COREFERENCE_TYPES, Document, Mention
from glozz_io.formats.omissions import Losses, moved_boundaries
from glozz_io.formats.stored_names import TYPE, named_features, relation_features
from glozz_io.formats.tei.elements import add, add_values, set_attributes
from glozz_io.formats.tei.urs import DOUBTFUL, attribute, identifier, words_in
from glozz_io.formats.work.record import UNIT
from glozz_io.formats.work.statuses import statuses
from glozz_io.text.segmentation import WordIndex

_NO_XML_NAME = re.compile(r"\A(?=[\d.-]|\Z)|[^A-Za-z0-9_.À-ÖØ-öø-ÿ-]")


@dataclass
class StoredTei:
    """What the reader kept of the source: its header and text, and how it wrote its annotations."""

    skeleton: str = ""
    symbols: dict[str, list[str]] = field(default_factory=dict)
    listed: list[str] = field(default_factory=list)
    chain_ids: dict[str, str] = field(default_factory=dict)
    ids: dict[str, str] = field(default_factory=dict)


class StandoffWriter:
    """Adds mentions, links and chains to a TEI tree that already has the words."""

    def __init__(
        self,
        document: Document,
        payload: StoredTei,
        root: Element,
        index: WordIndex,
        losses: Losses,
        is_standard: bool = False,
    ) -> None:
        words = words_in(root.findall("{*}text")[0])
        self.is_standard = is_standard
        self.document, self.payload, self.words = document, payload, words
        self.index, self.losses = index, losses
        self.taken = Counter(map(identifier, root.iter("*")))
        self.ids: dict[str, str] = {}
        places = (
            e for e in root.iterfind("{*}standOff") for e in e.iter("{*}standOff", "{*}annotation")
        )
        holder = next((e for e in places if attribute(e, "type") == "coreference"), None)
        if is_standard:
            holder = add(root, "standOff", type="coreference")
        elif holder is None:
            holder = add(add(root, "standOff"), "annotation", type="coreference")
        self.holder = holder
        self.statuses = statuses(document)

    def write(self, record: dict[str, str]) -> None:
        if record:
            add_values(self._structures("record-fs"), UNIT, record)
        kinds = ("mention", "expletive", "mention.discontinuous")
        groups = {kind: add(self.holder, "spanGrp", type="unit", subtype=kind) for kind in kinds}
        structures = self._structures("unit-fs")
        listed = set(self.payload.listed)
        self.losses.update(self.moved_boundaries())
        for mention in self.document.mentions:
            self._write_mention(mention, mention.id in listed, groups, structures)
        self._write_relations("coreference", "r-COREFERENCE-")
        self._write_relations("associative_anaphora", "r-ASSOCIATIVE-")
        group = add(self.holder, "linkGrp", type="schema", subtype="chain")
        known = self.payload.chain_ids
        for chain in self.document.chains:
            members = [f"#{self.ids[name]}" for name in chain if name in self.ids]
            if len(members) > 1 or (members and min(chain) in known):
                name = self._free(known.get(min(chain), f"s-CHAIN-{len(group)}"))
                add(group, "link", id=name, target=" ".join(members))
        for empty in [part for part in self.holder if not len(part)] if self.is_standard else ():
            if attribute(empty, "subtype") != "mention":
                self.holder.remove(empty)

    def moved_boundaries(self) -> Losses:
        return moved_boundaries(self.document.mentions, self.index)

    def place_of(self, mention: Mention, listed: bool) -> dict[str, str]:
        """The attributes that point at its words, if it has any."""
        ranges = [words for span in mention.spans if (words := self.index.touched(span))]
        if not ranges:
            return {}
        if listed or ranges[1:]:
            return {"target": " ".join(self._pointer(n) for own in ranges for n in own)}
        return {"from_": self._pointer(ranges[0][0]), "to": self._pointer(ranges[0][-1])}

    def _structures(self, kind: str) -> Element:
        if self.is_standard:
            return add(self.holder, "fvLib", n=kind)
        return add(self.holder, "div", type=kind)

    def _write_mention(
        self, mention: Mention, listed: bool, groups: dict[str, Element], structures: Element
    ) -> None:
        if not (place := self.place_of(mention, listed)):
            return
        kind = "mention.discontinuous" if "target" in place else "mention"
        name = self._id(mention.id, "u-MENTION-" if mention.referring else "u-EXPLETIVE-")
        self.ids[mention.id] = name
        span = add(groups[kind if mention.referring else "expletive"], "span", id=name)
        set_attributes(span, **place)
        if self.is_standard:
            score = None if mention.score is None else str(min(max(mention.score, 0), 1))
            set_attributes(span, cert=score, type=DOUBTFUL if mention.doubtful else None)
        features = named_features(mention, TYPE) | self.statuses[mention.id]
        self._write_features(span, structures, mention.type, features)

    def _write_relations(self, kind: str, prefix: str) -> None:
        relations = [
            relation
            for relation in self.document.relations
            if (relation.type in COREFERENCE_TYPES) == (kind == "coreference")
            and {relation.source, relation.target} <= self.ids.keys()
        ]
        if not relations and kind != "coreference":
            return
        group = add(self.holder, "linkGrp", type="relation", subtype=kind)
        structures = self._structures("relation-fs")
        for relation in relations:
            ends = f"#{self.ids[relation.target]} #{self.ids[relation.source]}"
            link = add(group, "link", id=self._id(relation.id, prefix), target=ends)
            self._write_features(link, structures, relation.type, relation_features(relation, TYPE))

    def _write_features(
        self, owner: Element, structures: Element, kind: str | None, features: dict[str, str]
    ) -> None:
        if values := ({TYPE: kind} if kind else {}) | features:
            structure = add(structures, "fs", id=self._free(f"{identifier(owner)}-fs"))
            set_attributes(owner, ana=f"#{identifier(structure)}")
            symbols = self.payload.symbols.get(identifier(owner), ())
            for name, value in values.items():
                plain = _NO_XML_NAME.sub("_", name) if self.is_standard else name
                feature = add(structure, "f", name=plain, n=None if plain == name else name)
                if name in symbols:
                    add(feature, "symbol", value=value)
                else:
                    add(feature, "string", value)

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
