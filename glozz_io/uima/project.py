"""An INCEpTION project as a ZIP, with its layers and recommender set up."""

from __future__ import annotations

import io
import json
import re
import zipfile
from collections.abc import Iterable
from typing import Any

from glozz_io.document import COREFERENCE_TYPES, Document
from glozz_io.labels import chain_labels
from glozz_io.page.colours import PALETTE
from glozz_io.relations import first_relations
from glozz_io.scheme import BRIDGING_RELATIONS, COREFERENCE_RELATIONS, MENTION_FEATURES
from glozz_io.uima import layers
from glozz_io.uima.cas import CasWriter
from glozz_io.uima.original import pack, shown_mentions
from glozz_io.uima.text import write_text

_TOOL = "de.tudarmstadt.ukp.inception.recommendation.imls.external.ExternalClassificationTool"
_TAG_SETS = {
    "Mention types": ["N", "PR"],
    "Relation types": COREFERENCE_RELATIONS,
    "Bridging types": BRIDGING_RELATIONS,
    **MENTION_FEATURES,
}


def project_zip(documents: Iterable[Document], name: str, url: str) -> bytes:
    """`url` is the address of the `/chains` recommender."""
    buffer, sources = io.BytesIO(), []
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for document in documents:
            sources.append({"name": f"{document.id}.xmi", "format": "xmi", "state": "NEW"})
            archive.writestr(f"source/{document.id}.xmi", project_xmi(document))
        settings = json.dumps(_settings(name, url, sources), indent=1, ensure_ascii=False)
        archive.writestr("exportedproject.json", settings)
    return buffer.getvalue()


def project_xmi(document: Document) -> bytes:
    cas = CasWriter(document.text)
    write_text(cas, document)
    for utterance in document.utterances:
        if utterance.speaker:
            cas.add(
                layers.UTTERANCE, (utterance.start, utterance.end), {"speaker": utterance.speaker}
            )
    labels, relations, numbers = chain_labels(document), first_relations(document), {}
    for mention in shown_mentions(document):
        if mention.referring:
            label = None if mention.chain_unknown else labels[mention.id]
            features = {layers.ENTITY: label, layers.MENTION_TYPE: mention.type}
            features |= {name: mention.features.get(name) for name in MENTION_FEATURES}
            if mention.id in relations:
                features[layers.RELATION_TYPE] = relations[mention.id].type
            numbers[mention.id] = cas.add(layers.MENTION, mention.spans[0], features), mention
        else:
            cas.add(layers.EXPLETIVE, mention.spans[0])
    for relation in document.relations:
        if (
            relation.type not in COREFERENCE_TYPES
            and {relation.source, relation.target} <= numbers.keys()
        ):
            (source, _), (target, anchor) = numbers[relation.source], numbers[relation.target]
            ends = {layers.SOURCE: source, layers.TARGET: target}
            cas.add(layers.BRIDGING, anchor.spans[0], {**ends, "label": relation.type})
    cas.add(layers.ORIGINAL, (0, 0), {"data": pack(document)})
    return cas.to_bytes()


def _settings(name: str, url: str, sources: list[dict[str, str]]) -> dict[str, Any]:
    # `trainable`, the older key, would overwrite `trainingCapability`, so it is left out.
    traits = {"remoteUrl": url, "trainingCapability": "training-supported"}
    recommender = {
        "name": "Maillon",
        "layerName": layers.MENTION,
        "feature": layers.ENTITY,
        "enabled": True,
        "alwaysSelected": True,
        "skipEvaluation": True,
        "threshold": 0.0,
        "maxRecommendations": 3,
        "statesIgnoredForTraining": [],
        "tool": _TOOL,
        "traits": json.dumps(traits),
    }
    tag_sets = [
        {"name": key, "create_tag": True, "tags": [{"tag_name": tag} for tag in tags]}
        for key, tags in _TAG_SETS.items()
    ]
    return {
        "name": re.sub(r"[^\w .-]", "_", name) or "Maillon",
        "description": "Coreference annotation, with suggestions from Maillon.",
        "mode": "ANNOTATION",
        "version": 1,
        "script_direction": "LTR",
        "source_documents": sources,
        "annotation_documents": [],
        "project_permissions": [],
        "tag_sets": tag_sets,
        "layers": _layers(),
        "recommenders": [recommender],
    }


def _layers() -> list[dict[str, Any]]:
    # Only the entity is visible, since the colour follows from the whole visible label.
    mention_features = [
        _feature(layers.ENTITY, "Entity"),
        _feature(layers.MENTION_TYPE, "Type", "Mention types", visible=False),
        _feature(layers.RELATION_TYPE, "Relation", "Relation types", visible=False),
        *(_feature(name, name, name, visible=False) for name in MENTION_FEATURES),
    ]
    colours = json.dumps({"coloringRules": {"rules": _colour_rules()}})
    return [
        _layer(layers.MENTION, mention_features, traits=colours),
        _layer(layers.EXPLETIVE, []),
        _layer(
            layers.BRIDGING,
            [_feature("label", "Type", "Bridging types")],
            type="relation",
            attach_type={"name": layers.MENTION},
        ),
        _layer(layers.UTTERANCE, [_feature("speaker", "Speaker")], readonly=True),
        _layer(
            layers.ORIGINAL, [_feature("data", "Data", visible=False)], enabled=False, readonly=True
        ),
        _layer(
            layers.TOKEN, [], enabled=False, readonly=True, built_in=True, overlap_mode="NO_OVERLAP"
        ),
    ]


def _layer(name: str, features: list[dict[str, Any]], **settings: Any) -> dict[str, Any]:
    return {
        "name": name,
        "uiName": name.rpartition(".")[2],
        "type": "span",
        "enabled": True,
        "built_in": False,
        "readonly": False,
        "anchoring_mode": "CHARACTERS",
        "overlap_mode": "ANY_OVERLAP",
        "validation_mode": "NEVER",
        "cross_sentence": True,
        "attach_type": None,
        "features": [{**feature, "rank": rank} for rank, feature in enumerate(features)],
        **settings,
    }


def _feature(
    name: str, title: str, tags: str | None = None, visible: bool = True
) -> dict[str, Any]:
    return {
        "name": name,
        "uiName": title,
        "type": "uima.cas.String",
        "tag_set": {"name": tags} if tags else None,
        "enabled": True,
        "visible": visible,
        "curatable": True,
        "multi_value_mode": "NONE",
        "link_mode": "NONE",
    }


def _colour_rules() -> list[dict[str, str]]:
    """A label's number, modulo twenty, picks its colour. Without one, its first letter does."""
    patterns = [f"(.*[^0-9]|.*[02468])?{digit}" for digit in range(10)]
    patterns += [f".*[13579]{digit}" for digit in range(10)]
    patterns += [f"(?i){letter}.*" for letter in "abcdefghijklmnopqrstuvwxyz"]
    return [
        {"pattern": pattern, "color": PALETTE[number % len(PALETTE)]}
        for number, pattern in enumerate(patterns)
    ]
