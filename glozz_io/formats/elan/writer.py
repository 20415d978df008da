"""Writing an .eaf file: the original's own tree, with tiers of mentions and entities added.

The tree is edited in place, since ELAN's libraries drop the attributes that they do not know.
"""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from lxml import etree

from glozz_io.disk import safe_xml
from glozz_io.disk.safe_xml import Element, xml_safe
from glozz_io.disk.source import Source
from glozz_io.document import Document, Mention, Utterance
from glozz_io.formats.elan import places, reader
from glozz_io.formats.elan.fitting import counterparts, in_order_of_time
from glozz_io.formats.elan.mention_tiers import ENTITIES, FEATURES, MENTIONS, Clock
from glozz_io.formats.elan.tier_tree import numbers_after
from glozz_io.formats.omissions import WORK, Aspect, Losses, WrittenFiles, losses_of, unsaid_lines
from glozz_io.formats.payloads import payload_of
from glozz_io.formats.stored_names import EXPLETIVE, TYPE, distinct_labels, stored_features
from glozz_io.formats.work.record import record_of
from glozz_io.formats.work.statuses import statuses
from glozz_io.limits import CHECKED_ON_ARRIVAL, Limits
from glozz_io.messages import N_
from glozz_io.text.escaping import percent_escaped
from glozz_io.text.segmentation import utterances_of

_KEPT = {Aspect.SPEAKERS, Aspect.TIMING, Aspect.TYPES, Aspect.FEATURES, Aspect.EXPLETIVES}
_KEPT |= {Aspect.DISCONTINUOUS, Aspect.LABELS, *WORK}
_SPEECH, _ASSOCIATION = "speech", "Symbolic_Association"
_MILLISECONDS_A_LETTER = 60
_escape = partial(percent_escaped, reserved=re.compile(r"[%=\s]"))
_SCHEMA_ORDER = ["LICENSE", "HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE", "LOCALE", "LANGUAGE"]
_SCHEMA_ORDER += ["CONSTRAINT"]


@dataclass
class _Payload:
    """The source file, and which of its tiers hold speech."""

    xml: str
    tiers: list[str]
    emptied: int = 0
    """How many of its values could have given away a name that has left the text."""


def write(document: Document) -> WrittenFiles:
    own, recorded = own_tree(document), document
    losses = losses_of(document, _KEPT, ("eaf",) if own else ()) + unsaid_lines(document)
    if own is None:
        if not document.utterances:
            document.utterances = utterances_of(document.text)
        tree, clock = _Tree(_empty_tree()), _orderly_clock(document, losses)
        for utterance, times in zip(document.utterances, clock.times, strict=True):
            tier = tree.tier(f"tx@{utterance.speaker}" if utterance.speaker else "tx", _SPEECH)
            tier.attrib.update({"PARTICIPANT": xml_safe(utterance.speaker or "")})
            tree.align(tier, times, document.text[utterance.start : utterance.end])
    else:
        root, stored, turns = own
        times_in_file = reader.clock_of(replace(document, utterances=turns)).times
        tree, clock = _Tree(root), Clock(document, times_in_file)
        if any(after.start < before.start for before, after in pairwise(turns)):
            recorded = in_order_of_time(document, stored, turns)
        if emptied := document.source["eaf"].get("emptied"):
            losses[N_("sounds or translations of a turn whose names have changed")] = emptied
    if document.utterances:
        _add_mentions(tree, clock, losses)
    said = [(utterance.start, utterance.end) for utterance in recorded.utterances]
    for name, value in record_of(recorded, said).items():
        tree.keep(name, xml_safe(value))
    return WrittenFiles({".eaf": tree.serialise()}, losses)


def stored_file(
    document: Document, limits: Limits = CHECKED_ON_ARRIVAL
) -> tuple[Document, Element] | None:
    """The ELAN file that the document came from: as it reads, and as a tree."""
    if (payload := payload_of(document, "eaf", _Payload)) is None:
        return None
    name = N_("{document} (its ELAN source)", document=document.id)
    root = safe_xml.parse(payload.xml, name, limits.depth, blanks=False)
    return reader.read_tree(root, Source.kept(name, limits, tuple(payload.tiers)))[0], root


def own_tree(document: Document) -> tuple[Element, Document, list[Utterance]] | None:
    """If it fits: the tree, what it says, and its turn for each of the document's."""
    if (found := stored_file(document)) is None:
        return None
    stored, root = found
    turns = counterparts(stored, document)
    return None if turns is None else (root, stored, turns)


def _empty_tree() -> Element:
    root = etree.Element("ANNOTATION_DOCUMENT", AUTHOR="", DATE="1970-01-01T00:00:00Z")
    root.attrib.update({"FORMAT": "3.0", "VERSION": "3.0", reader.SCHEMA: reader.SCHEMA_ADDRESS})
    etree.SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    return root


def _orderly_clock(document: Document, losses: Losses) -> Clock:
    """ELAN needs times for all, in the text's order, and no tier may overlap itself."""
    times: list[tuple[int, int]] = []
    busy_until: dict[str | None, int] = {}
    for utterance, stated in zip(document.utterances, reader.clock_of(document).times, strict=True):
        before, letters = times[-1] if times else (-1, 0), utterance.end - utterance.start
        start = before[1] if utterance.start_time is None else stated[0]
        start = max(start, before[0] + 1, busy_until.get(utterance.speaker, 0))
        end = stated[1] or start + _MILLISECONDS_A_LETTER * letters
        busy_until[utterance.speaker] = end = max(end, start + letters)
        if abs(start - stated[0]) > 1 or end != stated[1]:
            losses[N_("true times, for utterances that had none or overlapped")] += 1
        times.append((start, end))
    return Clock(document, times)


def _add_mentions(tree: _Tree, clock: Clock, losses: Losses) -> None:
    """A mention goes on its speaker's first tier that is free at that time."""
    document = clock.document
    labels, status_of = distinct_labels(document, losses), statuses(document)
    busy_until: defaultdict[str | None, list[int]] = defaultdict(list)
    finder, found = places.Finder(clock), {}
    for mention in document.mentions:
        if not _is_said(mention, clock):
            losses[N_("mentions outside the utterances")] += 1
            continue
        speaker = document.utterances[clock.utterance_at(mention.start)].speaker
        start, ends = clock.time_at(mention.start), busy_until[speaker]
        end = max(start + 1, clock.time_at(mention.end))
        level = next((n for n, taken in enumerate(ends) if taken <= start), len(ends))
        ends[level : level + 1] = [end]
        suffix = f" {level + 1}" + (f"@{speaker}" if speaker else "")
        tier = tree.tier(MENTIONS + suffix, MENTIONS)
        if speaker:
            tier.set("PARTICIPANT", xml_safe(speaker))
        name = tree.align(tier, (start, end), document.text_of(mention))
        found[name] = finder.place_of(mention)
        entity = None if mention.chain_unknown else labels.get(mention.id)
        features = _features(mention, status_of[mention.id])
        for kind, value in ((ENTITIES, entity), (FEATURES, features)):
            if value:
                tree.attach(tree.tier(kind + suffix, kind, MENTIONS + suffix), name, value)
    if found:
        tree.keep(places.PROPERTY, places.spelt(found))


def _is_said(mention: Mention, clock: Clock) -> bool:
    """The file has only the utterances, and not the name that a text puts before one."""
    text, utterances = clock.document.text, clock.document.utterances
    for start, end in mention.spans:
        own = utterances[clock.utterance_at(start) : clock.utterance_at(end - 1) + 1]
        gaps = (text[before.end : after.start] for before, after in pairwise(own))
        if start < own[0].start or end > own[-1].end or any(map(str.strip, gaps)):
            return False
    return True


def _features(mention: Mention, status: dict[str, str]) -> str:
    values = {TYPE: mention.type} if mention.type else {}
    values |= stored_features(mention, TYPE, EXPLETIVE) | status
    entries = [f"{_escape(name)}={_escape(value)}" for name, value in values.items()]
    return " ".join(entries if mention.referring else [EXPLETIVE, *entries])


class _Tree:
    """An ELAN document that tiers and annotations are added to."""

    def __init__(self, root: Element) -> None:
        self.root, self._tiers = root, dict[str, Element]()
        order = root.find("TIME_ORDER")
        self._slots = etree.SubElement(root, "TIME_ORDER") if order is None else order
        self._numbers = numbers_after(root)

    def tier(self, name: str, kind: str, parent: str | None = None) -> Element:
        if name not in self._tiers:
            values = {"LINGUISTIC_TYPE_REF": kind, "TIER_ID": xml_safe(name)}
            values |= {"PARENT_REF": xml_safe(parent)} if parent else {}
            self._tiers[name] = etree.SubElement(self.root, "TIER", values)
            details = {"TIME_ALIGNABLE": str(not parent).lower(), "GRAPHIC_REFERENCES": "false"}
            if parent:
                details["CONSTRAINTS"] = _ASSOCIATION
                self._declare(
                    "CONSTRAINT", "STEREOTYPE", _ASSOCIATION, {"DESCRIPTION": "One to one"}
                )
            self._declare("LINGUISTIC_TYPE", "LINGUISTIC_TYPE_ID", kind, details)
        return self._tiers[name]

    def align(self, tier: Element, times: tuple[int, int], value: str) -> str:
        ends = {f"TIME_SLOT_REF{rank}": f"ts{next(self._numbers)}" for rank in (1, 2)}
        for name, time in zip(ends.values(), times, strict=True):
            etree.SubElement(self._slots, "TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(time))
        return self._annotate(tier, "ALIGNABLE_ANNOTATION", ends, value)

    def attach(self, tier: Element, parent: str, value: str) -> None:
        self._annotate(tier, "REF_ANNOTATION", {"ANNOTATION_REF": parent}, value)

    def keep(self, name: str, value: str) -> None:
        """In the header, where ELAN saves it again and shows it to nobody."""
        header = self.root.find("HEADER")
        header = etree.SubElement(self.root, "HEADER") if header is None else header
        etree.SubElement(header, "PROPERTY", NAME=name).text = value

    def serialise(self) -> bytes:
        rank = {tag: n for n, tag in enumerate(_SCHEMA_ORDER)}
        self.root[:] = sorted(self.root, key=lambda child: rank.get(str(child.tag), len(rank)))
        for counter in self.root.iterfind("HEADER/PROPERTY[@NAME='lastUsedAnnotationId']"):
            counter.text = str(next(self._numbers))
        return safe_xml.serialise(self.root)

    def _declare(self, tag: str, key: str, name: str, details: dict[str, str]) -> None:
        if self.root.find(f"{tag}[@{key}='{name}']") is None:
            etree.SubElement(self.root, tag, {key: name, **details})

    def _annotate(self, tier: Element, tag: str, values: dict[str, str], value: str) -> str:
        name, holder = f"a{next(self._numbers)}", etree.SubElement(tier, "ANNOTATION")
        annotation = etree.SubElement(holder, tag, {"ANNOTATION_ID": name, **values})
        etree.SubElement(annotation, "ANNOTATION_VALUE").text = " ".join(xml_safe(value).split())
        return name
