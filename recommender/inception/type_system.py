"""Reading the type system that comes with each request."""

from __future__ import annotations

from functools import lru_cache

from glozz_io.disk import safe_xml

Types = dict[str, dict[str, str]]
"""For each type, the range of each of its features, inherited ones included."""


@lru_cache(maxsize=8)
def parse_types(type_system: str) -> Types:
    root = safe_xml.parse(type_system, "typeSystem")
    own: Types = {}
    parents: dict[str, str] = {}
    for description in root.iter("{*}typeDescription"):
        name = _text(description, "name")
        parents[name] = _text(description, "supertypeName")
        features = description.iter("{*}featureDescription")
        own[name] = {_text(f, "name"): _text(f, "rangeTypeName") for f in features}
    types: Types = {}
    for name in own:
        lineage = [name]
        while (parent := parents[lineage[-1]]) in own and parent not in lineage[:100]:
            lineage.append(parent)
            if len(lineage) > 100:
                break
        types[name] = {key: value for one in reversed(lineage) for key, value in own[one].items()}
    return types


def _text(element: safe_xml.Element, name: str) -> str:
    return (element.findtext("{*}" + name) or "").strip()
