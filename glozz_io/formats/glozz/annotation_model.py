"""Glozz's annotation model, the .aam file, written from a scheme or read as one."""

from __future__ import annotations

from lxml import etree

from glozz_io.disk import safe_xml
from glozz_io.disk.source import Source
from glozz_io.document import COREFERENCE_TYPES, RelationTypes, Scheme
from glozz_io.formats.glozz.items import ANY_MENTION, MENTION_TYPES, Item
from glozz_io.formats.stored_names import ENTITY, OWN_TYPE, PREDICTED, REFERRING, STATUS
from glozz_io.formats.work.record import UNIT
from glozz_io.messages import N_
from glozz_io.scheme.bookkeeping import NEW, is_bookkeeping
from glozz_io.scheme.usage import relation_types_of

_Features = dict[str, list[str]]
_NO_MENTIONS = "paragraph", "NULL", UNIT


def has_own_types(scheme: Scheme) -> bool:
    """Its units are then MENTION, which readers know for mentions, and the type is a feature."""
    return not scheme.types or not set(scheme.types) <= set(MENTION_TYPES)


def annotation_model(items: list[Item], scheme: Scheme) -> bytes:
    """The scheme, and whatever else the items use."""
    root = etree.Element("annotationModel")
    for kind, declared in _types_by_kind(scheme).items():
        types = {name: {k: list(v) for k, v in values.items()} for name, values in declared.items()}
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


def read_annotation_model(source: Source) -> Scheme:
    root = source.xml()
    units = [unit for unit in root.iterfind("units/type") if unit.get("name") not in _NO_MENTIONS]
    if not units:
        raise source.error(None, N_("declares no type of unit. Give the .aam that Glozz opens."))
    relations = root.findall("relations/type")
    features = _features_of(units)
    types = [unit.get("name", "") for unit in units if unit.get("name") != ANY_MENTION]
    types += features.pop(OWN_TYPE, [])
    names = [relation.get("name", "") for relation in relations]
    kinds = relation_types_of(names, RelationTypes())
    kinds.coreference = [name for name in names if name in COREFERENCE_TYPES]
    own = {
        name: values
        for name, values in features.items()
        if name == NEW
        or not (is_bookkeeping(name) or name in (ENTITY, PREDICTED, REFERRING, STATUS))
    }
    of_relations = _features_of(relations)
    of_relations.pop(STATUS, None)
    return Scheme(types, features=own, relations=kinds, relation_features=of_relations)


def _types_by_kind(scheme: Scheme) -> dict[str, dict[str, _Features]]:
    units = dict.fromkeys(MENTION_TYPES, scheme.features)
    if has_own_types(scheme):
        units = {ANY_MENTION: ({OWN_TYPE: scheme.types} if scheme.types else {}) | scheme.features}
    relations = scheme.relations.coreference + scheme.relations.links
    return {
        "unit": units | {"NULL": {}},
        "relation": dict.fromkeys(relations, scheme.relation_features),
        "schema": {"default": {}},
    }


def _features_of(types: list[safe_xml.Element]) -> _Features:
    found: _Features = {}
    for feature in (feature for kind in types for feature in kind.iterfind("featureSet/feature")):
        listed = found.setdefault(feature.get("name", ""), [])
        values = ((value.text or "").strip() for value in feature.iterfind("possibleValues/value"))
        listed += [value for value in dict.fromkeys(values) if value and value not in listed]
    return found


def _add_features(parent: safe_xml.Element, features: dict[str, list[str]]) -> None:
    for name, values in features.items():
        feature = etree.SubElement(parent, "feature", name=safe_xml.xml_safe(name))
        if values:
            choices = etree.SubElement(feature, "possibleValues", default=values[0])
            for value in values:
                etree.SubElement(choices, "value").text = safe_xml.xml_safe(value)
        else:
            etree.SubElement(feature, "value", type="free", default="")
