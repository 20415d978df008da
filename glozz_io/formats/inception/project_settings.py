"""`exportedproject.json`: the layers, the recommender and the preferences of a new project."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from glozz_io.document import VOTES, Document, Scheme
from glozz_io.formats.inception import example, layers
from glozz_io.formats.inception.colour_rules import Rule, mention_rules
from glozz_io.formats.inception.feature_names import on_layer
from glozz_io.formats.inception.original import shown_links
from glozz_io.formats.inception.pre_annotation import PreAnnotation
from glozz_io.scheme.usage import scheme_of

_TOOL = "de.tudarmstadt.ukp.inception.recommendation.imls.external.ExternalClassificationTool"
_PREFERENCES: dict[str, Any] = {
    "recommendation/general": {"waitForRecommendersOnOpenDocument": True},
    # Open, it lists every annotation again after each click, which takes seconds.
    "annotation/left-sidebar": {"expanded": False},
    # An arc is easiest to draw when both of its ends are on the page.
    "annotation/editor/brat/manager": {"defaultPageSize": 20},
}
PLUGIN = "maillon"
"""The editor's folder, by which INCEpTION knows it."""
_EDITOR_ID = f"external-editor-{PLUGIN}"
_EDITOR = {
    "annotation/editor": {"defaultEditor": _EDITOR_ID},
    # "Accept best" works only while its sidebar is open. The editor keeps it out of sight.
    "annotation/left-sidebar": {"expanded": True, "selectedTab": "recommendationSidebarFactory"},
}
SAVING_RECOMMENDER = "Maillon, saving"
"""The editor finds its "Accept best" by this name."""
_FIRST_ACCOUNT = "admin"
_ONE_CLICK = json.dumps({"editorType": "RADIOGROUP"})
"""The default, a combo box, makes two requests of its own whenever a mention is selected."""
_ON_HOVER: dict[str, Any] = {"visible": False, "include_in_hover": True}
"""Out of the label. What shows under the pointer, the editor can read too."""
MOST_SUGGESTIONS = 4
"""On one span: three entities and a new one."""


def project_settings(
    name: str, url: str, documents: list[Document], selects_editor: bool
) -> dict[str, Any]:
    files = [f"{document.id}.xmi" for document in documents]
    scheme = scheme_of(documents)
    preferences = _PREFERENCES | (_EDITOR if selects_editor else {})
    # The editor sees no tagset, so its own preferences tell it what links there are.
    preferences[f"client-side/annotation/{_EDITOR_ID}"] = {"relations": asdict(scheme.relations)}
    recommenders = [_recommender(url, documents), _saving_recommender(url, documents)]
    if scheme.relations.bridging:
        recommenders.append(_link_recommender(url, documents))
    return {
        "name": name,
        "description": "Coreference annotation, with suggestions from Maillon.",
        "mode": "ANNOTATION",
        "version": 1,
        "script_direction": "LTR",
        "source_documents": [{"name": file, "format": "xmi", "state": "NEW"} for file in files],
        # INCEpTION tells no recommender of an edit if the annotator's copy of a document has the
        # same id as the document. These unused copies take the ids for which that would happen.
        "annotation_documents": [{"name": f, "user": "maillon", "state": "NEW"} for f in files],
        # With "Import permissions" ticked, as it is at first, the importer gets no other role.
        # USER is an annotator, and ADMIN a manager.
        "project_permissions": [
            {"user": _FIRST_ACCOUNT, "level": level} for level in ("USER", "CURATOR", "ADMIN")
        ],
        "tag_sets": [
            {"name": key, "create_tag": True, "tags": [{"tag_name": tag} for tag in tags]}
            for key, tags in _tag_sets(scheme).items()
            if tags
        ],
        "layers": _layers(documents, scheme),
        "recommenders": recommenders,
        "default-preferences": [
            {"name": key, "traits": json.dumps(traits)} for key, traits in preferences.items()
        ],
    }


def _tag_sets(scheme: Scheme) -> dict[str, list[str]]:
    return {
        "Doubt": [layers.DOUBT_MARK],
        "Mention types": scheme.types,
        "Relation types": scheme.relations.coreference,
        "Link types": [layers.SAME_ENTITY, *scheme.relations.links],
        **{_title(name): values for name, values in scheme.features.items()},
    }


def _title(feature: str) -> str:
    """The editor finds the project's own fields by their titles."""
    taken = "entity", "doubt", "type", "relation", "mention types", "relation types", "link types"
    return f"{feature} (feature)" if feature.lower() in taken else feature


def _link_recommender(url: str, documents: list[Document]) -> dict[str, Any]:
    return _recommender(url, documents) | {
        "name": "Maillon, bridging",
        "layerName": layers.BRIDGING,
        "feature": "label",
        "maxRecommendations": 1,
        "statesIgnoredForTraining": [],
        # Untrained, it is asked only once. With optional training, it shows an error while no
        # document has a link. This way, it waits for the first link in silence.
        "traits": json.dumps({"remoteUrl": url, "trainingCapability": "training-required"}),
    }


def _saving_recommender(url: str, documents: list[Document]) -> dict[str, Any]:
    """It is not asked anything until the editor has made a note. Its offers are mentions."""
    traits = {"trainingCapability": "training-required", "universalExtraction": True}
    return _recommender(url, documents) | {
        "name": SAVING_RECOMMENDER,
        "layerName": layers.PROGRESS,
        "feature": layers.PROGRESS_NOTE,
        "statesIgnoredForTraining": ["NEW", "FINISHED"],
        "traits": json.dumps({"remoteUrl": url, **traits}),
    }


def _recommender(url: str, documents: list[Document]) -> dict[str, Any]:
    # People's annotations teach before anyone opens them, and training on no document shows an
    # error. So unopened documents are spared only where all hold the model's mentions alone.
    all_predicted = all(
        any(m.referring for m in document.mentions) and PreAnnotation.of(document)
        for document in documents
    )
    return {
        "name": "Maillon",
        "layerName": layers.MENTION,
        "feature": layers.ENTITY,
        "enabled": True,
        "alwaysSelected": True,
        "skipEvaluation": True,
        "threshold": 0.0,
        "maxRecommendations": MOST_SUGGESTIONS,
        "statesIgnoredForTraining": ["NEW"] if all_predicted else [],
        "tool": _TOOL,
        # `trainable`, the older key, would overwrite `trainingCapability`, so it is left out.
        "traits": json.dumps({"remoteUrl": url, "trainingCapability": "training-supported"}),
    }


def _layers(documents: list[Document], scheme: Scheme) -> list[dict[str, Any]]:
    """Drawing makes an annotation of the writable layer whose title is first in the alphabet."""
    hidden: dict[str, Any] = {"enabled": False, "readonly": True}
    has_links = any(shown_links(document) for document in documents if document.id != example.NAME)
    is_merged = any(VOTES in m.metadata for document in documents for m in document.mentions)
    rows = json.dumps({"multipleRows": True, "dynamicSize": True})
    votes = _feature(VOTES, "Who said what", **_ON_HOVER, curatable=False, traits=rows)
    note = _feature(layers.PROGRESS_NOTE, "Editor's note", **_ON_HOVER, curatable=False)
    doubt = _feature(layers.DOUBT, "Doubt", "Doubt", curatable=False)
    # The colour follows from the whole label on screen, so other features stay out of it.
    mention_features = [
        _feature(layers.ENTITY, "Entity"),
        *([doubt] if any(m.doubtful for document in documents for m in document.mentions) else []),
        *([votes] if is_merged else []),
    ]
    if scheme.types:
        mention_features += [_feature(layers.MENTION_TYPE, "Type", "Mention types", **_ON_HOVER)]
    if scheme.relations.coreference:
        mention_features += [
            _feature(layers.RELATION_TYPE, "Relation", "Relation types", **_ON_HOVER)
        ]
    mention_features += [
        _feature(on_layer(name), _title(name), _title(name) if values else None, **_ON_HOVER)
        for name, values in scheme.features.items()
    ]
    piece_features = [_feature(layers.PIECE_OF, "Mention"), _feature(layers.ENTITY, "Entity")]
    colours, on_words = mention_rules(documents), {"anchoring_mode": "TOKENS"}
    return [
        _layer(layers.MENTION, "Mention", mention_features, colours, {}, **on_words),
        _layer(layers.EXPLETIVE, "Non-referring", [], [(".*", "#f4f1e8")], {}, **on_words),
        _layer(layers.PIECE, "Piece", piece_features, mention_rules([]), {}, **on_words),
        _layer(layers.PROGRESS, "Progress", [note], [(".*", "#ffffff")]),
        _layer(
            layers.BRIDGING,
            "Link",
            [_feature("label", "Type", "Link types")],
            [(layers.SAME_ENTITY, "#1f5fbf"), (".*", "#8a5a00")],
            # Links that come with a corpus are long and many, and would bury the text.
            {"renderMode": "WHEN_SELECTED"} if has_links else {},
            type="relation",
            attach_type={"name": layers.MENTION},
        ),
        _layer(
            layers.TURN,
            "Turn",
            [_feature(layers.TURN_SPEAKER, "Speaker")],
            [(".*", "#ffffff")],
            readonly=True,
        ),
        _layer(layers.UTTERANCE, "Utterance", [_feature("speaker", "Speaker")], [], **hidden),
        _layer(
            layers.ORIGINAL,
            "MaillonOriginal",
            [_feature("data", "Data", visible=False)],
            [],
            **hidden,
        ),
        _layer(layers.TOKEN, "Token", [], [], built_in=True, overlap_mode="NO_OVERLAP", **hidden),
    ]


def _layer(
    name: str,
    title: str,
    features: list[dict[str, Any]],
    colours: list[Rule],
    traits: Mapping[str, str] = {},
    **settings: Any,
) -> dict[str, Any]:
    rules = [{"pattern": pattern, "color": colour} for pattern, colour in colours]
    return {
        "name": name,
        "uiName": title,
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
        "traits": json.dumps({"coloringRules": {"rules": rules}, **traits}),
        **settings,
    }


def _feature(name: str, title: str, tags: str | None = None, **settings: Any) -> dict[str, Any]:
    return {
        "name": name,
        "uiName": title,
        "type": "uima.cas.String",
        "tag_set": {"name": tags} if tags else None,
        "enabled": True,
        "visible": True,
        "curatable": True,
        "multi_value_mode": "NONE",
        "link_mode": "NONE",
        **({"traits": _ONE_CLICK} if tags else {}),
        **settings,
    }
