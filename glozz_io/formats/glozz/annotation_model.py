"""The .aam annotation model: ANCOR's scheme, and whatever else a document uses."""

from __future__ import annotations

from lxml import etree

from glozz_io.disk import safe_xml
from glozz_io.formats.glozz.items import Item
from glozz_io.scheme.ancor import (
    BRIDGING_RELATIONS,
    COREFERENCE_RELATIONS,
    MENTION_FEATURES,
    YES_NO,
)

_RELATION_FEATURES = {"GENRE": YES_NO, "NOMBRE": YES_NO, "ID_LOC": YES_NO}
_RELATIONS = COREFERENCE_RELATIONS + BRIDGING_RELATIONS
_SCHEME: dict[str, dict[str, dict[str, list[str]]]] = {
    "unit": {"N": MENTION_FEATURES, "PR": MENTION_FEATURES, "NULL": {}},
    "relation": dict.fromkeys(_RELATIONS, _RELATION_FEATURES),
    "schema": {"default": {}},
}


def annotation_model(items: list[Item]) -> bytes:
    root = etree.Element("annotationModel")
    for kind, scheme in _SCHEME.items():
        types = {name: {k: list(v) for k, v in values.items()} for name, values in scheme.items()}
        for item in items:
            if item.kind == kind and item.type != "paragraph":
                features = types.setdefault(item.type, {})
                for name, value in item.features.items():
                    # A feature outside the scheme is free text, and has no list.
                    if (values := features.setdefault(name, [])) and value not in values:
                        values.append(value)
        group = etree.SubElement(root, f"{kind}s")
        for name, features in types.items():
            element = etree.SubElement(group, "type", name=safe_xml.xml_safe(name))
            if kind == "relation":
                element.set("oriented", "true")
            _add_features(etree.SubElement(element, "featureSet"), features)
    return safe_xml.serialise(root)


def _add_features(parent: safe_xml.Element, features: dict[str, list[str]]) -> None:
    for name, values in features.items():
        feature = etree.SubElement(parent, "feature", name=safe_xml.xml_safe(name))
        if values:
            choices = etree.SubElement(feature, "possibleValues", default=values[0])
            for value in values:
                etree.SubElement(choices, "value").text = safe_xml.xml_safe(value)
        else:
            etree.SubElement(feature, "value", type="free", default="")
