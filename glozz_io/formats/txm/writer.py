"""Writing TXM's two files, in the shape of Democrat's."""

from __future__ import annotations

import re
from dataclasses import dataclass

from lxml import etree

from glozz_io.disk import safe_xml
from glozz_io.disk.safe_xml import Element, xml_safe
from glozz_io.document import Document, Span
from glozz_io.formats.omissions import (
    WORK,
    Aspect,
    Losses,
    WrittenFiles,
    losses_of,
    moved_boundaries,
    unsaid_lines,
)
from glozz_io.formats.payloads import payload_of
from glozz_io.formats.stored_names import REFERENT, TYPE, referent_features, referents
from glozz_io.formats.tei.elements import add, add_values
from glozz_io.formats.tei.urs import NAMESPACE, TEI
from glozz_io.formats.work.record import UNIT, record_of
from glozz_io.formats.work.statuses import statuses
from glozz_io.text.segmentation import WordIndex, words_by_utterance

_TXM = "http://textometrie.org/1.0"
_KEPT = {Aspect.SPEAKERS, Aspect.TYPES, Aspect.FEATURES, Aspect.LABELS, *WORK}


@dataclass
class _Payload:
    """The source's word ids, by which TXM ties annotations to the corpus that it has."""

    words: list[str]


def write(document: Document) -> WrittenFiles:
    losses = losses_of(document, _KEPT) + unsaid_lines(document)
    lines = words_by_utterance(document)
    spans = [word for _, words in lines for word in words]
    payload, stem = payload_of(document, "txm", _Payload), re.sub(r"\W", "_", document.id)
    is_own = payload and spans == document.tokens and len(payload.words) == len(spans)
    ids = payload.words if payload and is_own else [f"w_{stem}_{n + 1}" for n in range(len(spans))]
    text, number = _root(document), 0
    body = add(text, "text")
    for rank, (utterance, words) in enumerate(lines):
        block = add(body, "u", who=utterance.speaker) if utterance.speaker else add(body, "p")
        sentence = add(block, "s", n=str(rank))
        for start, end in words:
            word = add(sentence, "w", id=ids[number], n=str(number))
            form = xml_safe(document.text[start:end]).strip() or "\ufffd"
            etree.SubElement(word, f"{{{_TXM}}}form").text = form
            number += 1
    urs = _annotations(document, ids, spans, losses)
    return WrittenFiles(
        {".xml": safe_xml.serialise(text), "-urs.xml": safe_xml.serialise(urs)}, losses
    )


def _annotations(document: Document, ids: list[str], spans: list[Span], losses: Losses) -> Element:
    index, status_of = WordIndex(spans), statuses(document)
    root, labels = _root(document), referents(document, losses)
    add(root, "text")
    holder = add(add(root, "standOff"), "annotations", type="coreference")
    units = add(holder, "annotationGrp", type="Unit", subtype="MENTION")
    schemas = add(holder, "annotationGrp", type="Schema", subtype="CHAINE")
    of_units, of_schemas = (add(holder, "div", type=f"{kind}-fs") for kind in ("unit", "schema"))
    names: dict[str, str] = {}
    mentions = [m for m in document.mentions if m.referring and len(m.spans) == 1]
    losses.update(moved_boundaries(mentions, index))
    for mention in mentions:
        if not (words := index.touched(mention.spans[0])):
            continue
        name = names[mention.id] = f"u-MENTION-{len(names)}"
        first, last = f"text:{ids[words[0]]}", f"text:{ids[words[-1]]}"
        add(units, "span", id=name, from_=first, to=last, ana=f"#{name}-fs")
        kind = {TYPE: mention.type} if mention.type else {}
        features = referent_features(mention, labels.get(mention.id), TYPE)
        add_values(of_units, f"{name}-fs", kind | features | status_of[mention.id])
    for number, chain in enumerate(document.chains):
        members = [f"#{names[n]}" for n in chain if n in names]
        if members and chain[0] in labels:
            name = f"s-CHAINE-{number}"
            add(schemas, "link", id=name, target=" ".join(members), ana=f"#{name}-fs")
            add_values(
                of_schemas,
                f"{name}-fs",
                {REFERENT: labels[chain[0]], "NB MAILLONS": str(len(members))},
            )
    if ids and (record := record_of(document, spans)):
        # TXM saves nothing but units, relations and schemas, so this is a unit, on the first word.
        group = add(holder, "annotationGrp", type="Unit", subtype=UNIT)
        units.addnext(group)
        name, word = f"u-{UNIT}-0", f"text:{ids[0]}"
        add(group, "span", id=name, from_=word, to=word, ana=f"#{name}-fs")
        add_values(of_units, f"{name}-fs", record)
    return root


def _root(document: Document) -> Element:
    root = etree.Element(TEI + "TEI", nsmap={None: NAMESPACE, "txm": _TXM})
    statement = add(add(add(root, "teiHeader"), "fileDesc"), "titleStmt")
    add(statement, "title", document.id)
    return root
