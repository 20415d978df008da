"""Which span layer holds the mentions, and which of its features names their entities."""

from __future__ import annotations

import re
from dataclasses import dataclass

from glozz_io.disk.source import Source
from glozz_io.document import VOTES
from glozz_io.formats.inception import layers
from glozz_io.formats.inception.cas.structures import Cas
from glozz_io.messages import N_
from glozz_io.scheme.declaration import shipped_scheme

NO_FEATURE = "-"
_ENDS = layers.SOURCE, layers.TARGET
_ENTITY_FEATURE = re.compile("entit|cha[iî]n|cluster|^ref$|r[eé]f[eé]rent$|coref", re.IGNORECASE)
_TYPE_FEATURE = re.compile("type|class|cat[eé]g|kind|nature", re.IGNORECASE)
_TYPES = frozenset(
    "per pers person personne humain human loc location place lieu gpe fac org organization "
    "organisation time date temps event événement object objet abstract abstrait animal plant "
    "substance quantity amount prod product produit fonc veh misc other autre".split()
)


@dataclass
class SpanLayer:
    """The mention layer, with the features that hold an entity, a type, and links to others."""

    name: str
    entity: str | None
    kind: str | None
    links: list[str]


def span_layer(cas: Cas, source: Source) -> SpanLayer | None:
    asked, _, asked_feature = (source.options.layer or "").partition(":")
    named = (name for name in cas.types if asked in (name, name.rpartition(".")[2]))
    if (layer := next(named, None) if asked else layers.likeliest_mention_layer(cas)) is None:
        if asked:
            known = ", ".join(cas.types)
            source.leave_out(
                None,
                N_(
                    "has no annotation on the layer {asked}. It has: {known}",
                    asked=asked,
                    known=known,
                ),
            )
        return None
    values = {
        name: {item.features.get(name) or "" for item in cas.select(layer)} - {""}
        for name in layers.own_features(cas, layer)
    }
    links = [n for n in values if values[n] and all(layers.links_in(cas, v) for v in values[n])]
    kinds = [n for n in values if n == layers.MENTION_TYPE or set() < values[n] <= {"N", "PR"}]
    others = [
        n for n in values if n not in (*kinds, *links, layers.RELATION_TYPE, layers.DOUBT, VOTES)
    ]
    others = [name for name in others if name.upper() not in shipped_scheme().features]
    if asked_feature not in ("", NO_FEATURE, *values):
        source.warn(
            None,
            N_(
                "{layer} has no value of {asked_feature}, but of: {values}",
                layer=layer,
                asked_feature=asked_feature,
                values=", ".join(values),
            ),
        )
    if asked_feature:
        entity = None if asked_feature == NO_FEATURE else asked_feature
    elif layer == layers.MENTION and (layers.ENTITY in others or layers.ORIGINAL in cas.types):
        entity = layers.ENTITY
    else:
        entity = _entity_feature(cas, layer, {name: values[name] for name in others}, source)
    kinds += [name for name in others if name != entity and entity is None]
    return SpanLayer(layer, entity, next(iter(kinds), None), links)


def _entity_feature(
    cas: Cas, layer: str, values: dict[str, set[str]], source: Source
) -> str | None:
    for name in values:
        if any(re.search(r" #\d+$", value) for value in values[name]):  # Maillon's own labels
            return name
    free = [n for n in values if not _TYPE_FEATURE.search(n) and not _are_types(values[n])]
    named = next((name for name in free if _ENTITY_FEATURE.search(name)), None)
    if named and _arcs_split_a_label(cas, layer, named):
        raise source.error(
            None,
            N_(
                "{named} could name entities, or types with the coreference on arcs. Give "
                "--layer {layer}:{named} for entities, or --layer {layer}:{no_feature} for types.",
                named=named,
                layer=layer,
                no_feature=NO_FEATURE,
            ),
        )
    if named or not values:
        return named
    # With arcs, or with labels that few and that common, the feature is a type.
    has_arcs, count = bool(layers.arc_layers(cas, layer)), len(cas.select(layer))
    entity = next((name for name in free if not has_arcs and 10 * len(values[name]) >= count), None)
    meaning = N_("entities") if entity else N_("mention types")
    source.note(
        N_(
            "read {layer}:{entity} as {meaning}. --layer NAME:FEATURE names the feature that "
            "holds entities",
            layer=layer,
            entity=entity or next(iter(values)),
            meaning=meaning,
        )
    )
    return entity


def _are_types(values: set[str]) -> bool:
    return 2 * sum(value.lower() in _TYPES for value in values) > len(values)


def _arcs_split_a_label(cas: Cas, layer: str, feature: str) -> bool:
    """Whether arcs of coreference stay within each label, yet are too few to join all of it."""
    pairs = [
        [end and end.features.get(feature) for end in map(cas.get, map(arc.features.get, _ENDS))]
        for name, label in layers.arc_layers(cas, layer).items()
        for arc in layers.confirmed(cas, name)
        if layers.joins_chains(name, arc.features.get(label or "", ""))
    ]
    labels = [x for item in layers.confirmed(cas, layer) if (x := item.features.get(feature))]
    stay_within = all(source and source == target for source, target in pairs)
    return bool(pairs) and stay_within and len(pairs) < len(labels) - len(set(labels))
