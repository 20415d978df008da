"""Writing TXM's two files, in the shape of Democrat's."""

from __future__ import annotations

import re
from dataclasses import dataclass

from lxml import etree

from glozz_io.disk import safe_xml
from glozz_io.disk.safe_xml import XML_ID, Element, xml_safe
from glozz_io.document import Document
from glozz_io.formats.omissions import (
    Aspect,
    Losses,
    WrittenFiles,
    losses_of,
    moved_boundaries,
    unsaid_lines,
)
from glozz_io.formats.payloads import payload_of
from glozz_io.formats.stored_names import REFERENT, TYPE, referent_features, referents
from glozz_io.formats.tei.urs import NAMESPACE, TEI
from glozz_io.text.segmentation import WordIndex, words_by_utterance

_TXM = "http://textometrie.org/1.0"
_KEPT = {Aspect.SPEAKERS, Aspect.TYPES, Aspect.FEATURES, Aspect.LABELS}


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
    body = _add(text, "text")
    for rank, (utterance, words) in enumerate(lines):
        block = _add(body, "u", who=utterance.speaker) if utterance.speaker else _add(body, "p")
        sentence = _add(block, "s", n=str(rank))
        for start, end in words:
            word = _add(sentence, "w", id=ids[number], n=str(number))
            form = xml_safe(document.text[start:end]).strip() or "\ufffd"
            etree.SubElement(word, f"{{{_TXM}}}form").text = form
            number += 1
    urs = _annotations(document, ids, WordIndex(spans), losses)
    return WrittenFiles(
        {".xml": safe_xml.serialise(text), "-urs.xml": safe_xml.serialise(urs)}, losses
    )


def _annotations(document: Document, ids: list[str], index: WordIndex, losses: Losses) -> Element:
    root, labels = _root(document), referents(document, losses)
    _add(root, "text")
    holder = _add(_add(root, "standOff"), "annotations", type="coreference")
    units = _add(holder, "annotationGrp", type="Unit", subtype="MENTION")
    schemas = _add(holder, "annotationGrp", type="Schema", subtype="CHAINE")
    of_units, of_schemas = (_add(holder, "div", type=f"{kind}-fs") for kind in ("unit", "schema"))
    names: dict[str, str] = {}
    mentions = [m for m in document.mentions if m.referring and len(m.spans) == 1]
    losses.update(moved_boundaries(mentions, index))
    for mention in mentions:
        if not (words := index.touched(mention.spans[0])):
            continue
        name = names[mention.id] = f"u-MENTION-{len(names)}"
        ends = {"from": f"text:{ids[words[0]]}", "to": f"text:{ids[words[-1]]}"}
        _add(units, "span", id=name, **ends, ana=f"#{name}-fs")
        kind = {TYPE: mention.type} if mention.type else {}
        _describe(of_units, name, kind | referent_features(mention, labels.get(mention.id), TYPE))
    for number, chain in enumerate(document.chains):
        members = [f"#{names[n]}" for n in chain if n in names]
        if members and chain[0] in labels:
            name = f"s-CHAINE-{number}"
            _add(schemas, "link", id=name, target=" ".join(members), ana=f"#{name}-fs")
            _describe(
                of_schemas, name, {REFERENT: labels[chain[0]], "NB MAILLONS": str(len(members))}
            )
    return root


def _root(document: Document) -> Element:
    root = etree.Element(TEI + "TEI", nsmap={None: NAMESPACE, "txm": _TXM})
    statement = _add(_add(_add(root, "teiHeader"), "fileDesc"), "titleStmt")
    _add(statement, "title").text = xml_safe(document.id)
    return root


def _describe(holder: Element, owner: str, features: dict[str, str]) -> None:
    structure = _add(holder, "fs", id=f"{owner}-fs")
    for name, value in features.items():
        _add(_add(structure, "f", name=name), "string").text = xml_safe(value)


def _add(parent: Element, tag: str, /, **values: str) -> Element:
    attributes = {XML_ID if key == "id" else key: xml_safe(value) for key, value in values.items()}
    return etree.SubElement(parent, TEI + tag, attributes)
