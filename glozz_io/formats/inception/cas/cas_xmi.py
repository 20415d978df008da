"""A CAS in XMI, read and written without its type system."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from lxml import etree

from glozz_io.disk import safe_xml
from glozz_io.disk.safe_xml import Element, xml_safe
from glozz_io.document import Span
from glozz_io.formats.inception.cas.structures import ID, XMI, Cas
from glozz_io.limits import Limits
from glozz_io.text.offsets import Utf16

_NO_PACKAGE = "uima/noNamespace"
_SOFA_STRING = re.compile(r"""sofaString=(?:"[^"]*"|'[^']*')""")
_REFERENCE = r"&#(?:x([0-9a-fA-F]{1,6})|([0-9]{1,7}));"
_REFERENCES = re.compile(f"{_REFERENCE}(?:{_REFERENCE})*")
_RAW_SPACE = re.compile("[\t\n\r]")
Value = str | int | float | bool | None


def parse_xmi(xmi: str, name: str, limits: Limits | None = None) -> Cas:
    limits = limits or Limits()
    limits.check_parts(name, xmi.count("<") + xmi.count("="))
    root = safe_xml.parse(_repair(xmi), name, limits.depth, blanks=False)
    by_tag: defaultdict[object, list[Element]] = defaultdict(list)
    for element in root.iterchildren("*"):
        by_tag[element.tag].append(element)
    return Cas(name, {_type_name(str(tag)): found for tag, found in by_tag.items()}, limits)


class CasWriter:
    """Collects annotations on a text, and writes them as XMI."""

    def __init__(self, text: str) -> None:
        self.text, self.units = text, Utf16(text)
        self._added: list[tuple[str, dict[str, str]]] = []

    @property
    def next_id(self) -> int:
        return len(self._added) + 2

    def add(self, type_name: str, span: Span | None, features: Mapping[str, Value] = {}) -> int:
        number = self.next_id
        attributes = {ID: str(number), "sofa": "1"}
        if span is not None:
            attributes["begin"] = str(self.units.to_units(span[0]))
            attributes["end"] = str(self.units.to_units(span[1]))
        for name, value in features.items():
            if value is not None:
                attributes[name] = (
                    str(value).lower() if type(value) is bool else xml_safe(str(value))
                )
        self._added.append((type_name, attributes))
        return number

    def to_bytes(self) -> bytes:
        packages = dict.fromkeys(_namespace(name) for name, _ in self._added)
        prefixes = {f"type{n}": namespace for n, namespace in enumerate(packages)}
        prefixes |= {"xmi": XMI, "cas": _namespace("uima.cas.Sofa")}
        root = etree.Element(f"{{{XMI}}}XMI", {f"{{{XMI}}}version": "2.0"}, nsmap=prefixes)
        sofa = {ID: "1", "sofaNum": "1", "sofaID": "_InitialView", "mimeType": "text"}
        members = " ".join(map(str, range(2, self.next_id)))
        for name, attributes in (
            ("uima.cas.NULL", {ID: "0"}),
            *self._added,
            ("uima.cas.Sofa", {**sofa, "sofaString": xml_safe(self.text)}),
            ("uima.cas.View", {"sofa": "1", "members": members}),
        ):
            etree.SubElement(root, _tag(name), attributes)
        return safe_xml.serialise(root)


@lru_cache
def _namespace(type_name: str) -> str:
    return f"http:///{type_name.rpartition('.')[0].replace('.', '/') or _NO_PACKAGE}.ecore"


@lru_cache
def _tag(type_name: str) -> str:
    return f"{{{_namespace(type_name)}}}{type_name.rpartition('.')[2]}"


def _type_name(tag: str) -> str:
    namespace, _, name = tag.rpartition("}")
    package = namespace.removeprefix("{http:///").removesuffix(".ecore")
    return name if package in ("", _NO_PACKAGE) else f"{package.replace('/', '.')}.{name}"


def _repair(xmi: str) -> str:
    """Make what old releases send into XML 1.0, without moving an offset."""
    xmi = re.sub(r"""\A(\s*<\?xml\s+version=["'])1\.1""", r"\g<1>1.0", xmi.lstrip("\ufeff"))
    xmi = _SOFA_STRING.sub(lambda found: _RAW_SPACE.sub(_reference, found[0]), xmi)
    return xml_safe(_REFERENCES.sub(_repair_references, xmi))


def _reference(character: re.Match[str]) -> str:
    return f"&#{ord(character[0])};"


def _repair_references(run: re.Match[str]) -> str:
    """Java writes an emoji as two references, one for each UTF-16 unit."""
    if run[0] == "&#10;":  # every line end, so worth a shortcut
        return run[0]
    codes = [int(a, 16) if a else int(b) for a, b in re.findall(_REFERENCE, run[0])]
    text = "".join(chr(code) if code <= 0x10FFFF else " " for code in codes)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return "".join(f"&#{ord(character)};" for character in xml_safe(text))
