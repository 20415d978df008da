"""Making TEI's elements, in ANCOR's dialect or in the standard's."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import count

from lxml import etree

from glozz_io.disk.safe_xml import XML_ID, Element, xml_safe
from glozz_io.document import Document
from glozz_io.formats.tei.urs import MADE_UP_ID, NAMESPACE, TEI

_NAME = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)


def new_root(is_standard: bool) -> Element:
    return etree.Element(TEI + "TEI", nsmap={None if is_standard else "tei": NAMESPACE})


def add(parent: Element, tag: str, text: str | None = None, **attributes: str | None) -> Element:
    element = etree.SubElement(parent, TEI + tag)
    element.text = None if text is None else xml_safe(text)
    set_attributes(element, **attributes)
    return element


def set_attributes(element: Element, **attributes: str | None) -> None:
    """ANCOR's dialect puts them in the namespace, which takes a prefix. The standard does not."""
    namespace = TEI if element.prefix else ""
    for name, value in attributes.items():
        if value is not None:
            element.set(XML_ID if name == "id" else namespace + name.rstrip("_"), xml_safe(value))


@dataclass(frozen=True)
class Description:
    """What only its makers can say of a corpus."""

    title: str = ""
    authors: tuple[str, ...] = ()
    licence: str = ""


def add_header(root: Element, title: str, corpus: Description | None = None) -> Element:
    header = add(root, "teiHeader")
    description = add(header, "fileDesc")
    titles, terms = add(description, "titleStmt"), add(description, "publicationStmt")
    add(titles, "title", title)
    if corpus is None:
        add(terms, "p", "Unpublished")
    else:
        for author in corpus.authors:
            add(titles, "author", author)
        add(terms, "p", f"Licence: {corpus.licence or 'not stated'}")
        add(add(description, "seriesStmt"), "title", corpus.title)
    add(add(description, "sourceDesc"), "p", "Converted by Maillon")
    return header


def add_values(parent: Element, name: str, values: dict[str, str]) -> None:
    structure = add(parent, "fs", id=name)
    for feature, value in values.items():
        add(add(structure, "f", name=feature), "string", value)


def spelt_seconds(time: float) -> str:
    return f"{time:f}".rstrip("0").rstrip(".")


def add_people(header: Element, document: Document) -> dict[str, str]:
    speakers = dict.fromkeys(u.speaker for u in document.utterances if u.speaker)
    if not speakers:
        return {}
    participants = add(add(header, "profileDesc"), "particDesc")
    taken: set[str] = set()
    return {speaker: f"#{add_person(participants, speaker, taken)}" for speaker in speakers}


def add_person(group: Element, speaker: str, taken: set[str]) -> str:
    """Returns their id. A name that cannot be one, or might clash with one of ours, goes in @n."""
    is_id = _NAME.fullmatch(speaker) and not {".", "-"} & set(speaker) and speaker not in taken
    made_up = (f"{MADE_UP_ID}{number}" for number in count(len(group) + 1))
    name = speaker if is_id else next(name for name in made_up if name not in taken)
    add(add(group, "person", id=name, n=None if is_id else speaker), "persName", speaker)
    taken.add(name)
    return name
