"""The layers of INCEpTION and of Maillon's projects, and telling what any other layer is for."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import lru_cache

from glozz_io.document import COREFERENCE_TYPES, Span, Utterance
from glozz_io.formats.inception.cas import structures
from glozz_io.formats.inception.cas.structures import Annotation, Cas
from glozz_io.scheme import declaration
from glozz_io.text.segmentation import trim, utterances_of

DKPRO, TOKEN, SENTENCE = structures.DKPRO, structures.TOKEN, structures.SENTENCE
METADATA = DKPRO + "metadata.type.DocumentMetaData"
NOTE = DKPRO + "metadata.type.MetaDataStringField"
CHAIN = DKPRO + "coref.type.CoreferenceChain"
LINK = DKPRO + "coref.type.CoreferenceLink"
_ORIGIN = "de.tudarmstadt.ukp.clarin.webanno.api.type.CASMetadata"
# The layers of a project made by `maillon project`.
MENTION = "webanno.custom.Mention"
EXPLETIVE = "webanno.custom.Expletive"
PIECE = "webanno.custom.Piece"
BRIDGING = "webanno.custom.Bridging"
UTTERANCE = "webanno.custom.Utterance"
TURN = "webanno.custom.Turn"
ORIGINAL = "webanno.custom.MaillonOriginal"
PROGRESS = "webanno.custom.Progress"
PROGRESS_NOTE = "note"
ENTITY = "entity"
MENTION_TYPE = "mentionType"
PREDICTED_TYPE = "predictedMentionType"
RELATION_TYPE = "relationType"
"""On a mention: the type of its relation to its antecedent."""
DOUBT, DOUBT_MARK = "doubt", "?"
"""On a mention: the feature and the value that ask for a look."""
PIECE_OF = "mention"
"""On a piece of a discontinuous mention: a number that all its pieces share."""
SAME_ENTITY = "same entity"
"""On an arc: its two ends are in one chain."""
TURN_SPEAKER = "name"

PREDICTED = "inception_internal_predicted"
SOURCE, TARGET = structures.SOURCE, structures.TARGET
_SPEAKER_FEATURES = ("speaker", "locuteur", "who")
_MENTION_LAYER = re.compile("mention|maillon|markable|coref|entit", re.IGNORECASE)
_NOT_COREFERENCE = re.compile("assoc|bridg|pont|split|part|méro|mero|subset", re.IGNORECASE)
_COREFERENCE = re.compile(
    r"cor[eé]f|ana\b|anaph|cataph|cha[iî]n|ant[eé]c|maillon|ident|same|m[eê]me|direct",
    re.IGNORECASE,
)
_COMPANION = re.compile("_(score|score_explanation|auto_accept|correction.*)$|^inception_")


def is_coreference(label: str) -> bool:
    return not _NOT_COREFERENCE.search(label)


def says_coreference(name: str) -> bool:
    return bool(_COREFERENCE.search(name))


def joins_chains(layer: str, label: str) -> bool:
    """On a layer for bridging, only an arc whose label says so does. Elsewhere, most do."""
    if is_coreference(layer.rpartition(".")[2]):
        return is_coreference(label)
    return bool(declaration.SAME_ENTITY.fullmatch(label.strip())) or label in COREFERENCE_TYPES


def arc_layers(cas: Cas, mention_layer: str) -> dict[str, str | None]:
    """The project's relation layers between these mentions, each with its label's feature."""
    found = {}
    for name in cas.types:
        if not name.startswith(DKPRO) and SOURCE in (features := own_features(cas, name)):
            end = cas.get(next((arc.features.get(SOURCE) for arc in cas.select(name)), None))
            if end is None or end.type == mention_layer:
                found[name] = next((f for f in features if f not in (SOURCE, TARGET)), None)
    return found


def links_in(cas: Cas, value: str) -> list[Annotation]:
    """The links that a link feature's value points at, directly or through an array."""
    found = [item for name in value.split() if (item := cas.get(name))]
    arrays = (item.features.get("elements", "") for item in found if item.type.endswith("FSArray"))
    found += [item for names in list(arrays) for name in names.split() if (item := cas.get(name))]
    return [item for item in found if "target" in item.features and "begin" not in item.features]


def own_features(cas: Cas, type_name: str) -> list[str]:
    """Without those that INCEpTION adds for suggestions."""
    return [name for name in cas.feature_names(type_name) if not _COMPANION.search(name)]


def speaker_feature(cas: Cas, type_name: str) -> str | None:
    if type_name.startswith(DKPRO) or re.search("mention|maillon", type_name, re.IGNORECASE):
        return None
    names = cas.feature_names(type_name)
    return next((name for name in names if name.lower() in _SPEAKER_FEATURES), None)


@lru_cache(maxsize=16)
def _lines_of(text: str) -> tuple[Utterance, ...]:
    """A server is sent the same text after each edit."""
    return tuple(utterances_of(text))


def read_utterances(cas: Cas, ignored: str = "") -> list[Utterance]:
    """From a layer with a speaker feature, and from the lines that it leaves uncovered."""
    text, lines = cas.text, _lines_of(cas.text)
    turns: list[Utterance] = []
    for name in cas.types:
        if name != ignored and not turns and (feature := speaker_feature(cas, name)):
            for turn in cas.select(name):
                start = max(turn.span[0], turns[-1].end if turns else 0)
                start, end = trim(text, start, max(start, turn.span[1]))
                if start < end:
                    turns.append(Utterance(start, end, turn.features.get(feature) or None))
    ends = [turn.end for turn in turns]
    rest: list[Utterance] = []
    for line in lines:
        start, number = line.start, bisect_right(ends, line.start)
        while start < line.end:
            turn_follows = number < len(turns) and turns[number].start < line.end
            stop = turns[number].start if turn_follows else line.end
            first, last = trim(text, start, max(start, stop))
            if first < last and not (turn_follows and text[last - 1] == ":"):
                rest.append(Utterance(first, last, line.speaker))
            start, number = turns[number].end if turn_follows else line.end, number + 1
    if not turns:  # curation drops the layer of utterances, and keeps the names above them
        names = {turn.span[0]: turn.features.get(TURN_SPEAKER) for turn in cas.select(TURN)}
        for line in rest:
            line.speaker = names.get(line.start, line.speaker)
    return sorted(turns + rest, key=lambda utterance: utterance.start)


def titles_of(cas: Cas) -> tuple[str, str]:
    """The names of the project and of the document, as INCEpTION's screens show them."""
    origin = next((item.features for item in cas.select(_ORIGIN)), {})
    return origin.get("projectName", ""), origin.get("sourceDocumentName", "")


def notes_of(cas: Cas) -> dict[tuple[str, Span], str]:
    """By key and span, what Maillon's XMI says beside the chain layer."""
    notes = cas.select(NOTE)
    return {(n.features.get("key", ""), n.span): n.features.get("value", "") for n in notes}


def confirmed(cas: Cas, type_name: str) -> list[Annotation]:
    """The annotator's own annotations, without suggestions."""
    return [item for item in cas.select(type_name) if item.features.get(PREDICTED) != "true"]


def likeliest_mention_layer(cas: Cas) -> str | None:
    """Among the project's own span layers: one with a telling name, else the fullest."""
    candidates = [
        name
        for name in cas.types
        if not name.startswith("de.tudarmstadt.")
        and name not in (ORIGINAL, EXPLETIVE, PIECE, TURN, PROGRESS)
        and not {SOURCE, "first"} & set(cas.feature_names(name))
        and not speaker_feature(cas, name)
        and not set() < set(cas.feature_names(name)) <= {"role", "target"}
    ]
    return max(
        candidates, key=lambda n: (bool(_MENTION_LAYER.search(n)), len(cas.select(n))), default=None
    )
