"""Reading utterances, mentions and chains from each kind of layer that can carry them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict

from glozz_io.building import AnnotationBuilder
from glozz_io.document import COREFERENCE_TYPES, Mention, Relation, Span, Utterance
from glozz_io.scheme import MENTION_FEATURES
from glozz_io.segmentation import split_lines, trim
from glozz_io.uima.cas import Annotation, Cas

DKPRO = "de.tudarmstadt.ukp.dkpro.core.api."
TOKEN = DKPRO + "segmentation.type.Token"
SENTENCE = DKPRO + "segmentation.type.Sentence"
CHAIN = DKPRO + "coref.type.CoreferenceChain"
LINK = DKPRO + "coref.type.CoreferenceLink"
# The layers of a project made by `maillon project`.
MENTION = "webanno.custom.Mention"
EXPLETIVE = "webanno.custom.Expletive"
BRIDGING = "webanno.custom.Bridging"
UTTERANCE = "webanno.custom.Utterance"
ORIGINAL = "webanno.custom.MaillonOriginal"
ENTITY = "entity"
MENTION_TYPE = "mentionType"
RELATION_TYPE = "relationType"
"""On a mention: the type of its relation to its antecedent."""

PREDICTED = "inception_internal_predicted"
SOURCE, TARGET = "Governor", "Dependent"
_SPEAKER_FEATURES = ("speaker", "locuteur", "who")
_MENTION_LAYER = re.compile("mention|maillon|markable|coref|entit", re.IGNORECASE)
_NOT_COREFERENCE = re.compile("assoc|bridg|pont|split|part|méro|mero|subset", re.IGNORECASE)


def is_coreference(label: str) -> bool:
    return not _NOT_COREFERENCE.search(label)


def speaker_feature(cas: Cas, type_name: str) -> str | None:
    if type_name.startswith(DKPRO) or re.search("mention|maillon", type_name, re.IGNORECASE):
        return None
    names = cas.feature_names(type_name)
    return next((name for name in names if name.lower() in _SPEAKER_FEATURES), None)


def read_utterances(cas: Cas, ignored: str = "") -> list[Utterance]:
    """From a layer with a speaker feature, and from the lines that it leaves uncovered."""
    text, lines = cas.text, split_lines(cas.text)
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
    return sorted(turns + rest, key=lambda utterance: utterance.start)


def confirmed(cas: Cas, type_name: str) -> list[Annotation]:
    """The annotator's own annotations, without suggestions."""
    return [item for item in cas.select(type_name) if item.features.get(PREDICTED) != "true"]


def likeliest_mention_layer(cas: Cas) -> str | None:
    """Among the project's own span layers: one with a telling name, else the fullest."""
    candidates = [
        name
        for name in cas.types
        if not name.startswith("de.tudarmstadt.")
        and name not in (ORIGINAL, EXPLETIVE)
        and not {SOURCE, "first"} & set(cas.feature_names(name))
        and not speaker_feature(cas, name)
    ]
    return max(
        candidates, key=lambda n: (bool(_MENTION_LAYER.search(n)), len(cas.select(n))), default=None
    )


class LayerReader:
    def __init__(self, cas: Cas, builder: AnnotationBuilder) -> None:
        self.cas, self.builder = cas, builder
        self._on_span: dict[Span, Mention] = {}
        self.marked: dict[str, Span] = {}
        """Each mention's span as the annotator drew it, white space included."""
        self.relation_types: dict[Span, str] = {}

    def read_spans(self, layer: str, entity: str | None, kind: str | None) -> None:
        """`entity` and `kind` name the features for the chain's label and the mention's type."""
        labels: defaultdict[str, set[str]] = defaultdict(set)
        for item in confirmed(self.cas, layer):
            if mention := self._mention_at(item):
                mention.type = mention.type or item.features.get(kind or "") or None
                for name, value in item.features.items():
                    if value and name.upper() in MENTION_FEATURES and name != entity:
                        mention.features.setdefault(name.upper(), value)
                if relation_type := item.features.get(RELATION_TYPE):
                    self.relation_types[mention.spans[0]] = relation_type
                if (label := item.features.get(entity or "", "")).strip():
                    labels[mention.id].add(label)
        chains: defaultdict[str, list[str]] = defaultdict(list)
        for name, found in labels.items():
            mention = self.builder.mentions[name]
            if len(found) > 1:
                mention.metadata["labels"] = " | ".join(sorted(found))
                self.builder.source.warn(
                    None, f"one span has the labels {mention.metadata['labels']}; chain undecided"
                )
            else:
                mention.entity, mention.chain_unknown = min(found), False
                chains[mention.entity].append(name)
        for label, members in chains.items():
            self.builder.add_chain(members, label, None)

    def read_expletives(self, layer: str) -> None:
        for item in confirmed(self.cas, layer):
            if (mention := self._mention_at(item)) and mention.entity is None:
                mention.referring, mention.chain_unknown = False, False

    def read_arcs(self, layer: str, feature: str | None, are_bridging: bool = False) -> None:
        for item in confirmed(self.cas, layer):
            ends = [self.cas.get(item.features.get(end)) for end in (SOURCE, TARGET)]
            source, target = (self._mention_at(end) if end else None for end in ends)
            if source is None or target is None:
                self.builder.source.warn(item.line, "a relation has a dangling link; left out")
                continue
            label = item.features.get(feature or "") or ("ASSOC" if are_bridging else "COREFERENCE")
            joins = not are_bridging and is_coreference(label)
            relation = Relation(f"r{item.id}", label, source.id, target.id)
            if joins != (label in COREFERENCE_TYPES):
                relation.type, relation.features = (
                    "COREFERENCE" if joins else "ASSOC",
                    {"label": label},
                )
            if joins:
                source.chain_unknown = target.chain_unknown = False
            self.builder.add_relation(relation, item.line)

    def read_chains(self, layer: str) -> None:
        for chain in self.cas.select(layer):
            members: dict[str, Mention | None] = {}
            link = self.cas.get(chain.features.get("first"))
            while link and link.id not in members:
                # One span in two chains is two mentions.
                mention = members[link.id] = self._mention_at(link, is_new=True)
                if mention:
                    mention.type, mention.chain_unknown = (
                        link.features.get("referenceType") or None,
                        False,
                    )
                following = link.features.get("next", "0")
                if not (link := self.cas.get(following)) and following != "0":
                    self.builder.source.warn(
                        chain.line, f'a chain has a dangling link: "{following}"'
                    )
            self.builder.add_chain([m.id for m in members.values() if m], chain.id, chain.line)

    def _mention_at(self, item: Annotation, is_new: bool = False) -> Mention | None:
        """Stacked annotations are one mention."""
        span = trim(self.cas.text, *item.span)
        if span[0] == span[1]:
            self.builder.source.warn(item.line, f'annotation "{item.id}" is empty; it is left out')
            return None
        if is_new or span not in self._on_span:
            mention = Mention(f"m{len(self.builder.mentions) + 1}", [span], chain_unknown=True)
            self.builder.add_mention(mention, item.line)
            self._on_span[span], self.marked[mention.id] = mention, item.span
        return self._on_span[span]
