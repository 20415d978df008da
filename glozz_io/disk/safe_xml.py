"""Parsing XML that anyone may have written, and keeping users' text as text when writing it."""

from __future__ import annotations

import re

from lxml import etree

from glozz_io.errors import FormatError, place
from glozz_io.messages import N_

Element = etree._Element
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PROLOGUE = re.compile(r"\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*)*+<!DOCTYPE[^>\[]*\[", re.DOTALL)
_LIBXML_DEPTH = 256


def parse(text: str, name: str, depth: int = _LIBXML_DEPTH, blanks: bool = True) -> Element:
    """No DTD is loaded and no entity is expanded. `blanks=False` drops indentation."""
    if _PROLOGUE.match(text) and (start := text.find("<!ENTITY")) >= 0:
        raise FormatError(
            N_(
                "{name}:{line}: declares an XML entity, which Maillon does not expand. Replace "
                "each use of it with its text.",
                name=name,
                line=text.count(chr(10), 0, start) + 1,
            )
        )
    # libxml2 has one switch for its limits on depth and on the size of a text node.
    huge = depth != _LIBXML_DEPTH or len(text) > 2_000_000
    parser = etree.XMLParser(
        encoding="utf-8",
        resolve_entities=False,
        no_network=True,
        huge_tree=huge,
        collect_ids=False,
        remove_blank_text=not blanks,
    )
    too_deep = N_(
        "{name}: XML nested deeper than the limit of {depth}. Raise it with --max-depth.",
        name=name,
        depth=depth,
    )
    try:
        root = etree.fromstring(text.lstrip().encode("utf-8", "replace"), parser)
    except etree.XMLSyntaxError as error:
        if "depth" in str(error.msg):
            raise FormatError(too_deep) from error
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from error
        cause = re.sub(r", line \d+, column \d+", "", str(error.msg))
        raise FormatError(
            N_(
                "{place}: not well-formed XML ({cause}). If the file was cut short, copy or "
                "export it again.",
                place=place(name, error.lineno),
                cause=cause,
            )
        ) from error
    if huge and root.xpath("*/" * (depth - 1) + "*"):
        raise FormatError(too_deep)
    if root.getroottree().docinfo.doctype:
        for entity in root.iter(etree.Entity):
            raise FormatError(
                N_(
                    "{place}: {text} comes from a DTD, which Maillon does not load. Replace it "
                    "with its text.",
                    place=place(name, entity.sourceline),
                    text=entity.text,
                )
            )
    return root


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def xml_safe(text: str) -> str:
    """Characters that XML 1.0 forbids become spaces, so that no offset moves."""
    return FORBIDDEN.sub(" ", text)


def serialise(root: Element, pretty: bool = True) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=pretty)
