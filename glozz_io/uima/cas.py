"""A CAS in XMI, read and written without its type system. UTF-16 offsets stop here."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from lxml import etree

from glozz_io import safe_xml
from glozz_io.document import Span
from glozz_io.errors import FormatError, place
from glozz_io.limits import Limits
from glozz_io.offsets import Utf16, integer
from glozz_io.safe_xml import Element, xml_safe

XMI = "http://www.omg.org/XMI"
_ID = f"{{{XMI}}}id"
_NO_PACKAGE = "uima/noNamespace"
_SOFA_STRING = re.compile(r"""sofaString=(?:"[^"]*"|'[^']*')""")
_REFERENCE = r"&#(?:x([0-9a-fA-F]{1,6})|([0-9]{1,7}));"
_REFERENCES = re.compile(f"{_REFERENCE}(?:{_REFERENCE})*")
_RAW_SPACE = re.compile("[\t\n\r]")
Value = str | int | float | bool | None


@dataclass(slots=True)
class Annotation:
    id: str
    type: str
    span: Span
    features: Mapping[str, str]
    line: int | None


class Cas:
    def __init__(self, xmi: str, name: str, limits: Limits | None = None) -> None:
        limits = limits or Limits()
        self.name = name
        root = safe_xml.parse(_repair(xmi), name, limits.depth, blanks=False)
        by_tag: defaultdict[object, list[Element]] = defaultdict(list)
        for element in root.iterchildren("*"):
            by_tag[element.tag].append(element)
        self._elements = {_type_name(str(tag)): found for tag, found in by_tag.items()}
        sofas = self._elements.pop("uima.cas.Sofa", [])
        if not sofas:
            raise FormatError(f"{name}: there is no cas:Sofa, hence no text. Is this UIMA XMI?")
        sofa = next((s for s in sofas if s.get("sofaID") == "_InitialView"), sofas[0])
        self._sofa = sofa.get(_ID) if len(sofas) > 1 else None
        self.set_text(sofa.get("sofaString") or "")
        limits.check_words(name, self.text)
        self._features: dict[str, list[str]] = {}
        self._by_id: dict[str, Element] | None = None

    def set_text(self, text: str) -> None:
        self.text, self.units = text, Utf16(text)

    @property
    def types(self) -> list[str]:
        return [name for name in self._elements if not name.startswith("uima.")]

    def feature_names(self, type_name: str) -> list[str]:
        if type_name not in self._features:
            names = {
                str(n): None for item in self._elements.get(type_name, ()) for n in item.attrib
            }
            self._features[type_name] = [n for n in names if n not in (_ID, "sofa", "begin", "end")]
        return self._features[type_name]

    def select(self, type_name: str) -> list[Annotation]:
        """By start, then longest first."""
        found = [
            self._annotation(element, type_name)
            for element in self._elements.get(type_name, ())
            if self._sofa is None or element.get("sofa", self._sofa) == self._sofa
        ]
        return sorted(found, key=lambda item: (item.span[0], -item.span[1]))

    def get(self, identifier: str | None) -> Annotation | None:
        """What a feature points at, whether or not it is indexed."""
        if self._by_id is None:
            elements = (element for found in self._elements.values() for element in found)
            self._by_id = {element.get(_ID, ""): element for element in elements}
        element = self._by_id.get(identifier or "0") if identifier not in (None, "0") else None
        return None if element is None else self._annotation(element, _type_name(str(element.tag)))

    def _annotation(self, element: Element, type_name: str) -> Annotation:
        features = {str(name): str(value) for name, value in element.items()}
        begin, end = integer(features.get("begin", "0")), integer(features.get("end", "0"))
        if begin is None or end is None or not begin <= end <= self.units.length:
            raise FormatError(
                f"{place(self.name, element.sourceline)}: a {type_name.rpartition('.')[2]} runs "
                f"from {features.get('begin')} to {features.get('end')}, but the text has "
                f"{self.units.length} characters. Export the document again."
            )
        span = self.units.to_points(begin), self.units.to_points(end)
        return Annotation(features.get(_ID, ""), type_name, span, features, element.sourceline)


class CasWriter:
    def __init__(self, text: str) -> None:
        self.text, self.units = text, Utf16(text)
        self._added: list[tuple[str, dict[str, str]]] = []

    @property
    def next_id(self) -> int:
        return len(self._added) + 2

    def add(self, type_name: str, span: Span | None, features: Mapping[str, Value] = {}) -> int:
        number = self.next_id
        attributes = {_ID: str(number), "sofa": "1"}
        if span is not None:
            attributes["begin"], attributes["end"] = (str(self.units.to_units(n)) for n in span)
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
        sofa = {_ID: "1", "sofaNum": "1", "sofaID": "_InitialView", "mimeType": "text"}
        members = " ".join(map(str, range(2, self.next_id)))
        for name, attributes in (
            ("uima.cas.NULL", {_ID: "0"}),
            *self._added,
            ("uima.cas.Sofa", {**sofa, "sofaString": xml_safe(self.text)}),
            ("uima.cas.View", {"sofa": "1", "members": members}),
        ):
            etree.SubElement(root, f"{{{_namespace(name)}}}{name.rpartition('.')[2]}", attributes)
        return safe_xml.serialise(root)


@lru_cache
def _namespace(type_name: str) -> str:
    return f"http:///{type_name.rpartition('.')[0].replace('.', '/') or _NO_PACKAGE}.ecore"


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
