"""Writing ANCOR's TEI-URS, into the source's own markup when there is one."""

from __future__ import annotations

from lxml import etree

from glozz_io.disk import safe_xml
from glozz_io.disk.safe_xml import Element, xml_safe
from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.formats.omissions import ONLY_IN_JSON, Aspect, WrittenFiles, losses_of
from glozz_io.formats.payloads import payload_of
from glozz_io.formats.tei import edition
from glozz_io.formats.tei.elements import add, add_header, add_people, new_root, spelt_seconds
from glozz_io.formats.tei.mending import tokenised_turns
from glozz_io.formats.tei.standoff_writer import StandoffWriter, StoredTei
from glozz_io.formats.tei.urs import (
    NAMESPACE,
    TEI,
    read_text,
)
from glozz_io.formats.work.record import record_of
from glozz_io.limits import CHECKED_ON_ARRIVAL, Limits
from glozz_io.messages import N_
from glozz_io.text.segmentation import WordIndex, words_by_utterance

_KEPT = set(Aspect) - {Aspect.SCORES, Aspect.AUTHORS, *ONLY_IN_JSON}


def write(document: Document) -> WrittenFiles:
    if written := edition.write(document, ".tei"):
        return written
    payload = payload_of(document, "tei", StoredTei) or StoredTei()
    root = _own_skeleton(document)
    losses = losses_of(document, _KEPT, () if root is None else ("tei",))
    if root is None:
        root, payload = _new_skeleton(document), StoredTei()
        spans = [word for _, words in words_by_utterance(document) for word in words]
        if read_text(root, Source.kept(document.id))[0].text != document.text:
            losses[N_("spacing and characters outside words")] = 1
    else:
        spans = document.tokens
    record = record_of(document, spans)
    if document.mentions or record:
        StandoffWriter(document, payload, root, WordIndex(spans), losses).write(record)
    etree.indent(root)
    return WrittenFiles({".tei": safe_xml.serialise(root)}, losses)


def stored_file(
    document: Document, limits: Limits = CHECKED_ON_ARRIVAL
) -> tuple[Document, Element] | None:
    """What was kept of the TEI file that the document came from: as it reads, and as a tree."""
    payload = payload_of(document, "tei", StoredTei)
    if payload is None or not payload.skeleton:
        return None
    name = N_("{document} (its TEI source)", document=document.id)
    root = safe_xml.parse(payload.skeleton, name, limits.depth)
    return read_text(root, Source.kept(name, limits))[0], root


def _own_skeleton(document: Document) -> Element | None:
    """None if the document's words or times have changed."""
    if (found := stored_file(document)) is None:
        return None
    stored, root = found
    ours, theirs = (
        [(turn.words, turn.start, turn.end) for turn in tokenised_turns(side)[0]]
        for side in (stored, document)
    )
    return root if ours == theirs and len(stored.tokens) == len(document.tokens) else None


def _new_skeleton(document: Document) -> Element:
    root = new_root(is_standard=False)
    people = add_people(add_header(root, document.id), document)
    body = add(add(root, "text"), "body")
    section, division, timeline = None, None, body
    for number, (utterance, words) in enumerate(words_by_utterance(document)):
        if division is None or utterance.section != section:
            section = utterance.section
            division = add(body, "div", type="section", id=f"s.{len(body) + 1}")
            timeline = add(division, "timeline", unit="s")
        name = f"u.{number}"
        turn = add(division, "u", id=name, who=people.get(utterance.speaker or ""))
        for edge, time in (("start", utterance.start_time), ("end", utterance.end_time)):
            if time is not None:
                add(timeline, "when", interval=spelt_seconds(time), id=name + edge)
                turn.set(TEI + edge, f"#{name}{edge}")
        for rank, (start, end) in enumerate(words):
            form = xml_safe(document.text[start:end]).strip() or "\ufffd"
            joined = rank + 1 < len(words) and words[rank + 1][0] == end
            tag = "w" if any(map(str.isalnum, form)) else "pc"
            add(turn, tag, form, id=f"{name}.w{rank}", join="right" if joined else None)
    for empty in root.xpath("//t:timeline[not(*)]", namespaces={"t": NAMESPACE}):
        empty.getparent().remove(empty)
    return root
